"""A state machine plays random campaigns through the services, on a real database."""

import asyncio
import itertools
from dataclasses import replace

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from sqlalchemy import select

from bot.services import (
    adjusting,
    advancing,
    characters,
    clock,
    editing,
    effects,
    founding,
    habits,
    history,
    notes,
    outbox,
    players,
    rolling,
    runs,
    sleeping,
    status,
)
from bot.services import settings as campaign_settings
from bot.services.caller import Caller
from bot.services.campaigns import Campaigns
from bot.services.codec import adapter
from bot.services.entries import Audience, Entry
from bot.services.turn import Turn
from bot.store import tables
from bot.store.database import Database
from bot.store.queries import Queries
from rules.errors import Refusal
from rules.stats import read_stats

GM, ANN, BEN = 1, 2, 3
SHEETS = {
    "dark-heresy": ["T32 WP35 Int20", "T50 WP22 Int30", "T15 WP95 Int30"],
    "other-suns": ["Human CON6 END9", "Altani CON11 END20", "Skiltaire CON3 END5"],
}
OPTIONS = {"dark-heresy": ("short_sleep", "delay"), "other-suns": ("recovery", "periods")}

users = st.sampled_from([GM, ANN, BEN])
targets = st.sampled_from(["Mira", "John", "Lurker", "party", "npcs", "John, Lurker"])
times = st.sampled_from(["1m", "45m", "4h", "9h", "22h", "30h", "3d"])
channels = itertools.count(1)


def story(game):
    """The game without its place in real time and on Discord."""
    return replace(
        game,
        card=game.card and game.card.id,
        running=game.running and replace(game.running, anchor=None),
    )


class RandomCampaign(RuleBasedStateMachine):
    def __init__(self, run, campaigns):
        super().__init__()
        self.run, self.campaigns = run, campaigns
        self.channel, self.now, self.campaign = next(channels), 1000.0, None
        self.undone, self.clock_ran = [], False

    def caller(self, user):
        return Caller(user, self.now, guild_id=self.channel, channel_id=self.channel)

    def attempt(self, request):
        """A refusal changes nothing, and a success is stored exactly as it was reported."""
        try:
            done = self.run(request)
        except Refusal:
            stored = self.run(self.campaigns.load(self.campaign.id))
            assert stored == self.campaign or stored.game.running
            self.campaign = stored
            return None
        self.campaign = done.campaign
        assert self.run(self.campaigns.load(self.campaign.id)) == self.campaign
        return done.result

    def act(self, user, use_case, *arguments, **options):
        def act(turn):
            return use_case(turn, *arguments, **options)

        return self.attempt(self.campaigns.play(self.caller(user), act))

    def tap(self, user, use_case, *arguments):
        if card := self.campaign.game.card:
            request = self.campaigns.play(
                self.caller(user), lambda turn: use_case(turn, card.id, *arguments), catch_up=False
            )
            self.attempt(request)

    @initialize(ruleset=st.sampled_from(list(SHEETS)), pace=st.sampled_from(["live", "post"]))
    def create(self, ruleset, pace):
        self.ruleset = ruleset
        self.attempt(founding.create(self.campaigns, self.caller(GM), "Vigil", ruleset, None, pace))
        self.beginning = self.campaign.game
        for name in ("Mira", "John", "Lurker"):
            self.add(name)

    @rule(name=st.sampled_from(["Mira", "John", "Lurker"]))
    def add(self, name):
        user, sheet = {"Mira": (ANN, 0), "John": (BEN, 1), "Lurker": (GM, 2)}[name]
        application = characters.Application(name, npc=user == GM, awake="15h")
        self.act(
            user,
            lambda t: characters.add(
                t, application, read_stats(t.rules.stats, SHEETS[self.ruleset][sheet])
            ),
        )

    @rule(time=times | st.just("next"), mode=st.sampled_from(["play", "play", "auto", "downtime"]))
    def advance(self, time, mode):
        self.act(GM, advancing.advance, time, mode)

    @rule(user=users, time=times, answer=st.sampled_from(["mine", "one", "dice", "fate"]))
    def advance_and_answer(self, user, time, answer):
        self.advance(time, "play")
        self.answer(user, answer)

    @rule(user=users, answer=st.sampled_from(["mine", "one", "dice", "fate"]))
    def answer(self, user, answer):
        if answer == "mine":
            self.tap(user, rolling.roll_mine)
        elif answer == "one":
            self.tap(user, rolling.roll_one, self.campaign.revision)
        else:
            self.act(
                user,
                rolling.roll,
                None,
                "4 99" if answer == "dice" else None,
                fate=answer == "fate",
            )

    @rule(
        button=st.sampled_from(
            [
                rolling.roll_the_rest,
                advancing.stop_here,
                advancing.stop_there,
                advancing.continue_on,
            ]
        )
    )
    def steer(self, button):
        self.tap(GM, button)

    @rule(who=targets, time=times, choice=st.integers(0, 10))
    def finish_and_change(self, who, time, choice):
        self.tap(GM, rolling.roll_the_rest)
        drain = {"fatigue": 2} if self.ruleset == "dark-heresy" else {"end": -4}
        recaf = effects.Prescription("Recaf", time, 10, choice % 2 == 0, 1)
        changes = [
            lambda turn: sleeping.sleep(turn, who, time),
            lambda turn: sleeping.rest(turn, who, time),
            lambda turn: sleeping.wake(turn, who),
            lambda turn: habits.watch(turn, who, time, None),
            lambda turn: habits.routine(turn, who, "catnap", None, None, None),
            lambda turn: effects.give(turn, who, recaf, save=True),
            lambda turn: adjusting.adjust(turn, who, drain, time, None),
            lambda turn: editing.edit(turn, who, editing.Edit(bench=time != "4h"), {}),
            lambda turn: editing.remove(turn, who),
            lambda turn: clock.set_clock(turn, None, None, "Day 2 03:00"),
            lambda turn: campaign_settings.change_settings(
                turn,
                campaign_settings.Wishes(
                    option=OPTIONS[self.ruleset][0], value=OPTIONS[self.ruleset][1]
                ),
            ),
        ]
        self.act(GM, changes[choice])

    @rule(user=users, time=times, switch=st.booleans())
    def change_no_character(self, user, time, switch):
        if user == GM:
            self.act(GM, notes.remind, time, "Bells", "1d" if switch else None)
        else:
            self.act(user, players.me, switch, None, None, None)

    @rule(action=st.sampled_from(["start", "pause", "stop"]), seconds=st.sampled_from([0, 30, 900]))
    def run_the_clock(self, action, seconds):
        self.act(GM, clock.set_clock, action, "60" if action == "start" else None, None)
        self.now += seconds
        self.clock_ran |= seconds > 0 and action == "start"
        self.act(ANN, status.status, None)

    @rule()
    def meet_the_deadline(self):
        due = [outbox.read_due(row).reminder for row in self.rows(tables.reminders)]
        self.campaign = self.run(outbox.run_timers(self.campaigns, self.campaign, due, self.now))

    @rule(user=users)
    def undo(self, user):
        rolls = self.dice()
        if rewound := self.attempt(history.undo(self.campaigns, self.caller(user))):
            self.undone.append(self.campaign.id + rewound.step.id)
            if user != GM and rolls and self.campaign.game.advance:
                assert self.dice() == rolls, "a player undid a roll"

    @rule()
    def redo(self):
        if self.undone:
            self.attempt(history.redo(self.campaigns, self.caller(GM), self.undone.pop()))

    @rule()
    def undo_everything_and_redo_it(self):
        if self.clock_ran:
            return  # Going back under a running clock plays the time since then afresh.
        end, steps = self.campaign.game, []
        while rewound := self.attempt(history.undo(self.campaigns, self.caller(GM))):
            steps.append(self.campaign.id + rewound.step.id)
        assert story(self.campaign.game) == story(self.beginning)
        for step in reversed(steps):
            assert self.attempt(history.redo(self.campaigns, self.caller(GM), step))
        assert story(self.campaign.game) == story(end)

    @invariant()
    def the_advance_follows_from_its_start_and_its_dice(self):
        turn = Turn(self.campaign, self.caller(GM))
        advance = turn.game.advance
        if advance is None or advance.sealed:
            assert not turn.game.awaited
            return
        assert turn.game.clock == advance.clock
        for run in advance.runs:
            played = runs.replay(turn, advance, run)
            assert played.dice == run.dice
            assert played.timeline.character in turn.game.characters
            assert not (played.waiting and run.start.identity.npc)

    @invariant()
    def timers_are_stored_exactly_while_they_are_needed(self):
        game = self.campaign.game
        kinds = ("nudge", "deadline", "tick")
        stored = {row.key for row in self.rows(tables.reminders) if row.key.startswith(kinds)}
        assert stored == set(self.campaign.timers)
        assert sum(key.startswith("nudge") for key in stored) == len(game.awaited)

    def teardown(self):
        for row in self.rows(tables.log) if self.campaign else ():
            entry = adapter(Entry).validate_json(row.entry)
            assert entry.audience != Audience.EVERYONE or "Lurker" not in row.entry

    def dice(self):
        advance = self.campaign.game.advance
        return advance and [run.dice for run in advance.runs]

    def rows(self, table):
        query = select(table).where(table.c.campaign_id == self.campaign.id)
        return self.run(self.campaigns.database.read(query))


def test_random_campaigns_keep_their_invariants(database_url, dice):
    with asyncio.Runner() as runner:
        database = Database(database_url)
        runner.run(database.open())
        campaigns = Campaigns(database, Queries(database))

        def machine():
            dice.__init__()
            return RandomCampaign(runner.run, campaigns)

        quick = settings(
            max_examples=40,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            # Shrinking a whole campaign takes minutes.
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        try:
            run_state_machine_as_test(machine, settings=quick)
        finally:
            runner.run(database.close())

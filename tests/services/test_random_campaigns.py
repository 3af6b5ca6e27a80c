"""A state machine plays random campaigns through the services, on a real database."""

import asyncio
import itertools

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)
from msgspec.structs import replace
from sqlalchemy import select

from bot.services.advance import advancing, replay, rerolling, rolling, running_clock
from bot.services.campaign import lifecycle, player_settings
from bot.services.campaign.settings import SettingsChange, change_settings
from bot.services.characters import adjusting, editing, effects, joining, sleeping, status, watches
from bot.services.core.caller import Caller
from bot.services.core.projection import to_players
from bot.services.core.stored.codec import read_entry, unpack_entries
from bot.services.core.stored.outbox_items import Deadline, Tick
from bot.services.core.stored.records import Audience
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.history import undo
from bot.services.notifications import outbox, reminders
from bot.services.wiring import campaigns_in
from bot.store import tables
from bot.store.database import Database
from rules.errors import Refusal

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
    """The game without its place in real time and on Discord, or what is the players' own."""
    world = replace(game.world, card=game.world.card_id, running=game.world.stopped_clock)
    return game.table, world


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
            assert stored == self.campaign or stored.game.world.running
            self.campaign = stored
            return None
        self.campaign = self.run(self.campaigns.load(done.campaign.id))
        if done.saved:
            assert self.campaign == done.whole
        else:
            assert to_players(self.campaign) == done.campaign or self.clock_ran
        return done.result

    def act(self, user, use_case, *arguments, **options):
        return self.attempt(use_case(*arguments, **options)(self.campaigns, self.caller(user)))

    def tap(self, user, use_case, *arguments):
        if card := self.campaign.game.world.card:
            self.act(user, use_case, card.id, *arguments)

    @initialize(ruleset=st.sampled_from(list(SHEETS)), pace=st.sampled_from(["live", "post"]))
    def create(self, ruleset, pace):
        self.ruleset = ruleset
        self.act(GM, lifecycle.create, "Vigil", ruleset, None, pace)
        self.beginning = self.campaign.game
        for name in ("Mira", "John", "Lurker"):
            self.add(name)

    @rule(name=st.sampled_from(["Mira", "John", "Lurker"]))
    def add(self, name):
        user, sheet = {"Mira": (ANN, 0), "John": (BEN, 1), "Lurker": (GM, 2)}[name]
        new = joining.NewCharacter(name, npc=user == GM, awake="15h")
        self.act(user, joining.add, new, SHEETS[self.ruleset][sheet])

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
            use_case = rerolling.reroll_latest if answer == "fate" else rolling.roll
            self.act(user, use_case, None, "4 99" if answer == "dice" else None)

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
        recaf = effects.TypedEffect("Recaf", time, 10, choice % 2 == 0, 1)
        option, value = OPTIONS[self.ruleset]
        changes = [
            sleeping.sleep(who, time),
            sleeping.rest(who, time),
            sleeping.wake(who),
            watches.set_watch(who, time, None),
            sleeping.set_routine(who, "catnap"),
            effects.give(who, recaf, save=True),
            adjusting.adjust(who, drain, time, None),
            editing.edit(who, editing.Edit(bench=time != "4h")),
            editing.remove(who),
            running_clock.set_clock(None, None, "Day 2 03:00"),
            change_settings(SettingsChange(option=option, value=value)),
        ]
        self.attempt(changes[choice](self.campaigns, self.caller(GM)))

    @rule(user=users, time=times, switch=st.booleans())
    def change_no_character(self, user, time, switch):
        if user == GM:
            self.act(GM, reminders.remind, time, "Bells", "1d" if switch else None)
        else:
            self.act(user, player_settings.change_my_settings, switch, None, None, None)

    @rule(action=st.sampled_from(["start", "pause", "stop"]), seconds=st.sampled_from([0, 30, 900]))
    def run_the_clock(self, action, seconds):
        self.act(GM, running_clock.set_clock, action, "60" if action == "start" else None, None)
        self.now += seconds
        self.clock_ran |= seconds > 0 and action == "start"
        self.act(ANN, status.status, None)

    @rule()
    def meet_the_deadline(self):
        due = [outbox.read_due(row).item for row in self.rows(tables.outbox)]
        due = [item for item in due if isinstance(item, Deadline | Tick)]
        self.campaign = self.run(outbox.run_timers(self.campaigns, self.campaign, due, self.now))

    @rule(user=users)
    def undo(self, user):
        rolls = self.dice()
        if rewound := self.act(user, undo.undo):
            self.undone.append(self.campaign.id + rewound.step.id)
            if user != GM and rolls and self.campaign.game.world.advance:
                assert self.dice() == rolls, "a player undid a roll"

    @rule()
    def redo(self):
        if self.undone:
            self.act(GM, undo.redo, self.undone.pop())

    @rule()
    def undo_everything_and_redo_it(self):
        if self.clock_ran:
            return  # Going back under a running clock plays the time since then afresh.
        end, steps = self.campaign.game, []
        while rewound := self.act(GM, undo.undo):
            steps.append(self.campaign.id + rewound.step.id)
        assert story(self.campaign.game) == story(self.beginning)
        for step in reversed(steps):
            assert self.act(GM, undo.redo, step)
        assert story(self.campaign.game) == story(end)

    @invariant()
    def the_advance_follows_from_its_start_and_its_dice(self):
        work = UnitOfWork.on(self.campaign, self.caller(GM))
        advance = work.game.world.advance
        if advance is None:
            assert not work.game.world.awaited
            return
        assert work.game.world.clock == advance.clock or self.clock_ran
        for run in (run for run in advance.runs if not run.is_history):
            played = replay.replay(work, advance, run)
            assert played.rolls == run.rolls
            assert played.timeline.character == run.end
            if run.start.id in work.world.amendable - set(work.world.obeyed) and not self.clock_ran:
                assert run.end in work.world.characters
            assert not (played.waiting and run.start.identity.npc)

    @invariant()
    def timers_are_stored_exactly_while_they_are_needed(self):
        game = self.campaign.game
        kinds = ("nudge", "deadline", "tick")
        stored = {row.key for row in self.rows(tables.outbox) if row.key.startswith(kinds)}
        assert stored == set(self.campaign.timers)
        assert sum(key.startswith("nudge") for key in stored) == len(game.world.awaited)

    def teardown(self):
        for row in self.rows(tables.log) if self.campaign else ():
            for line in unpack_entries(row.entries):
                assert read_entry(line).audience != Audience.EVERYONE or b"Lurker" not in line

    def dice(self):
        advance = self.campaign.game.world.advance
        return advance and [run.rolls for run in advance.runs]

    def rows(self, table):
        query = select(table).where(table.c.campaign_id == self.campaign.id)
        return self.run(self.campaigns.database.read(query))


def test_random_campaigns_keep_their_invariants(database_url, dice):
    with asyncio.Runner() as runner:
        database = Database(database_url)
        runner.run(database.open())
        campaigns = campaigns_in(database)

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

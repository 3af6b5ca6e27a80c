"""Foresight: what the bot says will happen is what happens, if time moves on and nothing else does.

Time is moved on in a copy of the campaign, with dice that pass every test that can be passed.
"""

from collections import defaultdict

from bot.services.advance import replay
from rules.engine.best_rota import BEST_FIRST
from rules.engine.facts import Changed, GotUp, Tested
from tests.play.promises.games import always, dice, stored
from tests.play.promises.games.moves import Command
from tests.play.promises.games.running import Promise
from tests.play.promises.properties.forecasts import Earns, Falls, NextTest, Reader, Spell

ORDERS = {"sleep", "wake", "rest", "watch", "routine", "adjust", "effect", "character add"}
ORDER_BUTTONS = {
    *("Sleep", "Wake", "Rest", "PartySleeps", "WakeParty", "BackToSleep", "StayUp", "SetAWatch"),
    *("ApplyRemedy", "TakeRota", "TakePreset", "EndRotas", "EndTests"),
}


class Story:
    """What really became of one character."""

    def __init__(self):
        self.events, self.marks = [], []

    def is_asleep(self, minute):
        return [mark.asleep for mark in self.marks if mark.minute <= minute][-1]

    def changes_between(self, start, end):
        return [start, *(mark.minute for mark in self.marks if start < mark.minute < end)]

    def tests_after(self, minute):
        tests = ((event, event.facts[0]) for event in self.events if event.minute >= minute)
        return [(event, fact.test) for event, fact in tests if isinstance(fact, Tested)]

    def first_mishap(self):
        """Looking ahead counts every test as passed, so that it gives no secret target away."""
        return min((e.minute for e in self.events if e.kind == "failed"), default=None)


class Foresight(Promise):
    checked = 0

    async def after(self, turn):
        move, game = turn.move, self.game
        if not turn.new_steps or game.stored.game.people.importer is not None:
            return
        is_an_order = turn.kind in ORDER_BUTTONS or (
            isinstance(move, Command) and move.name in ORDERS
        )
        if not self.chance(move, 0.4 if is_an_order else 0.1):
            return
        texts = [one.text for one in turn.shown if is_an_order and one.id > turn.newest_before]
        if game.stored.world.is_waiting:
            # Other replies speak of the minute to which each character has rolled.
            texts = [text for text in texts if "Watch from the arrival" in text]
        else:
            texts += await self._statuses(move)
        if texts:
            await self._check(texts)

    async def _statuses(self, move):
        game, everyone = self.game, self.game.stored.world.playing
        turns = [await game.do(game.gm, "status")]
        if everyone:
            name = everyone[move.line % len(everyone)].name
            turns.append(await game.do(game.gm, "status", who=name))
        return [one.text for turn in turns for one in turn.shown if one.id > turn.newest_before]

    async def _check(self, texts):
        state = self.game.stored
        world = state.world
        if not world.characters:
            return
        reader = Reader(
            state.game.table.calendar, world.destination, [c.name for c in world.characters]
        )
        stories, horizon = await self._what_happens()
        for text in texts:
            for name, line, forecast in reader.forecasts(text):
                if story := stories.get(name):
                    end = min(horizon, story.first_mishap() or horizon)
                    problem = _what_is_wrong(forecast, story, end, state)
                    assert not problem, f"it does not happen: {name}, {line!r}: {problem}\n{text}"

    async def _what_happens(self):
        """Each character's story by name, and the minute at which the stories end."""
        self.club.dice.loaded, stories = dice.always_passing, defaultdict(Story)
        table = self.game.table
        async with always.Copy(self.game) as copy:
            state = await stored.read(table, copy.channel)
            if state.world.is_waiting:
                await table.tap(copy.gm, await copy.do("status"), "Roll the rest")
                state = await stored.read(table, copy.channel)
            has_failed = (
                {run.start.id for run in state.world.advance.runs if run.failed}
                if self.game.stored.world.is_waiting
                else ()
            )
            await copy.do("advance", time="3d", mode="auto")
            state = await stored.read(table, copy.channel)
        self.club.dice.loaded, advance = None, state.world.advance
        for run in (run for run in advance.runs if run.start.id not in has_failed):
            timeline = replay.replay(always.work_on(state), advance, run).timeline
            stories[run.start.name].events = timeline.events
            stories[run.start.name].marks = timeline.chart_points
        return stories, advance.end


def _what_is_wrong(forecast, story, horizon, state):
    """Nothing is judged at or after the `horizon`, apart from the test that comes there."""
    now, moment = state.world.destination, state.game.table.calendar.moment
    match forecast:
        case Spell(asleep, start, end, ends_there):
            for minute in story.changes_between(start, min(end, horizon)):
                if minute < min(end, horizon) and story.is_asleep(minute) != asleep:
                    return f"{'awake' if asleep else 'asleep'} at {moment(minute)}"
            if ends_there and end < horizon and story.is_asleep(end) == asleep:
                return f"still {'asleep' if asleep else 'awake'} at {moment(end)}"
        case NextTest(challenge, minute, is_first) if minute <= horizon:
            narrators = [always.work_on(state).narrator(secrets=secret) for secret in (False, True)]
            tests = [(event.minute, test) for event, test in story.tests_after(now)]
            due = [n.describe_test(test) for at, test in tests if at == minute for n in narrators]
            changes = (f for e in story.events if e.minute == minute for f in e.facts)
            due += [f"{fact.name} {fact.after}" for fact in changes if isinstance(fact, Changed)]
            if challenge not in due and " ends" not in challenge:
                return f"the tests then are {due}"
            asked = [at for at, test in tests if test.target is not None and at < minute]
            if is_first and asked:
                return f"a test comes sooner, at {moment(asked[0])}"
        case Earns(quality, by) if by < horizon:
            return _wrong_earnings(story, quality, by)
        case Falls(by) if by <= horizon:
            if not any(event.kind == "turning" and event.minute <= by for event in story.events):
                return "they are still up"
    return None


def _wrong_earnings(story, quality, by):
    """A sleep under way at the rota's end may pay a little later."""
    wakings = [e for e in story.events if isinstance(e.facts[0], GotUp)]
    if story.is_asleep(by - 1) and not any(event.minute == by for event in wakings):
        return None
    earned = [event.earned for event in story.events if event.earned and event.minute <= by]
    earned.append("nap" if any(event.minute <= by for event in wakings) else None)
    best = min(earned, key=BEST_FIRST.index)
    return None if best == quality else f"it earns {best}"

"""Dice: a test is rolled again only for a paid re-roll, or as the GM undid what rolled it."""

from collections import Counter
from typing import NamedTuple

from bot.services.advance import replay
from rules.engine.advance import minute_of_roll
from rules.engine.dice import roll_key
from tests.play.promises.games import always, stored
from tests.play.promises.games.moves import Command
from tests.play.promises.games.running import Promise

REPLACING = {"Reroll", "CorrectionForm"}


class Rolled(NamedTuple):
    faces: Counter
    # The line on which it was first rolled.
    line: int


class Dice(Promise):
    """Keeps a book of every die that the log or an advance has shown."""

    def __init__(self, club, game):
        super().__init__(club, game)
        # By character id and the roll's key, which holds its minute.
        self.book = {}
        self.lines_of_steps = {}

    async def after(self, turn):
        if turn.undone or turn.redone:
            assert not turn.rolled, "an undo makes the bot roll"
        if turn.after is turn.before or not turn.after.campaign:
            return
        self.lines_of_steps |= {
            step.id: turn.move.line for step in [*turn.new_steps, turn.redone] if step
        }
        await self._strike_out(turn)
        for key, roll in await self._shown_in(turn):
            self._enter(turn, key, roll)
        self._check_what_is_asked(turn.after)

    async def _shown_in(self, turn):
        campaign, found = turn.after.campaign, []
        if not _starts_another_history(turn):
            since = turn.before.campaign.log_size
            for entry in await stored.log_entries(self.game.table, campaign, since):
                told = (event for event in entry.events if event.roll_key and not event.withdrawn)
                found += [((entry.character_id, e.roll_key), e.facts[0].roll) for e in told]
        earlier = _in_the_advance(turn.before) if turn.is_in_one_campaign else {}
        present = _in_the_advance(turn.after).items()
        return found + [(key, roll) for key, roll in present if earlier.get(key) != roll]

    def _enter(self, turn, key, roll):
        faces, earlier = Counter(roll.faces + roll.set_aside), self.book.get(key)
        if not faces:
            return
        if earlier and not earlier.faces <= faces:
            is_paid = (
                turn.kind in REPLACING
                or getattr(turn.move, "label", "") == "Re-roll anyway"
                or getattr(turn.move, "options", {}).get("fate")
            )
            replaced = Counter(roll.mistyped or roll.replaces)
            assert is_paid and replaced and replaced <= earlier.faces, (
                f"a test is rolled again: {key} was {list(earlier.faces.elements())}, now {roll}"
            )
        self.book[key] = Rolled(faces, earlier.line if earlier else turn.move.line)

    def _check_what_is_asked(self, state):
        advance = state.world.advance
        for run in (run for run in advance.runs if not run.is_history) if advance else ():
            if (test := run.waiting_for) and not test.kept_faces:
                key = run.start.id, roll_key(run.waiting_at, test)
                assert key not in self.book, f"a test is asked again: {key}"
            events = replay.replay(always.work_on(state), advance, run).timeline.events
            keys = [event.roll_key for event in events if event.roll_key]
            assert len(keys) == len(set(keys)), f"one die settles two tests: {keys}"

    async def _strike_out(self, turn):
        """The dice whose tests may fairly be rolled afresh after this turn."""
        if _starts_another_history(turn):
            self.book.clear()
            return
        before, after, step = turn.before.world, turn.after.world, turn.undone
        if step and await stored.moves_time(self.game.table, turn.after.campaign, step):
            line = self._first_line_of(step, turn)

            def goes_with_it(key, rolled):
                is_gone = before.card_id != after.card_id or _minute(key) > after.destination
                return rolled.line == line or (rolled.line > line and is_gone)

            self.book = {key: one for key, one in self.book.items() if not goes_with_it(key, one)}
        elif _calls_a_test_now(turn) or (before.card_id != after.card_id and not before.is_waiting):
            # A change at the end of one advance can bring a new test in that same minute.
            self.book = {k: one for k, one in self.book.items() if _minute(k) != before.clock}

    def _first_line_of(self, step, turn):
        """The clock's time counts from the step before it."""
        if step.actor is not None:
            return self.lines_of_steps[step.id]
        return max([0, *(self.lines_of_steps[one.id] for one in turn.after.standing_steps)]) + 0.5


def _starts_another_history(turn):
    """After an import or a new date, the same minute is not the same moment."""
    if not turn.is_in_one_campaign:
        return True
    is_imported = turn.before.game.table.log_epoch != turn.after.game.table.log_epoch
    steps = filter(None, [*turn.new_steps, turn.undone, turn.redone])
    has_moved = turn.before.world.clock != turn.after.world.clock
    return is_imported or (has_moved and any(step.action.startswith("/clock") for step in steps))


def _calls_a_test_now(turn):
    is_a_call = isinstance(turn.move, Command) and turn.move.name == "test"
    return is_a_call and turn.before.world.clock == turn.before.world.destination


def _in_the_advance(state):
    runs = state.world.advance.runs if state.world.advance else ()
    return {(run.start.id, key): roll for run in runs for key, roll in run.rolls.items()}


def _minute(key):
    return minute_of_roll(key[1])

"""Carries out the changes to a character's numbers: effects, adjustments, tests, stats, bench."""

from typing import assert_never

from msgspec.structs import replace

from rules.engine import character as model
from rules.engine import facts, plan
from rules.engine.live_character import LiveCharacter
from rules.errors import Refusal
from rules.names import effect_key, name_key
from rules.stats import write_stats


def make_change(live: LiveCharacter, change: model.Change) -> None:
    """Make the change now, and record it as an event.

    A change that doesn't apply, such as ending an effect that the character is not under, does
    nothing. One that can't be made, such as an effect too many, raises a `Refusal`.
    """
    match change:
        case model.TakeDose(dose, secret):
            live.take_dose(dose, secret=secret)
        case model.EndEffect(name):
            for effect in live.effects:
                if effect_key(effect.dose.name) == effect_key(name):
                    live.end_effect(effect)
        case model.Adjust(amounts, note):
            live.adjust(dict(amounts), note)
        case model.CallTest():
            _add_called_test(live, change)
        case model.EndTests(name):
            live.end_repeating_tests(name)
        case model.NewStats(stats):
            _change_stats(live, dict(stats))
        case model.Bench():
            _bench(live)
        case _:
            assert_never(change)


def make_next_planned_change(live: LiveCharacter) -> None:
    """Make the first change that was planned during an advance, and take it off the list.

    A re-roll earlier in the advance may have made the change impossible. That is then logged.
    """
    planned, live.planned = live.planned[0], live.planned[1:]
    try:
        make_change(live, planned.change)
    except Refusal:
        live.record(facts.OrderLapsed("impossible"))


def _add_called_test(live: LiveCharacter, call: model.CallTest) -> None:
    """Add a test that the GM calls for. A repeating test replaces another of the same name."""
    test, activity = call.test, live.activity
    others = [
        other
        for other in live.called_tests
        if not test.every or name_key(other.name) != name_key(test.name)
    ]
    if len(others) >= model.MAX_CALLED_TESTS:
        raise Refusal(f"A character can face {model.MAX_CALLED_TESTS} such tests. End one first.")
    # When a rest ends, repeating tests are put off by its whole length. So a test that is called
    # during a rest counts from the rest's start, or it would be put off too far.
    start = activity.since if test.every and activity.posture == "resting" else live.now
    new_id = max([test.id, *(other.id + 1 for other in others)])
    live.called_tests = (*others, replace(test, id=new_id, due=start + call.first_in))
    fact = facts.TestCalled(replace(test, due=live.now + call.first_in), call.secret)
    live.record(fact, "note" if test.every else "routine")


def _change_stats(live: LiveCharacter, stats: dict[str, int | str]) -> None:
    sheet = live.rules.sheet
    body = sheet.with_stats(live.body, stats)
    if sheet.stats_of(body) != sheet.stats_of(live.body):
        live.body = body
        live.record(facts.Edited("stats", write_stats(sheet.stats, sheet.stats_of(body))))
        if live.benched_at is None:
            live.recalculate_waking_time()


def _bench(live: LiveCharacter) -> None:
    """Take the character out of play, and off any rota, whose shifts go on without them."""
    if live.benched_at is None:
        plan.leave_rota(live)
        live.benched_at = live.now
        live.record(facts.Edited("benched"))

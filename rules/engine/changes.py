"""Changes a character's own numbers: an effect, an adjustment, a test, new stats or a bench."""

from typing import assert_never

from msgspec.structs import replace

from rules.engine import character as model
from rules.engine import facts, plan
from rules.engine.live_character import LiveCharacter
from rules.errors import Refusal
from rules.names import effect_key, name_key
from rules.stats import write_stats


def make(live: LiveCharacter, change: model.Change) -> None:
    """A change that doesn't apply to this character does nothing. One that can't be made raises."""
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
            _call_test(live, change)
        case model.EndTests(name):
            _end_tests(live, name)
        case model.NewStats(stats):
            _change_stats(live, dict(stats))
        case model.Bench():
            _bench(live)
        case _:
            assert_never(change)


def make_next_planned(live: LiveCharacter) -> None:
    """If a re-roll has made it impossible, the log says so."""
    planned, live.planned = live.planned[0], live.planned[1:]
    try:
        make(live, planned.change)
    except Refusal:
        live.record(facts.OrderLapsed("impossible"))


def _call_test(live: LiveCharacter, call: model.CallTest) -> None:
    """One that repeats takes the place of another of its name."""
    test, activity = call.test, live.activity
    others = [
        other
        for other in live.called_tests
        if not test.every or name_key(other.name) != name_key(test.name)
    ]
    if len(others) >= model.MAX_CALLED_TESTS:
        raise Refusal(f"A character can face {model.MAX_CALLED_TESTS} such tests. End one first.")
    # The end of a rest puts a repeating test off by that rest's whole length.
    start = activity.since if test.every and activity.posture == "resting" else live.now
    new_id = max([test.id, *(other.id + 1 for other in others)])
    live.called_tests = (*others, replace(test, id=new_id, due=start + call.first_in))
    told = facts.TestCalled(replace(test, due=live.now + call.first_in), call.secret)
    live.record(told, "note" if test.every else "routine")


def _end_tests(live: LiveCharacter, name: str) -> None:
    for test in live.called_tests:
        if test.every and (not name or name_key(test.name) == name_key(name)):
            live.called_tests = tuple(other for other in live.called_tests if other != test)
            live.record(facts.TestEnded(test.name))


def _change_stats(live: LiveCharacter, stats: dict[str, int | str]) -> None:
    sheet = live.rules.sheet
    body = sheet.with_stats(live.body, stats)
    if sheet.stats_of(body) != sheet.stats_of(live.body):
        live.body = body
        live.record(facts.Edited("stats", write_stats(sheet.stats, sheet.stats_of(body))))
        if live.benched_at is None:
            live.recalculate_waking_time()


def _bench(live: LiveCharacter) -> None:
    """They leave their rota, since on their return their shifts would be out of step."""
    if live.benched_at is None:
        plan.leave_rota(live)
        live.benched_at = live.now
        live.record(facts.Edited("benched"))

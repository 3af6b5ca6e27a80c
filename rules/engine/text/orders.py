"""Words for an order that is still to be carried out, and for an edit made to a character."""

from rules.engine import character as model
from rules.engine import orders
from rules.engine.facts import Edited, OrderLapsed
from rules.engine.ruleset import Sheet
from rules.gametime import Calendar, hours, time_of_day
from rules.wording import listed, signed

_EDITS = {
    "joins": "joins with {}",
    "copied": "joins as a copy of {}",
    "arrives": "arrives",
    "leaves": "leaves the campaign",
    "handed over": "is handed over",
    "hidden": "is hidden",
    "revealed": "appears",
    "renamed": "was called {}",
    "regrouped": "group {}",
    "stats": "{}",
    "benched": "is benched",
    "unbenched": "is back from the bench",
    "restored": "back to {}",
    "gone": "is gone",
}
# For an NPC, whose old name and group are secret and so are not recorded.
_EDITS_WITHOUT_DETAIL = {"renamed": "has a new name", "regrouped": "changes group"}
_WHY_LAPSED = {
    "stopped": "the advance stopped early",
    "too late": "its time had passed",
    "benched": "they were on the bench",
    "impossible": "it could no longer be done",
}
_PLAIN_DEEDS: dict[type, str] = {
    orders.BackToSleep: "goes back to sleep",
    orders.StayUp: "skips the next night's sleep",
    orders.JoinRota: "joins the watch rota",
    orders.LeaveRota: "leaves the watch rota",
    orders.TakePlace: "takes a new shift",
    orders.HandOver: "is handed over",
    orders.Rename: "has a new name",
    orders.Leave: "leaves the campaign",
    model.CallTest: "faces a test",
    model.EndTests: "is done with the called tests",
    model.NewStats: "has new stats",
    model.Bench: "is benched",
}


def edit_in_words(edit: Edited) -> str:
    if not edit.detail and edit.what in _EDITS_WITHOUT_DETAIL:
        return _EDITS_WITHOUT_DETAIL[edit.what]
    return _EDITS[edit.what].format(edit.detail)


def lapse_in_words(lapse: OrderLapsed) -> str:
    return f"their order was cancelled, as {_WHY_LAPSED[lapse.why]}"


def order_in_words(order: orders.Order, arrival: int, calendar: Calendar, sheet: Sheet) -> str:
    """What a character will do when the advance arrives: "sleeps until rested"."""
    match deed := order.deed:
        case orders.Sleep() | orders.Rest() | orders.Wake():
            return _timed_deed_in_words(deed, arrival, calendar)
        case orders.SetRoutine(None):
            return "drops their routine"
        case orders.SetRoutine(pattern, at):
            return f"takes up a {pattern} routine" + (
                "" if at is None else f" at {time_of_day(at)}"
            )
        case orders.Unbench(is_newcomer):
            return "joins" if is_newcomer else "is back from the bench"
        case orders.SetHidden(hidden):
            return "is hidden" if hidden else "appears"
        case model.TakeDose(dose):
            return f"takes {dose.name}"
        case model.Adjust():
            return _adjustment_in_words(deed, sheet)
        case model.EndEffect():
            return "comes off an effect"
    return _PLAIN_DEEDS[type(deed)]


def _timed_deed_in_words(
    deed: orders.Sleep | orders.Rest | orders.Wake, arrival: int, calendar: Calendar
) -> str:
    """For example "sleeps for 4h", "rests until 06:00" or "wakes, and stays up for 1h"."""
    length = f"for {hours(deed.minutes)}" if deed.minutes else ""
    if deed.until is not None:
        length = f"until {calendar.moment(deed.until, arrival)}"
    verb = {orders.Sleep: "sleep", orders.Rest: "rest", orders.Wake: "stay up"}[type(deed)]
    if deed.lapses_by(arrival):
        return f"does nothing, as it is too late to {verb} {length}"
    if isinstance(deed, orders.Wake):
        return f"wakes, and stays up {length}" if length else "wakes"
    return f"{verb}s {length or ('until rested' if verb == 'sleep' else 'until roused')}"


def _adjustment_in_words(adjustment: model.Adjust, sheet: Sheet) -> str:
    """An `/adjust` that has yet to be made: "gets Fatigue +1 and 2h more time awake"."""
    adjustable, parts = sheet.adjustable, []
    for key, amount in adjustment.amounts:
        if key == "awake":
            parts.append(f"{hours(abs(amount))} {'more' if amount > 0 else 'less'} time awake")
        else:
            parts.append(f"{adjustable[key].label if key in adjustable else key} {signed(amount)}")
    return f"gets {listed(parts) or 'a note in the log'}"

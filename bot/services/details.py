"""Every line of the latest advance."""

from bot.services import runs
from bot.services.advancing import current
from bot.services.report import Line, Report
from bot.services.turn import Turn
from rules.gametime import moment
from rules.wording import dotted


def details(turn: Turn, card_id: int, *, for_gm: bool) -> Report:
    """What the players may read; or, for the GM, also hidden NPCs and secret dice."""
    if for_gm:
        turn.require_gm("see the GM's details")
    advance = current(turn, card_id)
    veil, lines = turn.veil and not for_gm, []
    shown = [run for run in advance.runs if for_gm or not run.start.hidden]
    # What the reader came for goes first: their own characters, or what the card left out.
    shown.sort(
        key=lambda run: (not run.start.hidden, run.start.identity.owner != turn.caller.user_id)
    )
    for run in shown:
        waits = "" if run.waiting_at is None else f"to roll at {moment(run.waiting_at)}"
        state = dotted("hidden" * run.start.hidden, waits, run.standing.shown(veil=veil))
        lines.append(Line(run.start.name, state))
        lines += [
            Line("", f"{moment(event.minute)} · {event.shown(veil=veil)}")
            for event in runs.replay(turn, advance, run).timeline.events
        ]
    title = f"{moment(advance.start)} → {moment(advance.end)}"
    return Report(title, lines or [Line("", "Nobody was there.")], private=True)

"""An advance's card: one message, edited in place until the advance arrives."""

from collections.abc import Sequence

import discord

from bot.services.model import Campaign, Card, Game
from bot.services.reminders import deadline
from bot.views.controls import AdvanceButtons, Button
from bot.views.message import AMBER, GREY, NIGHT_BLUE, Message, embed
from bot.views.text import FIELD, bold, clip, fitted, length, mentions, pages, plain
from rules.advance import Advance, Run
from rules.gametime import moment, span
from rules.wording import dotted

# A message's content holds about 90 mentions.
MAX_PINGS = 80
# With the latest rolls, a title and a footer, these stay inside an embed's 6,000 characters.
TURNING_POINTS = 900
CHARACTERS = 3100


def card(campaign: Campaign, pings: Sequence[int] = ()) -> Message:
    game = campaign.game
    advance, posted = game.advance, game.card
    assert advance is not None and posted is not None
    visible = [run for run in advance.runs if not run.start.hidden]
    body = embed(
        _title(advance),
        "\n\n".join(filter(None, [_turning_points(advance), _characters(game, advance, visible)])),
        _footer(advance),
        AMBER if game.is_waiting else NIGHT_BLUE,
    )
    if latest := _latest(game, advance):
        body.add_field(name="Latest", value=latest)
    buttons = AdvanceButtons(posted.id, campaign.revision, on_card=True)
    awaited = game.awaited[:MAX_PINGS]
    alerted = [user for user in pings if user not in awaited][: MAX_PINGS - len(awaited)]
    return Message(
        "\n".join(filter(None, [waiting_line(game, posted, awaited), alert_line(alerted)])),
        body,
        _rows(game, advance, visible, buttons),
        pings=[user for user in pings if user in awaited or user in alerted],
        card_id=posted.id,
    )


def epitaph(text: str) -> Message:
    """A card whose advance is gone."""
    return Message(embed=embed("", plain(text), colour=GREY))


def waiting_line(game: Game, posted: Card, users: Sequence[int], lead: str = "Waiting for") -> str:
    if not users:
        return ""
    final = deadline(game, posted)
    return dotted(
        f"{lead} {mentions(users)}", f"I roll the rest <t:{int(final)}:R>" if final else ""
    )


def alert_line(users: Sequence[int]) -> str:
    return f"Growing more tired: {mentions(users)}" if users else ""


def _title(advance: Advance) -> str:
    if advance.waiting:
        return f"Now {moment(advance.clock)} · heading to {moment(advance.end)}"
    stopped = f"stopped short of {moment(advance.destination)}" * (advance.stopped_at is not None)
    return dotted(f"Now {moment(advance.end)}", stopped)


def _footer(advance: Advance) -> str:
    mode = {"play": "", "auto": "rolled for everyone", "downtime": "downtime"}[advance.mode]
    return dotted(f"{span(advance.end - advance.start)} from {moment(advance.start)}", mode)


def _turning_points(advance: Advance) -> str:
    lines = [
        f"⚠️ {bold(character.name)} {plain(event.text)} · {moment(event.minute)}"
        for character, event in advance.turning_points
    ]
    return fitted(lines, TURNING_POINTS, "in Details")


def _characters(game: Game, advance: Advance, runs: Sequence[Run]) -> str:
    def line(run: Run) -> str:
        state = run.standing.shown(veil=game.settings.secret_rolls)
        if run.waiting_at is None:
            return f"{bold(run.start.name)} · {plain(dotted(run.tally, state))}"
        due = f"{state} at {moment(run.waiting_at, advance.clock)}"
        return f"🎲 {bold(run.start.name)} · {plain(dotted(run.tally, due))}"

    lines = [line(run) for run in runs]
    if length("\n".join(lines)) > CHARACTERS:
        lines.sort(key=lambda text: not text.startswith("🎲"))
    return fitted(lines, CHARACTERS, "in Details") or "Time passes."


def _latest(game: Game, advance: Advance) -> str:
    """The newest events that fit, under the name of whoever they happened to."""
    names = {run.start.id: run.start.name for run in advance.runs}
    lines = [
        f"{bold(clip(names[key], 24))} {moment(event.minute, advance.clock)} · "
        + plain(event.shown(veil=game.settings.secret_rolls))
        for key, event in reversed(advance.recent)
    ]
    return "\n".join(reversed(next(pages(lines, FIELD))))


def _rows(
    game: Game, advance: Advance, runs: Sequence[Run], buttons: AdvanceButtons
) -> list[list[Button]]:
    players: list[Button] = []
    gm: list[Button] = []
    if game.is_waiting:
        players, gm = buttons.roll(entered_dice=game.settings.entered_dice), buttons.finish()
    elif advance.stopped_at is not None:
        gm.append(buttons.plain("Continue", "continue"))
        gm[-1].style = discord.ButtonStyle.primary
    if advance.stopping_point is not None:
        gm.append(buttons.plain("Stop there", "there"))
    if not advance.sealed and any(
        run.can_spend_fate and not run.start.identity.npc for run in runs
    ):
        players.append(buttons.plain("Spend Fate", "fate"))
    return [
        players,
        gm,
        [buttons.plain("Details", "details"), buttons.plain("GM details", "secrets")],
    ]

"""Replies to `/character import`."""

from typing import Any

import discord

from bot.services.characters.roster_import import Imported, NeedsStats, NeedsTap
from bot.services.core.campaigns import Done
from bot.views import buttons, refusals, reports
from bot.views.message import File, Message, Row
from bot.views.text import clip
from rules.wording import listed

MOST_MENUS = 5


def template(done: Done[bytes]) -> Message:
    text = "Fill this in, one character to a row, and attach it to /character import."
    return Message(text, files=[File("roster.csv", done.result)], private=True)


def imported(done: Done[Imported]) -> Message:
    """What joined, and then privately what was skipped and who couldn't be found."""
    report, remarks, unmatched = done.result
    message, notes = reports.show(done.giving(report)), [*remarks]
    menus = [menu for name in unmatched if done.is_gm and (menu := _who_is(done, name))][
        :MOST_MENUS
    ]
    if unmatched:
        notes.insert(
            0,
            f"I couldn't find {listed(list(unmatched))} here, so their characters are yours.",
        )
        if len(menus) < len(unmatched):
            notes.insert(1, "The GM can hand any over with /character edit player.")
    if notes:
        last = message.then or message
        last.then = refusals.private_text("\n".join(notes))
        last.then.rows = menus
    return message


def before_updating(done: Done[NeedsTap], update: buttons.Button) -> Message:
    message = reports.message_for(done.result.changes)
    message.rows = [[update.drawn("Update")]]
    return message


def before_asking(needs: NeedsStats, form: buttons.Button) -> Message:
    message = refusals.private_text("\n".join([*needs.reasons, "Nothing is imported yet."]))
    message.rows = [[form.drawn("Enter the totals")]]
    return message


def _who_is(done: Done[Imported], name: str) -> Row | None:
    ids = done.result.unmatched[name]
    target = buttons.HandOver(buttons.picking(ids)).custom_id
    played = listed([c.name for c in done.campaign.game.world.characters if c.id in ids], most=3)
    menu = discord.ui.UserSelect[Any](
        custom_id=target, placeholder=clip(f"Who plays {played}?", 150)
    )
    return [menu] if len(target) <= buttons.MAX_CUSTOM_ID else None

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
    """Who joined, and then privately what was skipped and which players couldn't be found."""
    report, remarks, unmatched = done.result
    message = reports.show(done.with_result(report))
    asked = [menu for name in unmatched if done.is_gm and (menu := _player_menu(done, name))]
    menus, notes = asked[:MOST_MENUS], []
    if unmatched:
        notes.append(
            f"I couldn't find {listed(list(unmatched))} here, so their characters are yours."
        )
    if len(menus) < len(unmatched):
        notes.append("The GM can hand any over with /character edit player.")
    if notes or remarks:
        last = message.then or message
        last.then = refusals.private_text("\n".join([*notes, *remarks]))
        last.then.rows = menus
    return message


def preview(needs: NeedsTap, accept: buttons.Button, rename: buttons.Button) -> Message:
    """What the file would change, with the buttons that go ahead."""
    message = reports.message_for(needs.preview)
    if needs.offers_renaming:
        message.rows = [[rename.drawn("Rename"), accept.drawn("Add as new")]]
    else:
        message.rows = [[accept.drawn("Import" if needs.upload.roster.doubts else "Update")]]
    return message


def asking_for_totals(needs: NeedsStats, form: buttons.Button) -> Message:
    message = refusals.private_text("\n".join([*needs.reasons, "Nothing is imported yet."]))
    message.rows = [[form.drawn("Enter the totals")]]
    return message


def _player_menu(done: Done[Imported], name: str) -> Row | None:
    """Asks who plays the characters of a player who wasn't found. None if they are too many."""
    ids = done.result.unmatched[name]
    target = buttons.HandOver(buttons.picking(ids)).custom_id
    played = listed([c.name for c in done.seen.game.world.characters if c.id in ids], most=3)
    menu = discord.ui.UserSelect[Any](
        custom_id=target, placeholder=clip(f"Who plays {played}?", 150)
    )
    return [menu] if len(target) <= buttons.MAX_CUSTOM_ID else None

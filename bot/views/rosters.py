"""Replies to `/character import`."""

from typing import Any

import discord

from bot.services.characters.roster_import import Imported, NeedsStats, NeedsTap
from bot.services.core.campaigns import Done
from bot.views import buttons, custom_ids, refusals, reports
from bot.views.message import File, Message, Row
from bot.views.text import clip
from rules.wording import listed

# A message has at most five rows, and a menu fills a row.
MOST_MENUS = 5


def draw_template(done: Done[bytes]) -> Message:
    text = "Fill this in, one character to a row, and attach it to /character import."
    return Message(text, files=[File("roster.csv", done.result)], private=True)


def draw_import_result(done: Done[Imported]) -> Message:
    """Say who joined.

    Then say privately what was skipped, and ask about players who weren't found.
    """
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


def draw_preview(needs: NeedsTap, accept: buttons.Button, rename: buttons.Button) -> Message:
    """Show what importing the file would change, with the buttons that go ahead."""
    message = reports.show_without_campaign(needs.preview)
    if needs.offers_renaming:
        message.rows = [[rename.to_control("Rename"), accept.to_control("Add as new")]]
    else:
        message.rows = [[accept.to_control("Import" if needs.upload.roster.doubts else "Update")]]
    return message


def ask_for_totals(needs: NeedsStats, form: buttons.Button) -> Message:
    """Say why the file's stats can't be worked out, with a button that opens a form for them."""
    message = refusals.private_text("\n".join([*needs.reasons, "Nothing is imported yet."]))
    message.rows = [[form.to_control("Enter the totals")]]
    return message


def _player_menu(done: Done[Imported], name: str) -> Row | None:
    """Return a menu that asks who really plays the characters listed under this player's name.

    Return None if there are too many characters for their ids to fit in a custom id.
    """
    ids = done.result.unmatched[name]
    target = buttons.HandOver(custom_ids.pack_character_ids(ids)).custom_id
    played = listed([c.name for c in done.seen.game.world.characters if c.id in ids], most=3)
    menu = discord.ui.UserSelect[Any](
        custom_id=target, placeholder=clip(f"Who plays {played}?", 150)
    )
    return [menu] if len(target) <= custom_ids.MAX_CUSTOM_ID else None

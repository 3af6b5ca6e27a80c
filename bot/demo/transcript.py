"""`longwatch demo --transcript`: a short game of each ruleset, printed as it is played."""

import asyncio
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import discord
import simcord

from bot.demo.samples import SAMPLES, Sample
from bot.demo.table import Table, labels, offered, simulation
from rules.registry import ruleset

_MARKDOWN = re.compile(r"\\(.)|\*\*|\u200b")


class NarratedTable(Table):
    """Prints each command and tap, and then what it has changed in the channel."""

    def __init__(self, env: simcord.Env, sample: Sample) -> None:
        super().__init__(env, sample)
        self._known: dict[int, str] = {}

    async def command(
        self, user: simcord.MemberActor, command: str, /, **options: Any
    ) -> simcord.ResponseMessage:
        typed = "".join(f" {name}:{value}" for name, value in options.items())
        print(f"{user.name}: /{command}{typed}")
        return await super().command(user, command, **options)

    async def tap(
        self, user: simcord.MemberActor, message: simcord.ResponseMessage, name: str
    ) -> simcord.ResponseMessage:
        print(f"{user.name} taps [{offered(message, name)}]")
        reply = await super().tap(user, message, name)
        self.print_changes(user)
        return reply

    async def wait(self, minutes: int) -> None:
        print(f"{minutes} real minutes pass")
        await self.env.advance_time(minutes * 60)
        self.print_changes(self.gm)

    def print_changes(self, viewer: simcord.MemberActor) -> None:
        for text in self.changes_since_last_look(viewer):
            print(textwrap.indent(text, "    "), end="\n\n")

    def changes_since_last_look(self, viewer: simcord.MemberActor) -> list[str]:
        """Return the text of new messages and edited cards.

        Edits of private panels are left out.
        """
        changes = []
        for message in self.channel.history(viewer=viewer):
            text, before = readable(message, self.people), self._known.get(message.id)
            self._known[message.id] = text
            buttons = " ".join(f"[{label}]" for label in labels(message))
            if before is None:
                note = "(private) " if message.flags.ephemeral else ""
            elif text != before and message.embeds and not message.flags.ephemeral:
                note = "(edited) "
            else:
                continue
            changes.append(f"{note}{text}\n{buttons}".strip())
        return changes


def readable(message: discord.Message, people: Sequence[simcord.MemberActor]) -> str:
    """Return a message's text without markdown, and with names in place of mentions."""
    parts: list[str | None] = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description, embed.footer.text]
    text = "\n".join(filter(None, parts))
    for person in people:
        text = text.replace(f"<@{person.id}>", f"@{person.name}")
    return _MARKDOWN.sub(lambda match: match[1] or "", text).replace("\N{NO-BREAK SPACE}", " ")


def print_transcripts() -> int:
    for sample in SAMPLES:
        print(f"=== {ruleset(sample.ruleset).title} ===\n")
        asyncio.run(_play(sample))
    return 0


async def _play(sample: Sample) -> None:
    async with simulation() as env:
        table = NarratedTable(env, sample)
        gm = table.gm
        await table.set_up()
        table.changes_since_last_look(gm)  # Skip the set-up's replies, which /status sums up.
        status = await table.command(gm, "status")
        table.print_changes(gm)
        panel = await table.tap(gm, status, "GM")
        card = await table.tap(gm, panel, "+8h")
        first, *others = table.awaited(card)
        await table.tap(first, card, "Roll mine")
        if others:
            await table.wait(5)
            await table.tap(gm, panel, "Roll the rest")

        card = await table.command(gm, "advance", time=sample.long_advance, mode="auto")
        table.print_changes(gm)
        panel = await table.tap(gm, card, "GM")
        for name in ("Stop there", "Party sleeps"):
            # The dice decide whether there is anywhere to stop, and anyone left awake.
            if offered(panel, name):
                await table.tap(gm, panel, name)
        await table.tap(first, card, "More")

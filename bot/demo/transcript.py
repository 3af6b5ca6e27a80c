"""`longwatch demo --transcript`: a short game of each ruleset, printed as it is played."""

import asyncio
import re
import textwrap
from typing import Any

import discord
import simcord

from bot.demo.samples import SAMPLES, Sample
from bot.demo.table import Table, simulation
from rules.registry import ruleset

_MARKDOWN = re.compile(r"\\(.)|\*\*|\u200b|^-# ", re.MULTILINE)


class NarratedTable(Table):
    """Prints each command and tap, and then every message that it sent or changed."""

    def __init__(self, env: simcord.Env, sample: Sample) -> None:
        super().__init__(env, sample)
        self._printed: dict[int, str] = {}

    async def command(
        self, user: simcord.MemberActor, command: str, /, **options: Any
    ) -> simcord.InteractionResult:
        result = await super().command(user, command, **options)
        typed = "".join(f" {name}:{value}" for name, value in options.items())
        self._narrate(f"{user.name}: /{command}{typed}", user)
        return result

    async def advance(self, time: str, **options: str) -> simcord.ResponseMessage:
        card = (await self.command(self.gm, "advance", time=time, **options)).response
        assert card is not None
        return card

    async def tap(
        self, user: simcord.MemberActor, message: simcord.ResponseMessage, *path: str
    ) -> None:
        """Tap through a panel to a button, as far as the dice have put them on offer."""
        for name in path:
            label = next(
                (label for label in _labels(message.message) if label.startswith(name)), None
            )
            if label is None:
                return
            message = (await user.click(message, label=label)).response or message
            self._narrate(f"{user.name} taps [{label}]", user)

    async def wait(self, minutes: int) -> None:
        await self.env.advance_time(minutes * 60)
        self._narrate(f"{minutes} real minutes pass", self.gm)

    def _narrate(self, deed: str, viewer: simcord.MemberActor) -> None:
        print(f"\n{deed}")
        for message in self.channel.history(viewer=viewer):
            if (text := self._readable(message)) != self._printed.get(message.id):
                note = "(private) " if message.flags.ephemeral else ""
                note += "(edited) " if message.id in self._printed else ""
                print(textwrap.indent(note + text, "    "))
                self._printed[message.id] = text

    def _readable(self, message: discord.Message) -> str:
        parts: list[str | None] = [message.content]
        for embed in message.embeds:
            parts += [embed.title, embed.description, embed.footer.text]
        parts.append(" ".join(f"[{label}]" for label in _labels(message)))
        text = "\n".join(filter(None, parts))
        for person in self.people:
            text = text.replace(f"<@{person.id}>", f"@{person.name}")
        return _MARKDOWN.sub(lambda match: match[1] or "", text)


def tell() -> int:
    for sample in SAMPLES:
        print(f"=== {ruleset(sample.ruleset).title} ===")
        asyncio.run(_play(sample))
        print()
    return 0


async def _play(sample: Sample) -> None:
    async with simulation() as env:
        table = NarratedTable(env, sample)
        await table.set_up()
        for time in (sample.first_advance, sample.long_advance):
            card = await table.advance(time)
            await _answer(table, card)
        await table.tap(table.gm, card, "GM", "Stop there")
        await table.tap(table.gm, card, "GM", "Party sleeps")
        await table.advance("3d", mode="downtime")
        await table.command(table.gm, "undo")
        await table.command(table.players[0], "status")


async def _answer(table: NarratedTable, card: simcord.ResponseMessage) -> None:
    """The first awaited player rolls at once. The others are nudged, and the GM rolls for them."""
    waiting_line = card.content.partition("\n")[0]
    awaited = [player for player in table.players if f"<@{player.id}>" in waiting_line]
    if awaited:
        await table.tap(awaited[0], card, "Roll mine")
    if "Roll mine" in _labels(card.message):
        await table.wait(5)
        await table.tap(table.gm, card, "GM", "Roll the rest")


def _labels(message: discord.Message) -> list[str]:
    rows = (row for row in message.components if isinstance(row, discord.ActionRow))
    return [b.label or "" for row in rows for b in row.children if isinstance(b, discord.Button)]

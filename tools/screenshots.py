"""`make pictures`: draws docs/images from the real bot, with fixed dice.

`make pictures ARGS=FOLDER` also photographs the main replies there, as wide as a phone.
It uses the `chromium` on PATH, or else the one from `playwright install chromium`.
"""

import argparse
import asyncio
import random
import shutil
from contextlib import asynccontextmanager
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

from playwright.async_api import BrowserType

from bot.demo.samples import SAMPLES, Member
from bot.demo.table import Table, simulation
from bot.demo.transcript import readable
from bot.services.core.dice import BotDice
from bot.views.text import phone_lines

IMAGES = Path(__file__).parents[1] / "docs" / "images"
# A picture is cut to its message, so the screen has only to be taller than any of them.
PHONE = {"width": 390, "height": 3000}
PHONE_SCREEN = {"width": 390, "height": 844}
D_AND_D = next(sample for sample in SAMPLES if sample.ruleset.startswith("dnd"))
FAILING_AT_FIRST = [71, 64, 58, 83]
# They bring a sample's party to five.
RECRUITS = {
    "dark-heresy": (
        Member("Sister Ione", "T52 WP48 Int33", "8h"),
        Member("Bob", "T28 WP31 Int42", "14h"),
    ),
    "other-suns": (
        Member("Kestrel", "Altani CON13 END26", "8h"),
        Member("Bob", "Human CON9 END18", "14h"),
    ),
}


class FixedDice(random.Random):
    """These faces, and then the same ones on every run."""

    def __init__(self, faces):
        super().__init__(1)
        self._faces = iter(faces)

    def face(self, sides):
        return min(next(self._faces, None) or self.randint(1, sides), sides)


@asynccontextmanager
async def scene(sample, folder, faces=(), prefix=""):
    """A table that is set up, and a function that photographs one of its messages."""
    # SimCord's screenshots have no setting for the browser.
    launch = partialmethod(BrowserType.launch, executable_path=shutil.which("chromium"))
    with (
        patch.object(BotDice, "face", FixedDice(faces).face),
        patch.object(BrowserType, "launch", launch),
    ):
        async with simulation() as env:
            table = Table(env, sample)
            await table.set_up()

            async def shoot(name, message, viewer=table.gm):
                path = folder / f"{prefix}{name}.png"
                async with env.preview(table.channel, viewers=table.people, **PHONE) as preview:
                    shot = await preview.screenshot(path, viewer=viewer, target=message)
                lines = phone_lines(readable(message.message, table.people))
                print(f"{path.name:<30}{shot.output_height:>5} px{lines:>4} lines")

            yield table, shoot


async def draw_docs():
    # Mira fails until she collapses, and John fails once.
    async with scene(SAMPLES[0], IMAGES, [71, 24, 58, 83, 31, 12, 64, 9, 7]) as (table, shoot):
        forecast = await table.command(table.gm, "forecast", time="30h")
        (IMAGES / "forecast.png").write_bytes(await forecast.attachments[0].read())
        card = await table.command(table.gm, "advance", time="14h")
        for player in table.players[:2]:
            await table.tap(player, card, "Roll mine")
        await shoot("advance", card)

    async with scene(SAMPLES[0], IMAGES) as (table, shoot):
        gm = table.gm
        panel = await table.tap(gm, await table.command(gm, "status"), "GM")
        await shoot("gm-panel", panel)
        await shoot("camp", await table.tap(gm, panel, "Set a watch"))
        await table.command(gm, "advance", time="6h")
        panel = await table.tap(gm, await table.command(gm, "status"), "GM")
        await shoot("ambush", await table.tap(gm, panel, "Wake party"))


async def draw_phone(sample, folder):
    prefix = f"{sample.ruleset}-"
    async with scene(sample, folder, [71], prefix) as (table, shoot):
        card = await table.command(table.gm, "advance", time="7h")
        await table.tap(table.awaited(card)[0], card, "Roll mine")
        await shoot("short", card)

    five = sample._replace(party=sample.party + RECRUITS[sample.ruleset])
    async with scene(five, folder, prefix=prefix) as (table, shoot):
        gm = table.gm
        await shoot("forecast", await table.command(gm, "forecast", time="24h"))
        card = await table.command(gm, "advance", time="3d")
        first, second, *_ = table.awaited(card)
        for player in (first, second):
            await table.tap(player, card, "Roll mine")
        await shoot("open", card)
        await shoot("more", await table.tap(first, card, "More"), first)
        panel = await table.tap(gm, card, "GM")
        await shoot("gm", panel)
        await table.tap(gm, panel, "Roll the rest")
        await shoot("arrived", card)
        for command in ("status", "rules", "help"):
            await shoot(command, await table.command(first, command), first)
        await table.command(gm, "undo")
        await shoot("watch", await table.command(gm, "watch", who="party"))


async def draw_last_screens(folder):
    """What a player who comes back to the channel sees, with nothing above it to scroll to."""
    for moment in (a_stop, an_arrival, an_undo, a_collapse_slept_off, an_ambush):
        sample = D_AND_D if moment is an_ambush else SAMPLES[0]
        async with scene(sample, folder, FAILING_AT_FIRST) as (table, _):
            await moment(table)
            reader = table.players[0]
            last = table.channel.history(viewer=reader)[-1]
            async with table.env.preview(
                table.channel, viewers=[reader], layout="channel", **PHONE_SCREEN
            ) as preview:
                path = folder / f"after-{moment.__name__.replace('_', '-')}.png"
                await preview.screenshot(path, viewer=reader, target=last, mode="viewport")
                print(path.name)


async def a_stop(table):
    card = await table.command(table.gm, "advance", time="14h")
    await table.command(table.players[0], "roll")
    await table.tap(table.gm, await table.tap(table.gm, card, "GM"), "Stop here")


async def an_arrival(table):
    card = await table.command(table.gm, "advance", time="8h")
    await table.tap(table.players[0], card, "Roll mine")
    await table.players[1].send(table.channel, "Sorry, on the train. Roll for me?")
    await table.tap(table.gm, await table.tap(table.gm, card, "GM"), "Roll the rest")


async def an_undo(table):
    card = await table.command(table.gm, "advance", time="8h")
    await table.command(table.gm, "advance", time="8h")
    await table.tap(table.players[1], card, "Roll mine")
    await table.command(table.gm, "undo")


async def a_collapse_slept_off(table):
    card = await table.command(table.gm, "advance", time="30h")
    for player in table.awaited(card):
        await table.tap(player, card, "Roll mine")


async def an_ambush(table):
    await table.command(table.gm, "watch", who="party")
    card = await table.command(table.gm, "advance", time="5h", mode="auto")
    await table.tap(table.gm, await table.tap(table.gm, card, "GM"), "Wake party")


async def main(folder):
    await draw_docs()
    if folder:
        await draw_last_screens(folder)
        for sample in SAMPLES:
            if sample.ruleset in RECRUITS:
                await draw_phone(sample, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("make pictures", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="where the phone screenshots go")
    folder = parser.parse_args().folder
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    asyncio.run(main(folder))

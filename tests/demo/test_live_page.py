"""The page as a browser uses it: over HTTP, and from whichever screen it last read."""

import asyncio
from contextlib import asynccontextmanager

import aiohttp

from bot.demo.live_page import LivePage
from bot.demo.samples import SAMPLES
from bot.demo.table import Table, simulation


class Tab:
    def __init__(self, http):
        self.http, self.sequence = http, 0

    async def open(self, viewer):
        self.screen = await (
            await self.http.post("/api/pages", json={"viewer_id": viewer.id})
        ).json()
        self.http.headers["X-Simcord-Context"] = self.screen["context"]["id"]

    async def poll(self):
        self.screen = await (await self.http.get("/api/state")).json()
        return [self.screen["messages"][key] for key in self.screen["timeline"]]

    async def act(self, kind, **details):
        body = {
            "protocol_version": 3,
            "sequence": self.sequence + 1,
            "request_id": f"request {self.sequence}",
            "generation": self.screen["context"]["generation"],
            "bot_generation": self.screen["botGeneration"],
            "published_revision": self.screen["publishedRevision"],
        }
        receipt = await (
            await self.http.post("/api/action", json=body | details | {"kind": kind})
        ).json()
        self.sequence = receipt["expectedSequence"]
        return receipt["settlement"]

    async def tap(self, label):
        message = self.screen["messages"][self.screen["timeline"][-1]]
        (key,) = [
            b["control_key"] for b in message["components"][0]["components"] if b["label"] == label
        ]
        return await self.act("click", target_id=message["id"], control_key=key)


@asynccontextmanager
async def awaited_player(**settings):
    """The first player's tab, showing a card that waits for them."""
    async with simulation() as env:
        table = Table(env, SAMPLES[0])
        await table.set_up()
        await table.command(table.gm, "campaign settings", **settings)
        await table.command(table.gm, "advance", time="8h")
        async with env.preview(table.channel, viewers=table.people, layout="channel") as preview:
            origin, capability = preview.url.split("#")
            headers = {"X-Simcord-Capability": capability}
            async with aiohttp.ClientSession(
                origin, headers=headers, raise_for_status=True
            ) as http:
                tab = Tab(http)
                await tab.open(table.players[0])
                yield table, LivePage(preview), tab


def embeds(messages):
    return "\n".join(embed["description"] for message in messages for embed in message["embeds"])


async def test_a_tap_in_the_middle_of_a_tick_is_answered():
    async with awaited_player() as (_, page, tab):
        tap = asyncio.create_task(tab.tap("Roll mine"))
        # Nothing here yields between ticks, so the tap is bound to meet one.
        while not tap.done():
            await page.pass_time(0)
        assert await tap == "settled"
        assert "rolled" in embeds(await tab.poll())


async def test_a_nudge_arrives_and_a_quiet_tick_redraws_nothing():
    async with awaited_player() as (_, page, tab):
        revision = tab.screen["publishedRevision"]
        await page.pass_time(299)
        await tab.poll()
        assert tab.screen["publishedRevision"] == revision
        await page.pass_time(2)
        assert (await tab.poll())[-1]["content"].startswith("Still waiting for")


async def test_a_form_is_opened_and_sent_from_screens_that_a_tick_has_outdated():
    async with awaited_player() as (_, page, tab):
        await page.pass_time(301)
        assert await tab.tap("Enter dice") == "settled"
        await tab.poll()
        form = tab.screen["modal"]
        await page.pass_time(1)
        dice = {form["payload"]["components"][0]["component"]["custom_id"]: "17"}
        assert await tab.act("modal_submit", modal_handle=form["handle"], values=dice) == "settled"
        assert "entered\N{NO-BREAK SPACE}17" in embeds(await tab.poll())


async def test_a_tap_never_lands_on_the_button_that_took_its_place(dice):
    dice.always = 1
    async with awaited_player(deadline="2m") as (_, page, tab):
        await page.pass_time(121)
        # The row is now Sleep, More, GM.
        assert await tab.tap("Roll mine") == "rejected"
        assert await tab.tap("More") == "settled"
        panel = (await tab.poll())[-1]
        assert "22h awake" in embeds([panel])

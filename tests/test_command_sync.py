"""Any change to a command is registered, and nothing else is."""

import inspect
from typing import Literal

import discord
import pytest
from discord import app_commands

from bot.command_sync import sync_if_changed
from tools.loopback import FakeDiscord


def command(kind=int, default=None, name="roll", description="Roll", **options):
    async def callback(interaction, sides=default): ...

    callback.__annotations__["sides"] = kind
    group = app_commands.Group(name="dice", description="Dice", **options)
    group.command(name=name, description=description)(callback)
    return group


@pytest.fixture
async def syncs(monkeypatch):
    """Starts a bot with these commands, and says whether it registered them."""
    async with FakeDiscord() as fake, discord.Client(intents=discord.Intents.none()) as client:
        monkeypatch.setattr(discord.http.Route, "BASE", fake.api_url)
        await client.login(fake.token)
        tree = app_commands.CommandTree(client)

        async def start(*commands):
            tree.clear_commands(guild=None)
            for each in commands:
                tree.add_command(each)
            before = len(fake.requests("sync_commands"))
            await sync_if_changed(tree)
            return len(fake.requests("sync_commands")) > before

        yield start


@pytest.mark.parametrize(
    "change",
    [
        {"name": "throw"},
        {"description": "Roll a die"},
        {"kind": str},
        {"kind": app_commands.Range[int, 0]},
        {"kind": Literal[0, 6]},
        {"kind": discord.TextChannel},
        {"default": inspect.Parameter.empty},
        {"default_permissions": discord.Permissions.none()},
        {"allowed_contexts": app_commands.AppCommandContext(guild=True)},
        {"allowed_installs": app_commands.AppInstallationType(guild=True)},
        {"nsfw": True},
    ],
)
async def test_a_change_is_synced_once_and_so_is_its_reversal(syncs, change):
    starts = [command(), command(), command(**change), command(**change), command()]
    assert [await syncs(each) for each in starts] == [True, False, True, False, True]


async def test_a_removal_is_synced_and_a_new_order_is_not(syncs):
    first, second = command(), command()
    second.name = "cards"
    outcomes = [await syncs(first, second), await syncs(second, first), await syncs(first)]
    assert outcomes == [True, False, True]

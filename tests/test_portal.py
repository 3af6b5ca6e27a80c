"""Each mistake in the Developer Portal is named, with its page."""

import discord
import pytest

from bot import portal
from tools.loopback.application import GUILD_INSTALL, USER_INSTALL, sound_application

NEEDED = discord.Permissions(view_channel=True, send_messages=True, attach_files=True)


def defaults(*scopes, **permissions):
    return {"scopes": scopes, "permissions": str(discord.Permissions(**permissions).value)}


def installs(servers, users=False):
    contexts = {USER_INSTALL: {}} if users else {}
    if servers is not None:
        contexts[GUILD_INSTALL] = {"oauth2_install_params": servers} if servers else {}
    return {"integration_types_config": contexts}


NO_BOT = installs(defaults("applications.commands"))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"interactions_endpoint_url": "https://example.org"}, ["clear the Interactions Endpoint"]),
        ({"privacy_policy_url": None}, ["General Information: give a Privacy Policy URL"]),
        ({"bot_require_code_grant": True}, ["Bot: turn off Requires OAuth2 Code Grant"]),
        (installs({}, users=True), ["untick User Install"]),
        (installs(None, users=True), ["untick User Install", ": tick Guild Install"]),
        (NO_BOT, ["add the scope bot", "View Channels, Send Messages, Attach Files."]),
        (NO_BOT | {"bot_public": False}, []),
        (NO_BOT | {"custom_install_url": "https://example.org"}, []),
        (installs(defaults("bot", view_channel=True, send_messages=True)), [": Attach Files."]),
        (installs(defaults("bot", administrator=True)), []),
        (installs(None) | {"install_params": defaults(administrator=True)}, ["the scope bot"]),
    ],
)
def test_mistakes(changes, expected):
    state = discord.Client(intents=discord.Intents.none())._connection
    found = portal.find_mistakes(discord.AppInfo(state, sound_application() | changes), NEEDED)
    for mistake, words in zip(found, expected, strict=True):
        assert words in mistake

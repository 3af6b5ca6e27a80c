"""Every command and button, tried as the GM, the owner, another player and an outsider."""

import discord
import pytest
from discord import app_commands

from bot.views.buttons import KINDS
from tests.table import controls, labels, text

STATS = "T32 WP35 Int30"
ROSTER = ("r.csv", b"Name,T,WP,Int\nAsh,40,30,30\n")
GM, OWNER, PLAYERS = {"gm"}, {"gm", "owner"}, {"gm", "owner", "other"}
ANYONE = PLAYERS | {"outsider"}

# Each command: its options, and who may use it so. Mira is the owner's, and resting.
COMMANDS = [
    ("campaign create", {"name": "Two", "ruleset": "other-suns"}, {"outsider"}),
    ("campaign settings", {}, PLAYERS),
    ("campaign settings", {"secret_rolls": True}, GM),
    ("campaign calendar", {}, PLAYERS),
    ("campaign calendar", {"kind": "imperial"}, GM),
    ("campaign gm", {}, PLAYERS),
    ("campaign gm", {"user": "self"}, GM),
    ("campaign move", {"name": "campaign id", "channel": "vacant"}, GM),
    ("campaign delete", {}, GM),
    ("character add", {"name": "New", "stats": STATS}, PLAYERS),
    ("character add", {"name": "New", "stats": STATS, "npc": True}, GM),
    ("character edit", {"who": "Mira", "stats": "T40"}, OWNER),
    ("character edit", {"who": "Mira", "player": "self"}, GM),
    ("character remove", {"who": "Mira"}, OWNER),
    ("character import", {"file": ROSTER}, PLAYERS),
    ("advance", {"time": "1h"}, GM),
    ("roll", {"who": "Mira", "fate": True}, OWNER),
    ("sleep", {"who": "Mira"}, OWNER),
    ("wake", {"who": "Mira"}, OWNER),
    ("rest", {"who": "Mira"}, OWNER),
    ("watch", {"who": "Mira"}, OWNER),
    ("routine", {"who": "Mira", "pattern": "nightly"}, OWNER),
    ("adjust", {"who": "Mira", "fatigue": 1}, GM),
    ("effect", {"who": "Mira", "name": "x", "duration": "1h", "modifier": 5}, GM),
    ("remind", {"time": "1h", "note": "x"}, PLAYERS),
    ("clock", {}, PLAYERS),
    ("clock", {"rate": "1"}, GM),
    ("undo", {}, GM),
    ("export", {}, GM),
    ("import", {"file": "export"}, {"gm", "outsider"}),
    ("status", {"who": "Mira"}, PLAYERS),
    ("forecast", {"who": "Mira", "time": "1h"}, PLAYERS),
    ("log", {}, PLAYERS),
    ("me", {"dm": True}, PLAYERS),
    ("lookup", {"stats": STATS, "awake": "1h"}, ANYONE),
    ("rules", {}, ANYONE),
    ("help", {}, ANYONE),
]

# Each button's action: the state that offers it, its label, and who may tap it.
BUTTONS = {
    "mine": ("open", "Roll mine", {"owner"}),
    "one": ("open", "Roll one", {"owner"}),
    "dice": ("open", "Enter dice", {"owner"}),
    "entered": ("form", None, {"owner"}),
    "rest": ("open", "Roll the rest", GM),
    "here": ("open", "Stop here", GM),
    "details": ("open", "Details", PLAYERS),
    "secrets": ("open", "GM details", GM),
    "page": ("details", "Next", PLAYERS),
    "fate": ("arrived", "Spend Fate", OWNER),
    "there": ("arrived", "Stop there", GM),
    "continue": ("stopped", "Continue", GM),
    "redo": ("undone", "Redo", GM),
    "log": ("log", "Older", PLAYERS),
    "timeline": ("log", "Timeline", PLAYERS),
    "download": ("log", "Download", PLAYERS),
    "confirm": ("imported", "Confirm players", GM),
    "delete": ("doomed", "Delete", GM),
    "forget": ("leaving", "Remove my data", ANYONE),
    "later": ("picker", None, {"owner"}),
}


class Cast:
    """A fresh campaign in a channel of its own, and the four who try things on it."""

    def __init__(self, table):
        self.table = table
        self.abroad = table.env.create_guild("Abroad")
        outsider = self.abroad.add_member(table.env.create_user("Out"))
        self.users = {"other": table.ben, "outsider": outsider, "owner": table.ann, "gm": table.gm}

    async def fresh(self):
        self.table.channel = self.table.guild.create_text_channel("table")
        await self.table.start(characters={"Mira": STATS})

    def channel_of(self, role, vacant=False):
        if role == "outsider":
            return self.abroad.create_text_channel("abroad")
        return self.table.guild.create_text_channel("vacant") if vacant else self.table.channel


def was_refused(result):
    if result.modal or result.response is None:
        return False
    reply = result.response
    return reply.ephemeral and not (
        reply.embeds or reply.attachments or reply.components or "removed from" in reply.content
    )


def test_the_lists_hold_every_command_and_button(simcord_env):
    commands = simcord_env.bot.tree.walk_commands()
    names = {
        command.qualified_name for command in commands if isinstance(command, app_commands.Command)
    }
    assert names == {command for command, _, _ in COMMANDS}
    assert set(KINDS) == set(BUTTONS)


@pytest.mark.parametrize(("command", "options", "allowed"), COMMANDS, ids=[c[0] for c in COMMANDS])
async def test_a_command_checks_its_rights(table, dice, command, options, allowed):
    cast, dice.always = Cast(table), 100
    for role, user in cast.users.items():
        await cast.fresh()
        await table.do(table.ann, "rest")
        await table.advance("21h", mode="auto")
        before = await table.campaign()
        stand_ins = {"self": user, "campaign id": str(before.id)}
        if command == "import":
            stand_ins["export"] = ("e.json", await table.export())
        given = {key: stand_ins.get(value, value) for key, value in options.items()}
        given["channel"] = cast.channel_of(role, vacant="channel" in options)

        result = await table.slash(user, command, **given)
        assert was_refused(result) == (role not in allowed), (role, text(result))
        if role not in allowed or role == "outsider":
            assert await table.campaign() == before


async def offer(table, state):
    """Play until a button is on offer, and return what holds it."""
    if state in ("open", "form"):
        card = await table.advance("3d")
        return await table.tap(table.ann, card, "Enter dice") if state == "form" else card
    card = await table.advance("3d", mode="auto")
    if state == "details":
        return await table.tap(table.ann, await table.advance("30d", mode="auto"), "Details")
    if state == "stopped":
        await table.tap(table.gm, card, "Stop there")
    if state == "picker":
        await table.do(table.ann, "character add", name="Kell", stats=STATS)
        return await table.slash(table.ann, "sleep")
    commands = {
        "undone": ("undo", {}),
        "log": ("log", {}),
        "imported": ("import", {"file": ("e.json", await table.export())}),
        "doomed": ("campaign delete", {}),
        "leaving": ("me", {"forget": True}),
    }
    if state == "log":
        await table.advance("3d", mode="auto")
    if state in commands:
        return await table.slash(table.gm, commands[state][0], **commands[state][1])
    return card


@pytest.mark.parametrize("action", BUTTONS)
async def test_a_button_checks_its_rights_whoever_sends_its_id(table, dice, action):
    (state, label, allowed), cast, dice.always = BUTTONS[action], Cast(table), 100
    for role, user in cast.users.items():
        await cast.fresh()
        offered = await offer(table, state)
        before, channel = await table.campaign(), cast.channel_of(role)
        if role == "outsider":
            await table.do(
                user, "campaign create", channel=channel, name="Own", ruleset="dark-heresy"
            )
        # The same id, on a message where this user can reach it.
        if state == "form":
            custom_id = offered.modal["custom_id"]
        else:
            custom_id = controls(offered)[labels(offered).index(label) if label else 0]["custom_id"]
        assert custom_id.split(":")[1] == action
        view = discord.ui.View(timeout=None).add_item(
            discord.ui.Button(label="Go", custom_id=custom_id)
        )
        view.stop()
        copy = await table.env.bot.get_channel(channel.id).send(view=view)

        result = await table.tap(user, copy, "Go")
        shown = "" if result.modal else text(result)
        if role == "outsider" and state == "log":
            assert "Mira" not in shown
        elif state in ("form", "picker") and role in allowed:
            assert "No dice were given" in shown or "Which character" in shown
        else:
            assert was_refused(result) == (role not in allowed), (role, shown)
        if role not in allowed:
            assert await table.campaign() == before


async def test_gm_rights_go_to_users_or_a_role_and_manage_server_can_reassign(table):
    await table.start()
    role = table.guild.create_role("Storytellers")
    deputy = table.join("Deputy", roles=[role])
    managers = table.guild.create_role("Staff", permissions=discord.Permissions(manage_guild=True))
    admin = table.join("Admin", roles=[managers])
    await table.refused(table.slash(deputy, "advance", time="1h"))
    await table.do(table.gm, "campaign gm", role=role)
    await table.do(deputy, "advance", time="1h")

    await table.refused(table.slash(admin, "advance", time="1h"))
    await table.do(admin, "campaign gm", user=table.ann, only=True)
    for former in (table.gm, deputy):
        await table.refused(table.slash(former, "undo"))
    assert "needs a GM" in await table.refused(
        table.slash(table.ann, "campaign gm", user=table.ann, remove=True)
    )
    await table.tap(admin, await table.slash(admin, "campaign delete"), "Delete")
    assert await table.campaign() is None


async def test_one_users_commands_are_limited_per_minute(table):
    table.settings.commands_per_minute = limit = 3
    await table.restart()
    for _ in range(limit):
        await table.do(table.ann, "help")
    assert "commands in a minute" in await table.refused(table.slash(table.ann, "help"))
    await table.do(table.ben, "help")
    await table.wait(61)
    await table.do(table.ann, "help")

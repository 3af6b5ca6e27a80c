"""Every command, tried as the GM, the owner, another player and an outsider."""

import discord
import pytest
from discord import app_commands

from rules.registry import ruleset
from tests.play.cast import ANYONE, GM, OWNER, PLAYERS, STATS, Cast, was_refused
from tests.table import text

ROSTER = ("r.csv", b"Name,T,WP,Int\nAsh,40,30,30\n")
DND, RULE = ("dnd-5e-2014", "CON2"), ("r.toml", ruleset("dnd-5e-2024").rule_file.encode())

# Each command: its options, and who may use it so. Mira is the owner's, and resting.
COMMANDS = [
    ("campaign create", {"name": "Two", "ruleset": "other-suns"}, {"outsider"}),
    ("campaign rules", {"file": RULE}, GM),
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
    ("adjust", {"who": "Mira", "fatigue": 1}, OWNER),
    ("adjust", {"who": "Mira", "fatigue": -1}, GM),
    ("adjust", {"who": "Mira", "fatigue": 1, "awake": "-1h"}, GM),
    ("test", {"who": "Mira"}, GM),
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


def test_the_list_holds_every_command(simcord_env):
    commands = simcord_env.bot.tree.walk_commands()
    names = {
        command.qualified_name for command in commands if isinstance(command, app_commands.Command)
    }
    assert names == {command for command, _, _ in COMMANDS}


@pytest.mark.parametrize(("command", "options", "allowed"), COMMANDS, ids=[c[0] for c in COMMANDS])
async def test_a_command_checks_its_rights(table, dice, command, options, allowed):
    cast, dice.always = Cast(table), 100
    for role, user in cast.users.items():
        await cast.fresh(*(DND if command == "campaign rules" else ()))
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

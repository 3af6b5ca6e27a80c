"""Registers the slash commands with Discord, but only if they changed: that is rate-limited."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from discord import app_commands

log = logging.getLogger(__name__)

_COMPARED = ("type", "description", "options", "nsfw", "contexts", "integration_types")


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    if await names_of_changed_commands(tree):
        await tree.sync()
        log.info("Updated the slash commands")


async def names_of_changed_commands(tree: app_commands.CommandTree[Any]) -> list[str]:
    """The names of the commands that Discord lacks, has in another form, or should not have."""
    # These two calls are undocumented. The documented `fetch_commands` drops the context and the
    # install type whose number is 0. The bot uses those, so every start would find a difference.
    ours = _comparable_by_name(command.to_dict(tree) for command in tree.get_commands())
    theirs = _comparable_by_name(
        await tree.client.http.get_global_commands(tree.client.application_id)
    )
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def _comparable_by_name(commands: Iterable[Mapping[str, Any]]) -> dict[str, object]:
    """Each command's JSON, reduced to what can be compared."""
    return {
        command["name"]: (
            _without_defaults({key: command.get(key) for key in _COMPARED}),
            # It is sent as a number, and comes back as text.
            str(command.get("default_member_permissions")),
        )
        for command in commands
    }


def _without_defaults(part: object) -> object:
    """Remove empty and false fields, since discord.py and Discord leave out different ones."""
    if isinstance(part, list):
        return [_without_defaults(each) for each in part]
    if isinstance(part, dict):
        return {
            key: _without_defaults(value)
            for key, value in part.items()
            if value is not False and value not in (None, [], {})
        }
    return part

"""Registers the slash commands, but only if they have changed, since Discord rations that."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from discord import app_commands

log = logging.getLogger(__name__)

_COMPARED = ("type", "description", "options", "nsfw", "contexts", "integration_types")


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    if await differing(tree):
        await tree.sync()
        log.info("Updated the slash commands")


async def differing(tree: app_commands.CommandTree[Any]) -> list[str]:
    """The names of the commands that Discord lacks, has in another form, or should not have."""
    # These two calls are undocumented. The documented `fetch_commands` loses the context and the
    # install type that are numbered 0, which are ours, so every start would see a difference.
    ours = _by_name(command.to_dict(tree) for command in tree.get_commands())
    theirs = _by_name(await tree.client.http.get_global_commands(tree.client.application_id))
    return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def _by_name(commands: Iterable[Mapping[str, Any]]) -> dict[str, object]:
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
    """Either side may give a field that is at its default, or leave it out."""
    if isinstance(part, list):
        return [_without_defaults(each) for each in part]
    if isinstance(part, dict):
        return {
            key: _without_defaults(value)
            for key, value in part.items()
            if value is not False and value not in (None, [], {})
        }
    return part

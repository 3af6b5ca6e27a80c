"""Registers the slash commands, but only if Discord's differ: it rations changes to them."""

import logging
from collections.abc import Iterable, Mapping
from typing import Any

from discord import app_commands

log = logging.getLogger(__name__)

_COMPARED = ("type", "description", "options", "nsfw", "contexts", "integration_types")


async def sync_if_changed(tree: app_commands.CommandTree[Any]) -> None:
    ours = [command.to_dict(tree) for command in tree.get_commands()]
    # Not `fetch_commands`, whose objects lose the context and the install type numbered 0.
    theirs = await tree.client.http.get_global_commands(tree.client.application_id)
    if _by_name(ours) != _by_name(theirs):
        await tree.sync()
        log.info("Updated the slash commands")


def _by_name(commands: Iterable[Mapping[str, Any]]) -> dict[str, object]:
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

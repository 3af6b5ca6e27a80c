"""SimCord's preview page, on a clock that runs while someone uses it.

SimCord expects time to stand still while a person acts, and has no public hook for their actions.
So this uses its private names, which hold because its version is pinned exactly.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

import simcord
from cachetools import LRUCache
from simcord.components import walk_components

# Enough for every open tab to be a few refreshes behind.
SCREENS_KEPT = 64

Json = Mapping[str, Any]


class LivePage:
    def __init__(self, preview: simcord.Preview) -> None:
        self._preview, self._env = preview, preview.env
        # SimCord fails an action that overlaps the clock, and the tab then takes no more.
        self._turn = asyncio.Lock()
        # What each tab showed before a refresh, by the tab's id and revision.
        self._screens: LRUCache[tuple[str | None, object], Json] = LRUCache(SCREENS_KEPT)
        self._requests_shown = len(self._env.http_requests)
        self._perform = preview._action
        preview._action = self._act  # type: ignore[method-assign]

    async def pass_time(self, seconds: float) -> None:
        """Move the clock between two actions, and show every tab what the bot has done."""
        async with self._turn:
            await self._env.advance_time(seconds)
            requests = len(self._env.http_requests)
            if requests > self._requests_shown and self._preview._active:
                for tab in self._preview._pages.values():
                    self._screens[tab.id, tab.revision] = tab.snapshot
                await self._preview.refresh()
                self._requests_shown = requests

    async def _act(self, context_id: str | None, body: Json) -> dict[str, Any]:
        async with self._turn:
            # A tab polls, so it learns of a refresh late. SimCord would refuse it until then.
            if seen := self._screens.get((context_id, body.get("published_revision"))):
                body = _brought_up_to_date(body, seen, self._preview._get_page(context_id).snapshot)
            return await self._perform(context_id, body)


def _brought_up_to_date(action: Json, seen: Json, current: Json) -> Json:
    """The same action on the current screen. A tap on a button that has gone is left stale."""
    updated = {**action, "published_revision": current["publishedRevision"]}
    if action.get("kind") not in ("click", "select"):
        return updated
    # A control's key is its position, which an edit may have given to another.
    message_id = action["target_id"]
    tapped = _labels(seen, message_id).get(action["control_key"])
    keys = [key for key, label in _labels(current, message_id).items() if label == tapped]
    if action["control_key"] in keys:
        return updated
    return updated | {"control_key": keys[0]} if keys else action


def _labels(screen: Json, message_id: str) -> dict[str, str]:
    controls = walk_components(screen["messages"].get(message_id, {}).get("components", []))
    return {
        control["control_key"]: control.get("label") or control.get("placeholder", "")
        for control in controls
        if "control_key" in control
    }

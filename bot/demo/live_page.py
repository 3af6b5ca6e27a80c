"""Keeps the bot's clock running while someone uses SimCord's preview page in a browser.

SimCord expects time to stand still while a person acts, and has no public hook for their actions.
So this module uses its private names, which is safe because its version is pinned exactly.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

import simcord
from cachetools import LRUCache
from simcord.components import walk_components

# How many old screens to remember: enough for every open tab to be a few refreshes behind.
SCREENS_KEPT = 64

Json = Mapping[str, Any]


class LivePage:
    def __init__(self, preview: simcord.Preview) -> None:
        self._preview, self._env = preview, preview.env
        # Keeps actions and clock ticks apart. If they overlap, SimCord fails the action, and that
        # browser tab accepts no more.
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
            # A tab learns of a refresh only when it next polls. SimCord refuses an action that was
            # made on an older screen, so translate it to the current one.
            if seen := self._screens.get((context_id, body.get("published_revision"))):
                body = _translate_to_current_screen(
                    body, seen, self._preview._get_page(context_id).snapshot
                )
            return await self._perform(context_id, body)


def _translate_to_current_screen(action: Json, seen: Json, current: Json) -> Json:
    """Rewrite an action made on the screen `seen`, so that it applies to the `current` screen.

    If the tapped button is gone, the action is returned unchanged, and SimCord refuses it.
    """
    updated = {**action, "published_revision": current["publishedRevision"]}
    if action.get("kind") not in ("click", "select"):
        return updated
    # A control's key is its position, which an edit may have changed. So find it by its label.
    message_id = action["target_id"]
    tapped = _labels_by_control_key(seen, message_id).get(action["control_key"])
    keys = [
        key for key, label in _labels_by_control_key(current, message_id).items() if label == tapped
    ]
    if action["control_key"] in keys:
        return updated
    return updated | {"control_key": keys[0]} if keys else action


def _labels_by_control_key(screen: Json, message_id: str) -> dict[str, str]:
    controls = walk_components(screen["messages"].get(message_id, {}).get("components", []))
    return {
        control["control_key"]: control.get("label") or control.get("placeholder", "")
        for control in controls
        if "control_key" in control
    }

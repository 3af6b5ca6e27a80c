"""Upgrades stored JSON to the current version, one version at a time."""

from collections.abc import Callable
from typing import NamedTuple

from bot.services.core.stored.game import VERSION, Campaign
from bot.services.core.stored.records import LogEntry
from bot.services.core.stored.upgrades import from_version_1, from_version_2
from bot.services.core.stored.upgrades.plain_json import Json, report_errors_at


class Upgrader(NamedTuple):
    """The functions that raise each kind of stored JSON by one version.

    Each returns the upgraded JSON, and may change the JSON that it is given.
    """

    # This upgrades the fields around the game. The game inside has already been upgraded.
    campaign: Callable[[Json], Json]
    # This is also used for undo snapshots, which have the shape of a game.
    game: Callable[[Json], Json]
    log_entry: Callable[[Json], Json]


# The key is the version that the upgrader reads.
CHAIN = {
    1: Upgrader(
        from_version_1.upgrade_campaign,
        from_version_1.upgrade_game,
        from_version_1.upgrade_log_entry,
    ),
    2: Upgrader(
        from_version_2.upgrade_campaign,
        from_version_2.upgrade_game,
        from_version_2.upgrade_log_entry,
    ),
}


def upgrade(model: type, data: Json, version: int) -> Json:
    """Upgrade the JSON of a campaign, game, snapshot or log entry. `model` says which it is.

    Raises `ValueError` if the version is unknown or the JSON is malformed.
    """
    if version not in CHAIN:
        raise ValueError(f"version {version} is not one that this release reads")
    for earlier in range(version, VERSION):
        upgrader = CHAIN[earlier]
        with report_errors_at(""):
            if model is Campaign:
                data = upgrader.campaign(data | {"game": upgrader.game(data["game"])})
            elif model is LogEntry:
                data = upgrader.log_entry(data)
            else:
                data = upgrader.game(data)
    return data

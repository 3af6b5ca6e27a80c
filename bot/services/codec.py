"""Campaigns to and from the JSON that the store keeps."""

import zlib
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from bot.services.model import Campaign, Game
from rules.registry import RULESETS


@cache
def adapter(model: Any, ruleset: str | None = None) -> TypeAdapter[Any]:
    """Pydantic's reader and writer for a model, with that ruleset's bodies in it."""
    return TypeAdapter(model[RULESETS[ruleset].body_type] if ruleset else model)


def to_json(value: Any, ruleset: str | None = None) -> str:
    return adapter(value.__class__, ruleset).dump_json(value).decode()


def read_campaign(ruleset: str, document: str) -> Campaign:
    campaign: Campaign = adapter(Campaign, ruleset).validate_json(document)
    return campaign


def snapshot(game: Game) -> bytes:
    return zlib.compress(adapter(Game, game.ruleset).dump_json(game), level=1)


def read_snapshot(ruleset: str, data: bytes) -> Game:
    game: Game = adapter(Game, ruleset).validate_json(zlib.decompress(data))
    return game

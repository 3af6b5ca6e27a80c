"""What a given person may know of a game. Everything that they are shown is drawn from this.

A player's copy has no hidden NPCs and no secret reminders in it, so nothing that reads the copy can
give one away. Secret dice and targets are kept back by the `Narrator`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, Protocol, TypeVar

from msgspec.structs import astuple, replace

from bot.services.core.stored.game import Campaign, Game, Table, World
from rules.engine.character import Body, Character, Identity
from rules.engine.orders import Order, SetHidden


class HasIdentity(Protocol):
    """A character, or something about one, such as their run in an advance or their events."""

    @property
    def identity(self) -> Identity:
        """The character's name and player, and whether they are hidden."""


T = TypeVar("T", bound=HasIdentity)


class Known(Campaign[Body], Generic[Body], frozen=True):
    """A campaign as someone may know it. Views take only this, and it is never stored."""


def to_players(campaign: Campaign) -> Known:
    game = for_players(campaign.game)
    return replace(to_gm(campaign), game=game, clock_time="quiet", clock_start=None, gm_news=())


def to_gm(campaign: Campaign) -> Known:
    return Known(*astuple(campaign))


def for_players(game: Game) -> Game:
    """The game without its secrets. If it has none, the same object is returned."""
    table, world = _table_without_secrets(game.table), _world_without_secrets(game.world)
    if table is game.table and world is game.world:
        return game
    return Game(table, game.people, world)


def is_secret(*characters: HasIdentity) -> bool:
    """Whether words about these characters are for the GM alone."""
    return any(character.identity.hidden for character in characters)


def visible(characters: Iterable[T]) -> list[T]:
    return [character for character in characters if not character.identity.hidden]


def secret(characters: Iterable[T]) -> list[T]:
    return [character for character in characters if character.identity.hidden]


def sides(characters: Sequence[T]) -> Iterator[list[T]]:
    """The visible characters and then the hidden, as separate lists, skipping an empty one.

    The two must never share a line, a button or a rota, or players would learn of the hidden.
    """
    return filter(None, (visible(characters), secret(characters)))


def _table_without_secrets(table: Table) -> Table:
    """The campaign's settings without its secret reminders and the GM's own presets."""
    reminders = tuple(reminder for reminder in table.reminders if not reminder.secret)
    presets = tuple(dose for dose in table.presets if dose.for_players)
    if (len(reminders), len(presets)) == (len(table.reminders), len(table.presets)):
        return table
    return replace(table, reminders=reminders, presets=presets)


def _world_without_secrets(world: World) -> World:
    advance = world.advance
    runs = advance.runs if advance else ()
    has_npcs = any(one.identity.npc for one in world.characters) or bool(secret(runs))
    if not has_npcs and world.secret_destination is None:
        return world
    characters = tuple(map(_without_secret_group, visible(world.characters)))
    ids = {character.id for character in characters}
    return replace(
        world,
        characters=characters,
        # A run is hidden if its character was hidden then, so a reveal doesn't expose their past.
        advance=advance and replace(advance, runs=tuple(visible(runs))),
        clock_rolls=tuple(roll for roll in world.clock_rolls if roll[0] in ids),
        orders=_public_orders(world.orders, ids),
        later_orders=_public_orders(world.later_orders, ids),
        obeyed=tuple(key for key in world.obeyed if key in ids),
        secret_destination=None,
    )


def _public_orders(orders: Sequence[Order], visible_ids: set[int]) -> tuple[Order, ...]:
    """The waiting orders of visible characters, apart from an order to hide one."""
    theirs = (order for order in orders if order.character_id in visible_ids)
    return tuple(order for order in theirs if order.deed != SetHidden(True))


def _without_secret_group(character: Character) -> Character:
    """Drop an NPC's group, since a name like `Ambushers` hints at others who are still hidden."""
    identity = character.identity
    if identity.npc and identity.group:
        return replace(character, identity=replace(identity, group=""))
    return character

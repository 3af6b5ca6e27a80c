"""Keeps characters' names apart, without a hidden one ever being in a player's way."""

from collections.abc import Iterator, Sequence
from itertools import count, islice

from msgspec.structs import replace

from bot.services.core.events import GmTold
from bot.services.core.stored.limits import MAX_NPCS
from bot.services.core.unit_of_work import UnitOfWork
from rules.errors import Refusal, quoted
from rules.names import MAX_GROUP, MAX_NAME, RESERVED, name_key
from rules.wording import listed


def require_free(work: UnitOfWork, names: Sequence[str], *, hidden_too: bool, but: int = 0) -> None:
    others = (c for c in work.world.characters if c.id != but and (hidden_too or not c.hidden))
    taken = {name_key(character.name) for character in others}
    if clashes := [quoted(name) for name in names if name_key(name) in taken]:
        raise Refusal(
            f"This campaign already has {listed(clashes)}, and nothing was replaced. "
            "Choose another name, or use /character edit."
        )


def make_way(
    work: UnitOfWork, names: Sequence[str], groups: Sequence[str], but: int = 0
) -> UnitOfWork:
    """A hidden NPC or group with one of these names is renamed, and the GM is told."""
    wanted = {name_key(name) for name in names}
    # The GM may mean to put a character into a group of NPCs. A player can't.
    claimed = wanted if work.is_gm else wanted | {name_key(group) for group in groups if group}
    for npc in work.world.characters:
        before = identity = npc.identity
        if npc.hidden and npc.id != but and name_key(npc.name) in wanted:
            name = next(n for n in _free_numbers(work, npc.name) if name_key(n) not in wanted)
            identity = replace(identity, name=name)
            work = work.plus(
                GmTold(f"A character is now called {npc.name}, so your NPC is {name}.")
            )
        if identity.npc and identity.group and name_key(identity.group) in claimed:
            identity = replace(identity, group=f"{identity.group[: MAX_GROUP - 5].strip()} NPCs")
            work = work.plus(GmTold(f"{before.group} is taken, so your group is {identity.group}."))
        if identity is not before:
            work = work.keeping([work.timeline(replace(npc, identity=identity))])
    return work


def numbered(work: UnitOfWork, name: str, copies: int) -> list[str]:
    """`Guard 1` to `Guard 12`, skipping the numbers in use."""
    if not 1 <= copies <= MAX_NPCS:
        raise Refusal(f"copies must be from 1 to {MAX_NPCS}, not {copies}.")
    return list(islice(_free_numbers(work, name), copies))


def group_for(name: str) -> str:
    group = _stem(name)[:MAX_GROUP].strip()
    return "" if name_key(group) in RESERVED else group


def _free_numbers(work: UnitOfWork, name: str) -> Iterator[str]:
    taken = {name_key(character.name) for character in work.world.characters}
    stem = _stem(name)[: MAX_NAME - 5].strip()
    names = (f"{stem} {number}" for number in count(1))
    return (name for name in names if name_key(name) not in taken)


def _stem(name: str) -> str:
    stem, _, last = name.rpartition(" ")
    return stem if stem and last.isdigit() else name

"""Makes sure that no two characters have the same name.

A player is never told that a name is taken by a hidden NPC. The NPC is renamed instead.
"""

from collections.abc import Iterator, Sequence
from itertools import count, islice

from msgspec.structs import replace

from bot.services.core.consequences import GmTold
from bot.services.core.projection import is_secret, visible
from bot.services.core.stored.limits import MAX_NPCS
from bot.services.core.unit_of_work import UnitOfWork
from rules.errors import Refusal, quoted
from rules.names import MAX_GROUP, MAX_NAME, RESERVED, name_key
from rules.wording import listed


def require_free(work: UnitOfWork, names: Sequence[str], *, hidden_too: bool, but: int = 0) -> None:
    """Refuse any of these names that a character has, other than the one whose id is `but`.

    Hidden NPCs count only if `hidden_too` is set.
    """
    everyone = work.world.characters
    others = (one for one in (everyone if hidden_too else visible(everyone)) if one.id != but)
    taken = {name_key(character.name) for character in others}
    if clashes := [quoted(name) for name in names if name_key(name) in taken]:
        raise Refusal(
            f"This campaign already has {listed(clashes)}, and nothing was replaced. "
            "Choose another name, or use /character edit."
        )


def rename_clashing_npcs(
    work: UnitOfWork, names: Sequence[str], groups: Sequence[str]
) -> UnitOfWork:
    """Rename any hidden NPC or NPC group that has one of these names, and tell the GM.

    `names` and `groups` are those that player characters are about to take.
    """
    wanted_names = {name_key(name) for name in names}
    # The GM may put a character into a group of NPCs on purpose. A player could do so only by
    # accident, so then the NPCs' group is renamed.
    wanted_groups = set() if work.is_gm else {name_key(group) for group in groups if group}
    not_for_npc_groups = wanted_names | wanted_groups
    for npc in work.world.characters:
        identity, group = npc.identity, npc.identity.group
        if is_secret(npc) and name_key(npc.name) in wanted_names:
            name = next(n for n in _free_names(work, npc.name) if name_key(n) not in wanted_names)
            identity = replace(identity, name=name)
            work = work.plus(
                GmTold(f"A character is now called {npc.name}, so your NPC is {name}.")
            )
        if identity.npc and group and name_key(group) in not_for_npc_groups:
            identity = replace(identity, group=f"{group[: MAX_GROUP - len(' NPCs')].strip()} NPCs")
            work = work.plus(GmTold(f"{group} is taken, so your group is {identity.group}."))
        if identity != npc.identity:
            work = work.with_renamed(identity)
    return work


def numbered_names(work: UnitOfWork, name: str, copies: int) -> list[str]:
    """Names for copies, such as `Guard 1` to `Guard 12`, skipping the numbers in use."""
    if not 1 <= copies <= MAX_NPCS:
        raise Refusal(f"copies must be from 1 to {MAX_NPCS}, not {copies}.")
    return list(islice(_free_names(work, name), copies))


def group_for_copies(name: str) -> str:
    """The group for copies of that name, or "" if that would be a reserved word."""
    group = _without_number(name)[:MAX_GROUP].strip()
    return "" if name_key(group) in RESERVED else group


def _free_names(work: UnitOfWork, name: str) -> Iterator[str]:
    """An endless series such as `Guard 1`, `Guard 2`, without the names that are in use."""
    taken = {name_key(character.name) for character in work.world.characters}
    stem = _without_number(name)[: MAX_NAME - 5].strip()
    names = (f"{stem} {number}" for number in count(1))
    return (name for name in names if name_key(name) not in taken)


def _without_number(name: str) -> str:
    stem, _, last = name.rpartition(" ")
    return stem if stem and last.isdigit() else name

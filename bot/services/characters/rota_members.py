"""Finds who shares a watch rota, and which of them stand their shifts together as a team."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.services.core.projection import is_secret
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Character


def members_of_rotas(work: UnitOfWork, characters: Iterable[Character]) -> list[list[Character]]:
    """For each rota that any of these characters is on, a list of its members who are in play."""
    wanted = {(one.rota_id, is_secret(one)) for one in characters if one.rota_id is not None}
    rotas: dict[object, list[Character]] = defaultdict(list)
    for character in work.world.playing:
        # A revealed NPC stays on the rota of the hidden ones. The two count as separate rotas here,
        # so that a player's command can never reach a hidden NPC.
        if (key := (character.rota_id, is_secret(character))) in wanted:
            rotas[key].append(character)
    return list(rotas.values())


def teams_among(members: Sequence[Character], now: int) -> list[list[Character]]:
    """Group the members who have the same shifts. Teams come in the order of their shifts."""
    teams: dict[tuple[tuple[int, int], ...], list[Character]] = defaultdict(list)
    for member in members:
        teams[shifts_of(member, now)].append(member)
    return [teams[shifts] for shifts in sorted(teams, key=lambda shifts: (not shifts, shifts))]


def shifts_of(member: Character, now: int) -> tuple[tuple[int, int], ...]:
    """The member's shifts in each round of a repeating rota, or else those left tonight."""
    if member.rota:
        return member.rota.shifts
    watch = member.tonights_watch
    return tuple(watch.shifts_from(now)) if watch else ()


def unused_rota_id(work: UnitOfWork) -> int:
    return 1 + max((one.rota_id or 0 for one in work.world.characters), default=0)

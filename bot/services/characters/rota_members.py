"""Who shares a rota, and in which teams."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from bot.services.core.projection import is_secret
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Character


def on_rotas_of(work: UnitOfWork, characters: Iterable[Character]) -> list[list[Character]]:
    """Everyone in play on each rota that any of these characters is on."""
    wanted = {(one.rota_id, is_secret(one)) for one in characters if one.rota_id is not None}
    rotas: dict[object, list[Character]] = defaultdict(list)
    for character in work.world.playing:
        # A revealed NPC keeps their place among hidden ones, whom players must never reach.
        if (key := (character.rota_id, is_secret(character))) in wanted:
            rotas[key].append(character)
    return list(rotas.values())


def teams_among(members: Sequence[Character], now: int) -> list[list[Character]]:
    """Those with the same shifts form a team. Teams come in the order of their next shift."""
    teams: dict[tuple[tuple[int, int], ...], list[Character]] = defaultdict(list)
    for member in members:
        teams[shifts_of(member, now)].append(member)
    return [teams[shifts] for shifts in sorted(teams, key=lambda shifts: (not shifts, shifts))]


def shifts_of(member: Character, now: int) -> tuple[tuple[int, int], ...]:
    """Those of each round if the rota repeats, and otherwise those that are still to come."""
    if member.rota:
        return member.rota.shifts
    watch = member.tonights_watch
    return tuple(watch.shifts_from(now)) if watch else ()


def unused_rota_id(work: UnitOfWork) -> int:
    return 1 + max((one.rota_id or 0 for one in work.world.characters), default=0)

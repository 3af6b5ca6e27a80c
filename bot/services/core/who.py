"""Finds the characters that a command's `who` option means: names, groups, `party` or `npcs`."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from bot.services.core.errors import WhichCharacter
from bot.services.core.projection import for_players
from bot.services.core.stored.limits import MAX_WHO_TEXT
from bot.services.core.unit_of_work import UnitOfWork
from rules.engine.character import Character
from rules.engine.text.read_names import NameMatch, read_name_list
from rules.errors import Refusal, quoted
from rules.names import RESERVED, name_key
from rules.wording import listed


def known(work: UnitOfWork) -> list[Character]:
    """The characters that the caller may know of.

    Every lookup starts here, so that to a player a hidden NPC is exactly like nobody.
    """
    return list((work.game if work.is_gm else for_players(work.game)).world.characters)


def owned(work: UnitOfWork) -> list[Character]:
    return [c for c in known(work) if c.owner == work.caller.user_id]


def is_active(work: UnitOfWork, character: Character) -> bool:
    """Neither on the bench nor out of play."""
    return not (character.benched or work.rules.simulation.is_out(character.body))


def party(work: UnitOfWork) -> list[Character]:
    return [c for c in known(work) if not c.identity.npc and is_active(work, c)]


def named(work: UnitOfWork, who: str, *, benched_too: bool = False) -> list[Character]:
    """The characters that `who` means, once each, in the order named. Refuses if there are none."""
    found = {c.id: c for match in _read_names(work, who, benched_too) for c in match.characters}
    if not found:
        hint = "" if known(work) else " Add someone with /character add."
        raise Refusal(f"There is nobody in {quoted(who)}.{hint}")
    return list(found.values())


def reached_by_group(work: UnitOfWork, who: str | None) -> set[int]:
    """The ids of those whom `who` includes through a group, and not by their own name."""
    matches = _read_names(work, who, benched_too=False) if who else []
    ids = [
        {c.id for m in matches if bool(m.group) == group for c in m.characters}
        for group in (True, False)
    ]
    return ids[0] - ids[1]


def teams(work: UnitOfWork, who: str) -> list[list[Character]]:
    """Split `who` into the teams that stand each shift of a watch.

    `Mira + John` is one team. So is each named group, unless it is all that was typed.
    """
    matches, found, seen = (
        _read_names(work, who, benched_too=False),
        list[list[Character]](),
        set[int](),
    )
    for match, following in pairwise([*matches, NameMatch(())]):
        is_team = len(matches) > 1 and match.group and match.group not in RESERVED
        if match.paired and found:
            found[-1] += [character for character in match.characters if character not in found[-1]]
        elif is_team or following.paired or not match.group:
            found.append(list(match.characters))
        else:
            found += [[character] for character in match.characters if character.id not in seen]
        seen.update(character.id for character in match.characters)
    return [team for team in found if team]


def controlled(
    work: UnitOfWork,
    who: str | None,
    *,
    benched_too: bool = False,
    prefer: Sequence[int] = (),
) -> list[Character]:
    """The characters that `who` means. Refuses unless the caller may act for all of them.

    Without `who`, it is the caller's own character. If they have several, those in `prefer` win.
    """
    work.require_confirmed()
    characters = (
        named(work, who, benched_too=benched_too)
        if who
        else _meant_without_names(work, prefer, benched_too)
    )
    others = [c.name for c in characters if c.owner != work.caller.user_id]
    if others and not work.is_gm:
        raise Refusal(
            f"Only their player or the GM can act for {listed(others)}."
            + (" Leave who out to act for your own character." if who else "")
        )
    benched = [character.name for character in characters if character.benched]
    if benched and not benched_too:
        raise Refusal(f"On the bench: {listed(benched)}. Use /character edit with bench: False.")
    return characters


def require_in_play(work: UnitOfWork, characters: Sequence[Character]) -> None:
    if out := [c.name for c in characters if work.rules.simulation.is_out(c.body)]:
        raise Refusal(f"Out of play: {listed(out)}. The GM can bring them back with /adjust.")


def suggestions(work: UnitOfWork, typed: str) -> list[str]:
    """Autocomplete for `who`: the text so far, with each way to finish its last name."""
    characters = known(work)
    characters.sort(key=lambda character: character.owner != work.caller.user_id)
    sets = ["party", *(["npcs"] if any(c.identity.npc for c in characters) else [])]
    groups = filter(None, (character.identity.group for character in characters))
    words = dict.fromkeys([*sets, *groups, *(character.name for character in characters)])
    done, _, last = typed.rpartition(",")
    chosen, wanted = {name_key(part) for part in done.split(",")}, name_key(last)
    prefix = f"{done.strip()}, " if done.strip() else ""
    return [
        prefix + word for word in words if wanted in name_key(word) and name_key(word) not in chosen
    ]


def _meant_without_names(
    work: UnitOfWork, prefer: Sequence[int], benched_too: bool
) -> list[Character]:
    if work.caller.picked:
        if picked := [c for c in known(work) if c.id in work.caller.picked]:
            return picked
        raise Refusal("That character is no longer here.")
    mine = owned(work)
    if not benched_too:
        mine = [character for character in mine if not character.benched] or mine
    mine = [character for character in mine if character.id in prefer] or mine
    if len(mine) == 1:
        return mine
    if choices := mine or (party(work) if work.is_gm else []):
        raise WhichCharacter([choice for choice in choices if choice.id in prefer] or choices)
    raise Refusal("You have no character in this campaign. Add one with /character add.")


def _read_names(work: UnitOfWork, who: str, benched_too: bool) -> list[NameMatch]:
    if len(who) > MAX_WHO_TEXT:
        raise Refusal(f"who can be {MAX_WHO_TEXT:,} characters at most. Try a group, or party.")
    characters, groups = known(work), defaultdict[str, list[Character]](list, party=[], npcs=[])
    for character in characters:
        if benched_too or is_active(work, character):
            groups["npcs" if character.identity.npc else "party"].append(character)
            if group := character.identity.group:
                groups[name_key(group)].append(character)
    return read_name_list(who, characters, groups)

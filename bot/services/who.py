"""Reads `who`: names, groups, `party`, `npcs`, and lists of them."""

from collections import defaultdict
from collections.abc import Sequence

from bot.services.errors import WhichCharacter
from bot.services.limits import MAX_WHO_TEXT
from bot.services.turn import Turn
from rules.character import Character
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.wording import listed


def known(turn: Turn) -> list[Character]:
    """Those the caller may know of. Every lookup starts here, so none betrays a hidden NPC."""
    return [character for character in turn.game.characters if turn.is_gm or not character.hidden]


def owned(turn: Turn) -> list[Character]:
    return [c for c in known(turn) if c.identity.owner == turn.caller.user_id]


def party(turn: Turn) -> list[Character]:
    return [c for c in known(turn) if not c.identity.npc and c.benched_at is None]


def named(turn: Turn, who: str, *, benched_too: bool = False) -> list[Character]:
    """Everyone meant, once each, in the order named."""
    if len(who) > MAX_WHO_TEXT:
        raise Refusal(f"who can be {MAX_WHO_TEXT:,} characters at most. Try a group, or party.")
    index = _index(turn, benched_too)
    parts = [part for part in who.split(",") if part.strip()] or [who]
    longest = 1 + max(key.count(",") for key in index)
    found: dict[int, Character] = {}
    while parts:
        # A name may hold commas of its own, so the longest match wins.
        for length in range(min(longest, len(parts)), 0, -1):
            if (matches := index.get(name_key(",".join(parts[:length])))) is not None:
                break
        else:
            names = listed([character.name for character in known(turn)], "or")
            hint = f"Try {names}." if names else "Add one with /character add."
            raise Refusal(f"No character or group is called {quoted(parts[0])}. {hint}")
        found |= {character.id: character for character in matches}
        del parts[:length]
    if not found:
        raise Refusal(f"There is nobody in {quoted(who)}. Add someone with /character add.")
    return list(found.values())


def controlled(
    turn: Turn,
    who: str | None,
    *,
    benched_too: bool = False,
    prefer: Sequence[int] = (),
) -> list[Character]:
    """Those meant, if the caller may act for them all. Without `who`, the caller's character."""
    turn.require_confirmed()
    characters = (
        named(turn, who, benched_too=benched_too) if who else _default(turn, prefer, benched_too)
    )
    others = [c.name for c in characters if c.identity.owner != turn.caller.user_id]
    if others and not turn.is_gm:
        raise Refusal(
            f"Only their player or the GM can act for {listed(others)}. "
            "Leave who out to act for your own character."
        )
    benched = [character.name for character in characters if character.benched_at is not None]
    if benched and not benched_too:
        raise Refusal(f"On the bench: {listed(benched)}. Use /character edit with bench: False.")
    return characters


def suggestions(turn: Turn, typed: str) -> list[str]:
    """Ways to finish the last entry of a list."""
    characters = known(turn)
    characters.sort(key=lambda character: character.identity.owner != turn.caller.user_id)
    sets = ["party", *(["npcs"] if any(c.identity.npc for c in characters) else [])]
    groups = filter(None, (_group(turn, character) for character in characters))
    words = dict.fromkeys([*sets, *groups, *(character.name for character in characters)])
    done, _, last = typed.rpartition(",")
    chosen, wanted = {name_key(part) for part in done.split(",")}, name_key(last)
    prefix = f"{done.strip()}, " if done.strip() else ""
    return [
        prefix + word for word in words if wanted in name_key(word) and name_key(word) not in chosen
    ]


def _default(turn: Turn, prefer: Sequence[int], benched_too: bool) -> list[Character]:
    if turn.caller.picked:
        if picked := [c for c in known(turn) if c.id in turn.caller.picked]:
            return picked
        raise Refusal("That character is no longer here. /status shows who is.")
    mine = owned(turn)
    if not benched_too:
        mine = [character for character in mine if character.benched_at is None] or mine
    mine = [character for character in mine if character.id in prefer] or mine
    if len(mine) == 1:
        return mine
    if choices := mine or (party(turn) if turn.is_gm else []):
        raise WhichCharacter(choices)
    raise Refusal("You have no character in this campaign. Add one with /character add.")


def _index(turn: Turn, benched_too: bool) -> dict[str, list[Character]]:
    characters = known(turn)
    index: dict[str, list[Character]] = defaultdict(list, party=[], npcs=[])
    for character in characters:
        if benched_too or character.benched_at is None:
            index["npcs" if character.identity.npc else "party"].append(character)
            if group := _group(turn, character):
                index[name_key(group)].append(character)
    return {**index, **{name_key(character.name): [character] for character in characters}}


def _group(turn: Turn, character: Character) -> str:
    """An NPC's group is the GM's secret even once they are revealed: it may name the others."""
    return "" if character.identity.npc and not turn.is_gm else character.identity.group

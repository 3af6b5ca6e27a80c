"""Characters join: typed in one by one, in copies, or from a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from bot.services.limits import MAX_NPCS, MAX_PLAYER_CHARACTERS
from bot.services.report import Line, Report, about
from bot.services.rosters import Recruit, read_roster
from bot.services.turn import Turn
from rules.character import MAX_GROUP, MAX_NAME, Activity, Character, Identity
from rules.errors import Refusal, quoted
from rules.grammar import parse_duration
from rules.names import RESERVED, clean_group, clean_name, name_key
from rules.standing import standing
from rules.stats import Values, require_all, write_stats
from rules.timeline import Timeline
from rules.wording import dotted, listed


class Application(NamedTuple):
    """`/character add` as typed, but for the stats."""

    name: str
    player: int | None = None
    npc: bool = False
    group: str | None = None
    awake: str | None = None
    copies: int | None = None


def review(turn: Turn, application: Application) -> Recruit:
    """Check all but the stats, so that nobody fills in a form in vain."""
    name, player, npc, group, awake, copies = application
    turn.require_confirmed()
    if npc:
        turn.require_gm("add an NPC")
    if player not in (None, turn.caller.user_id):
        turn.require_gm("add a character for another player")
    if npc and player:
        raise Refusal("An NPC has no player. Leave out either npc or player.")
    if copies is not None and not npc:
        raise Refusal("Only NPCs come in copies. Add npc: True.")
    turn.require_arrived()
    name = clean_name(name)
    if copies is None:
        require_free(turn, [name], hidden_too=npc)
    minutes = parse_duration(awake, allow_zero=True) if awake else 0
    return Recruit(name, {}, minutes, npc, clean_group(group) if group else "")


def add(turn: Turn, application: Application, stats: Values) -> Report:
    recruit = replace(review(turn, application), stats=stats)
    require_all(turn.rules.stats, stats)
    recruits = [recruit]
    if application.copies is not None:
        group = recruit.group or group_for(recruit.name)
        names = numbered(turn, recruit.name, application.copies)
        recruits = [replace(recruit, name=name, group=group) for name in names]
    return _enlist(turn, "/character add", recruits, application.player or turn.caller.user_id)


def import_roster(turn: Turn, data: bytes) -> Report:
    turn.require_confirmed()
    turn.require_arrived()
    recruits = read_roster(turn.rules, data).recruits
    if npcs := [recruit.name for recruit in recruits if recruit.npc]:
        turn.require_gm(f"import NPCs, and this file marks {listed(npcs, most=3)} so")
    require_free(turn, [recruit.name for recruit in recruits if not recruit.npc], hidden_too=False)
    require_free(turn, npcs, hidden_too=True)
    return _enlist(turn, "/character import", recruits, turn.caller.user_id)


def require_free(turn: Turn, names: Sequence[str], *, hidden_too: bool, but: int = 0) -> None:
    others = (c for c in turn.game.characters if c.id != but and (hidden_too or not c.hidden))
    taken = {name_key(character.name) for character in others}
    if clashes := [quoted(name) for name in names if name_key(name) in taken]:
        raise Refusal(
            f"This campaign already has {listed(clashes)}, and nothing was replaced. "
            "Choose another name, or use /character edit."
        )


def make_way(turn: Turn, names: Sequence[str], groups: Sequence[str], but: int = 0) -> None:
    """A hidden name never blocks a player's: the NPC or group is renamed, and the GM is told."""
    wanted = {name_key(name) for name in names}
    # The GM may mean to put a character into a group of NPCs. A player can't.
    claimed = wanted if turn.is_gm else wanted | {name_key(group) for group in groups if group}
    for npc in turn.game.characters:
        before = identity = npc.identity
        if npc.hidden and npc.id != but and name_key(npc.name) in wanted:
            name = next(n for n in _free_numbers(turn, npc.name) if name_key(n) not in wanted)
            identity = replace(identity, name=name)
            turn.notices.append(f"A character is now called {npc.name}, so your NPC is {name}.")
        if identity.npc and identity.group and name_key(identity.group) in claimed:
            identity = replace(identity, group=f"{identity.group[: MAX_GROUP - 5].strip()} NPCs")
            turn.notices.append(f"{before.group} is now taken, so your group is {identity.group}.")
        if identity is not before:
            turn.keep([turn.timeline(replace(npc, identity=identity))])
    turn.notices = list(dict.fromkeys(turn.notices))


def numbered(turn: Turn, name: str, copies: int) -> list[str]:
    """`Guard 1` to `Guard 12`, skipping the numbers in use."""
    if not 1 <= copies <= MAX_NPCS:
        raise Refusal(f"copies must be from 1 to {MAX_NPCS}, not {copies}.")
    return list(islice(_free_numbers(turn, name), copies))


def group_for(name: str) -> str:
    group = _stem(name)[:MAX_GROUP].strip()
    return "" if name_key(group) in RESERVED else group


def require_room(turn: Turn) -> None:
    npcs = sum(character.identity.npc for character in turn.game.characters)
    if len(turn.game.characters) - npcs > MAX_PLAYER_CHARACTERS:
        limit = f"{MAX_PLAYER_CHARACTERS} player characters"
    elif npcs > MAX_NPCS:
        limit = f"{MAX_NPCS} NPCs"
    else:
        return
    raise Refusal(f"A campaign holds {limit}. Make room with /character remove.")


def introduce(timeline: Timeline, *, veil: bool) -> Line:
    character, rules = timeline.character, timeline.rules
    identity = character.identity
    role = "hidden NPC" if identity.hidden else "NPC" if identity.npc else ""
    state = "benched" if character.benched_at is not None else standing(timeline).shown(veil=veil)
    text = dotted(
        write_stats(rules.stats, rules.stats_of(character.body)),
        role,
        identity.group if identity.hidden or not identity.npc else "",
        state,
    )
    return about(character, text)._replace(users=(identity.owner,) if identity.owner else ())


def _enlist(turn: Turn, command: str, recruits: Sequence[Recruit], owner: int | None) -> Report:
    players = [recruit for recruit in recruits if not recruit.npc]
    make_way(turn, [player.name for player in players], [player.group for player in players])
    timelines = []
    for recruit in recruits:
        npc = recruit.npc
        identity = Identity(
            turn.new_character_id(), recruit.name, None if npc else owner, npc, npc, recruit.group
        )
        body = turn.rules.create(recruit.stats, recruit.awake)
        if recruit.changes:
            body = turn.rules.adjust(body, recruit.changes).body
        timeline = turn.timeline(Character(identity, body, Activity(since=turn.game.clock)))
        timeline.tell(f"joins with {write_stats(turn.rules.stats, recruit.stats)}")
        timelines.append(timeline)
    turn.keep(timelines)
    require_room(turn)
    turn.record_for(command, [timeline.character for timeline in timelines])
    return Report("", [introduce(timeline, veil=turn.veil) for timeline in timelines])


def _free_numbers(turn: Turn, name: str) -> Iterator[str]:
    taken = {name_key(character.name) for character in turn.game.characters}
    stem = _stem(name)[: MAX_NAME - 5].strip()
    names = (f"{stem} {number}" for number in count(1))
    return (name for name in names if name_key(name) not in taken)


def _stem(name: str) -> str:
    stem, _, last = name.rpartition(" ")
    return stem if stem and last.isdigit() else name

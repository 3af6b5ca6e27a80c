"""Options for every slash command. A command must be here, or in `LEFT_OUT` with a reason."""

from typing import NamedTuple

from rules.registry import HOUSE, RULESETS
from tests.play.promises.games.moves import DEPUTY, GM, PLAYERS, File, LastExport, Role, User
from tests.play.promises.games.rulesets import SAMPLES

# Command name → why no random game plays it.
LEFT_OUT = {}

NAMES = ("Mira", "John", "Vex", "Kell", "Pip")
# An NPC whom the GM reveals and hides again.
SCOUT = "Scout"
# Only a game with secrets has these NPCs. A player may happen to choose the second name too.
LURKER, SHADE = "Lurker", "Shade"
SECRET_GROUP, SECRET_EFFECT, SECRET_NOTE = "Cultists", "Obscura", "Ambush"
SECRET_WORDS = (LURKER, SECRET_GROUP, SECRET_EFFECT, SECRET_NOTE)

LENGTHS = ("20m", "2h", "4h", "9h", "14h")
ADVANCES = ("1m", "45m", "3h", "8h", "dawn", "next", "20h", "26h", "30h", "2d", "3d", "1d4 hours")


class Sample(NamedTuple):
    options: object
    # How often the GM types it, and how often a player does.
    by_gm: float
    by_player: float


COMMANDS = {}


def sample(name, by_gm=0.0, by_player=0.0):
    def register(options):
        COMMANDS[name] = Sample(options, by_gm, by_player)
        return options

    return register


class Typist:
    """Someone who is about to type a command, with what they know of the game."""

    def __init__(self, random, game, user, ruleset):
        self.random, self.pick, self.game, self.user = random, random.choice, game, user
        self.ruleset, self.samples = ruleset, SAMPLES[ruleset]
        self.is_gm = user == game.gm
        everyone = game.stored.world.characters if game.stored.campaign else ()
        self.visible = [one for one in everyone if not one.hidden]
        self.hidden = [one for one in everyone if one.hidden]

    def maybe(self, chance, **options):
        return options if self.random.random() < chance else {}

    def name(self, suits=lambda character: True):
        """Mostly of someone whom they may act for, and whom the command suits."""
        user_id = self.game.users[self.user].id
        theirs = [one for one in self.visible if self.is_gm or one.owner == user_id]
        suited = [one for one in theirs if suits(one) and not one.benched]
        likely = self.visible if self.random.random() < 0.07 else suited or theirs or self.visible
        return self.pick(likely).name if likely else NAMES[0]

    def names(self, suits=lambda character: True):
        one = self.name(suits)
        several = ["party", "party", f"{one}, {self.name()}", "npcs"] if self.is_gm else []
        return self.pick([one] * 4 + several)

    def who(self, suits=lambda character: True):
        return self.maybe(0.92 if self.is_gm else 0.3, who=self.names(suits))

    def free_name(self):
        taken = {one.name for one in self.visible}
        names = NAMES if self.is_gm else (*NAMES, SHADE)
        return self.pick([name for name in names if name not in taken] or NAMES)

    def stats(self):
        return self.pick(self.samples.stats)

    def dice(self, test=None):
        """Faces that fit the test, or the first that is awaited. Now and then, a typo."""
        advance = self.game.stored.campaign and self.game.stored.world.open_advance
        test = test or (advance and advance.waiting[0].waiting_for)
        if not test or self.random.random() < 0.08:
            return self.pick(["3", "3 4", "4000"])
        sides = test.sides_to_roll * self.pick([1, 1, 2, 4])
        return " ".join(str(self.pick([1, top, self.random.randint(1, top)])) for top in sides)


def is_awake(character):
    return not character.activity.asleep


@sample("advance", by_gm=14, by_player=0.1)
def _advance(t):
    return {"time": t.pick(ADVANCES)} | t.maybe(0.25, mode=t.pick(["auto", "auto", "downtime"]))


@sample("roll", by_gm=0.2, by_player=0.3)
def _roll(t):
    return t.who() | t.maybe(0.4, dice=t.dice()) | t.maybe(0.3, fate=True)


@sample("test", by_gm=2.5)
def _test(t):
    repeats = {"every": t.pick(["1h", "3h"])} | t.maybe(0.6, times=3) | t.maybe(0.4, step=-1)
    kind = t.pick([{}, {}, repeats, repeats, {"every": "off"}])
    difficulty = t.pick([{}, {}, {"modifier": -t.samples.modifier}, t.maybe(0.3, dc=11)])
    return {"who": t.names(is_awake)} | kind | difficulty | t.maybe(0.4, name="March")


@sample("clock", by_gm=2, by_player=0.1)
def _clock(t):
    rate = {"rate": t.pick(["60", "600", "1440"])}
    actions = [{"action": action} for action in ("pause", "resume", "resume", "stop")]
    has_a_clock = t.game.stored.world.running
    return t.pick([rate, rate, *(actions if has_a_clock else [rate]), t.maybe(0.6, date="03:00")])


@sample("remind", by_gm=1.5, by_player=0.7)
def _remind(t):
    new = {"time": t.pick(LENGTHS), "note": "Bells"} | t.maybe(0.25, every="1d")
    new |= t.maybe(0.3 if t.is_gm else 0.05, stop=True)
    return t.pick([new, new, new, {}, {"cancel": "Bells"}])


@sample("sleep", by_gm=2, by_player=3)
def _sleep(t):
    return t.who() | t.maybe(0.5, duration=t.pick([*LENGTHS, "until dawn"]))


@sample("wake", by_gm=1.5, by_player=1)
def _wake(t):
    return t.who(lambda one: one.activity.asleep) | t.maybe(0.4, until=t.pick(["02:00", "3h"]))


@sample("rest", by_gm=0.7, by_player=1)
def _rest(t):
    return t.who() | t.maybe(0.6, duration=t.pick(LENGTHS))


@sample("watch", by_gm=2.5, by_player=0.1)
def _watch(t):
    names = [one.name for one in t.visible if not one.benched] or list(NAMES)
    names = t.random.sample(names, min(3, len(names)))
    who = t.pick(["party", "party", ", ".join(names[:2]), ", ".join(names).replace(",", " +", 1)])
    nightly, all_day = {"duration": "10h", "every": "1d"}, {"shift": "8h", "duration": "3d"}
    kinds = [{}, {}, {"duration": t.pick(LENGTHS)}, nightly, all_day, {"every": "off"}]
    return {"who": who} | t.pick(kinds)


@sample("routine", by_gm=1.2, by_player=1.2)
def _routine(t):
    nightly = {"pattern": "nightly"} | t.maybe(0.4, at="23:30") | t.maybe(0.3, asleep="5h")
    cycle = {"pattern": "cycle", "awake": t.pick(["9h", "30h"]), "asleep": t.pick(["2h", "8h"])}
    return t.who() | t.pick([nightly, nightly, cycle, {"pattern": "catnap"}, {"pattern": "none"}])


@sample("adjust", by_gm=2.5, by_player=1)
def _adjust(t):
    harm = t.pick(t.samples.harm)
    healing = {key: -amount for key, amount in harm.items()}
    hours = {"awake": t.pick(["6h", "15h", "-3h"])}
    change = t.pick([harm, healing, hours]) if t.is_gm else harm
    return t.who() | change | t.maybe(0.2, note="A hard road")


@sample("effect", by_gm=3, by_player=0.8)
def _effect(t):
    if not t.is_gm:
        return {"name": "Recaf"} | t.who()
    name = {"name": t.pick(["Recaf", "Stimm"])}
    dose = name | {"duration": t.pick([*LENGTHS, "until ended"])}
    dose |= t.maybe(0.85, modifier=t.samples.modifier) | t.maybe(0.4, crash=t.pick([1, 3]))
    dose |= t.maybe(0.2, suspend=True) | t.maybe(0.2, sustain=True)
    ending = name | {"action": "end"} | t.who(lambda one: one.effects)
    saved = dose | {"save": True} | t.maybe(0.7, players=True)
    forgetting = name | {"action": "forget"}
    return t.pick([*[dose | t.who()] * 6, name | t.who(), ending, ending, saved, forgetting])


@sample("character add", by_gm=0.6, by_player=0.7)
def _add(t):
    details = t.maybe(0.7, stats=t.stats()) | t.maybe(0.5, awake=t.pick(["10h", "23h"]))
    details |= t.maybe(0.2, group="Crew") | t.maybe(0.6 * t.is_gm, player=User(t.pick(PLAYERS)))
    return {"name": t.free_name()} | details


@sample("character edit", by_gm=3, by_player=1)
def _edit(t):
    if benched := [one.name for one in t.visible if one.benched and t.random.random() < 0.6]:
        return {"who": benched[0], "bench": False}
    changes = [
        {},
        {"stats": t.stats()},
        {"name": t.free_name()},
        {"group": "Crew"},
        {"bench": True},
    ]
    if t.is_gm:
        changes += [{"player": User(t.pick(PLAYERS))}]
        # The scout is known by being the one NPC who is in a game without secrets too.
        for npc in (*t.visible, *t.hidden):
            if npc.identity.npc and not is_only_a_secret(npc):
                changes += [{"who": npc.name, "hidden": not npc.hidden}] * 3
                changes += [t.maybe(0.3, who=npc.name, copies=1)]
    return {"who": t.name()} | t.pick(changes)


def is_only_a_secret(character):
    return character.hidden and character.name.startswith((LURKER, SHADE))


@sample("character remove", by_gm=0.4, by_player=0.15)
def _remove(t):
    return {"who": t.name()}


@sample("character import", by_gm=0.7, by_player=0.2)
def _import_roster(t):
    heading, *rows = t.samples.roster
    player = t.pick([f"@{t.pick(PLAYERS)}", "Somebody"]) if t.is_gm else ""
    lines = [f"Name,Played by,{heading}", f"{t.pick(NAMES)},{player},{t.pick(rows)}"]
    lines += [f"{t.name()},,{t.pick(rows)}"] if t.random.random() < 0.4 else []
    return t.maybe(0.9, file=File("party.csv", "\n".join(lines)))


@sample("undo", by_gm=5, by_player=0.5)
def _undo(t):
    return {}


@sample("me", by_gm=0.1, by_player=1)
def _me(t):
    quiet = {"quiet": "23:00-07:00", "timezone": "Europe/Oslo"}
    rolling = {"roll_for_me": t.pick([True, False])}
    # A sole GM who did this would leave nobody to play on.
    forget = t.maybe(0.5 * (t.user in PLAYERS), forget=True)
    return t.pick([{}, rolling, rolling, rolling, {"dm": True}, quiet, forget])


@sample("campaign settings", by_gm=2, by_player=0.1)
def _settings(t):
    switches = [{name: t.pick([True, False])} for name in ("secret_rolls", "board", "entered_dice")]
    options = [{"option": option, "value": value} for option, value in t.samples.options]
    timing = [{"pace": t.pick(["live", "post"])}, {"deadline": "10m"}, {"nudge": "1m"}]
    return t.pick([{}, {"name": "Long Dark"}, *switches, *options, *timing])


@sample("campaign rules", by_gm=0.6)
def _rule_file(t):
    blueprint = RULESETS[t.ruleset]
    text = blueprint.rule_file() if blueprint.rule_file else "title = 'Another game'"
    old, new = t.pick(t.samples.file_edits or [("", "")])
    return {"file": File("rule.toml", f"# {old} → {new}\n{text.replace(old, new)}")}


@sample("campaign calendar", by_gm=0.7)
def _calendar(t):
    dates = {"kind": "gregorian", "date": "3 March 1921"}
    day_length = {"day_length": t.pick(["20h", "24h", "31h"])}
    return t.pick([{}, dates, {"kind": "days"}, {"dawn": "05:00"}, day_length, day_length])


@sample("campaign gm", by_gm=0.9, by_player=0.05)
def _gm(t):
    other = User(GM if t.user == DEPUTY else DEPUTY)
    handover = {"user": other, "only": True}
    return t.pick([{}, {"user": other}, handover, handover, {"role": Role(), "only": True}])


@sample("campaign move", by_gm=0.25)
def _move(t):
    return {"name": t.game.stored.game.table.name}


@sample("campaign create", by_gm=0.05)
def _create(t):
    start = t.maybe(0.5, start="20:00") | t.maybe(0.3, pace="post")
    file = {"rules": File("rule.toml", RULESETS[HOUSE].rule_file())} if t.ruleset == HOUSE else {}
    return {"name": "Vigil", "ruleset": t.ruleset} | file | start


@sample("campaign delete", by_gm=0.12)
def _delete(t):
    return {}


@sample("export", by_gm=0.4, by_player=0.05)
def _export(t):
    return {}


@sample("import", by_gm=0.5)
def _import(t):
    return {"file": LastExport()}


@sample("status", by_gm=0.7, by_player=1.5)
def _status(t):
    return t.maybe(0.6, who=t.pick([t.names(), t.names(), "npcs", SHADE, SCOUT]))


@sample("forecast", by_gm=0.05, by_player=0.1)
def _forecast(t):
    return t.who() | t.maybe(0.7, time=t.pick(["9h", "next"]))


@sample("log", by_gm=0.2, by_player=0.7)
def _log(t):
    return t.maybe(0.4, who=t.pick([t.names(), SCOUT]))


@sample("lookup", by_player=0.1)
def _lookup(t):
    return {"stats": t.stats(), "awake": "30h"}


@sample("rules", by_player=0.2)
def _rules(t):
    return {}


@sample("help", by_player=0.1)
def _help(t):
    return {}

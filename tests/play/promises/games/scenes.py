"""Short runs of moves that belong together, and that chance alone would seldom put in a row.

Each is a generator. The game has made one move by the time that the next is asked for.
"""

from tests.play.promises.games import samples
from tests.play.promises.games.moves import GM, PLAYERS, Command, File, LastExport, User, Wait
from tests.play.promises.games.samples import LENGTHS, LURKER, NAMES, SCOUT, SHADE


def setting_up(chooser):
    t, random = chooser.typist(GM), chooser.random
    yield chooser.sampled(GM, "campaign create")
    for name, player, stats in zip(NAMES, PLAYERS, t.samples.stats, strict=False):
        if name != NAMES[2] or random.random() < 0.5:
            awake = t.maybe(0.7, awake=t.pick(["12h", "17h", "22h"]))
            yield Command(player, "character add", {"name": name, "stats": stats} | awake)
    if random.random() < 0.6:
        yield Command(GM, "character add", {"name": SCOUT, "stats": t.stats(), "npc": True})
    yield from secret_npc(chooser)
    if settings := t.maybe(0.3, secret_rolls=True) | t.maybe(0.4, board=True):
        yield Command(GM, "campaign settings", settings)
    if random.random() < 0.6:
        dose = {"name": "Recaf", "duration": "4h", "modifier": t.samples.modifier, "crash": 1}
        yield Command(GM, "effect", dose | {"save": True, "players": True})
    if random.random() < 0.3:
        yield Command(GM, "clock", {"rate": t.pick(["60", "600"])})


def secret_npc(chooser):
    t = chooser.typist(chooser.game.gm)
    name = t.pick([LURKER, LURKER, SHADE])
    npc = {"name": name, "stats": t.stats(), "npc": True, "awake": t.pick(["1h", "15h", "22h"])}
    npc |= t.maybe(0.4, group=samples.SECRET_GROUP) | t.maybe(0.2, copies=2)
    if name not in [one.name for one in t.visible]:
        yield Command(t.user, "character add", npc, secret=True)


def behind_the_screen(chooser):
    """The GM does something that players are not to know of."""
    t = chooser.typist(chooser.game.gm)
    npcs = [one.name for one in t.hidden if samples.is_only_a_secret(one)]
    if not npcs or t.random.random() < 0.05:
        yield from secret_npc(chooser)
        return
    who = {"who": t.pick(npcs)}
    dose = {"name": samples.SECRET_EFFECT, "duration": t.pick(LENGTHS), "crash": t.pick([1, 9])}
    if SCOUT in [one.name for one in t.hidden] and t.random.random() < 0.2:
        # A game without secrets has the scout too, so this is made in both.
        yield Command(t.user, "effect", dose | {"who": SCOUT, "duration": "3d"})
        return
    if any(e.secret for one in t.visible for e in one.effects) and t.random.random() < 0.3:
        ending = {"name": samples.SECRET_EFFECT, "who": SCOUT, "action": "end"}
        yield Command(t.user, "effect", ending)
        return
    note = {"time": t.pick(LENGTHS), "note": samples.SECRET_NOTE, "secret": True}
    edit = t.pick([{"bench": True}, {"bench": False}, {"stats": t.stats()}, {"copies": 1}])
    command = t.pick(["sleep", "wake", "rest", "routine", "adjust", "test", "status"])
    name, options = t.pick(
        [
            *[(command, chooser.sampled(t.user, command).options | who)] * 6,
            *[("effect", dose | who)] * 2,
            *[("remind", note | t.maybe(0.3, every="5h"))] * 2,
            ("watch", {"who": ", ".join(npcs)}),
            ("character edit", edit | who),
            t.pick([("character remove", who), ("roll", {"fate": True} | who)]),
        ]
    )
    yield Command(t.user, name, options, secret=True)


def answering(chooser):
    """Someone who is awaited rolls, or does something else first."""
    game, random = chooser.game, chooser.random
    run = random.choice(game.stored.world.advance.waiting)
    player = game.name_of(run.start.owner) or game.gm
    dice = chooser.typist(player).dice(run.waiting_for)
    way = random.choice(["mine", "mine", "mine", "one", "form", "typed", "command", "GM", "GM"])
    if way in ("typed", "command"):
        typed = {"dice": dice} if way == "typed" else {}
        yield Command(player, "roll", {"who": run.start.name} | typed)
    elif way == "GM":
        yield from chooser.tap(game.gm, "RollTheRest", "RollTheRest", "StopHere", under="Gm")
    else:
        kind = {"mine": "RollMine", "one": "RollOne", "form": "EnterDice"}[way]
        yield from chooser.tap(player, kind, under="More")


def rerolling(chooser):
    game = chooser.game
    character = game.stored.world.character(chooser.random.choice(chooser.could_reroll()))
    player = game.name_of(character.owner) or game.gm
    for _ in range(chooser.random.choice([1, 1, 3])):
        if chooser.random.random() < 0.5:
            yield from chooser.tap(player, "Reroll", under="More")
        else:
            yield Command(player, "roll", {"who": character.name, "fate": True})


def correcting(chooser):
    yield from chooser.tap(chooser.game.gm, "CorrectDie", under="Gm")


def stopping(chooser):
    yield from chooser.tap(chooser.game.gm, "StopThere", "StopHere", under="Gm")
    if chooser.random.random() < 0.6:
        yield from chooser.tap(chooser.game.gm, "Continue", under="Gm")


def ambush(chooser):
    gm, pick = chooser.game.gm, chooser.random.choice
    yield from chooser.tap(gm, "SetAWatch", "SetAWatch", "PartySleeps", under="Gm")
    yield Command(gm, "advance", {"time": pick(["2h", "5h"]), "mode": "auto"})
    yield Command(gm, "wake", {"who": "party"})
    yield Command(gm, "advance", {"time": pick(["5m", "40m", "2h"]), "mode": "auto"})
    yield from chooser.tap(pick([gm, gm, PLAYERS[0]]), "BackToSleep", "ApplyRemedy", under="Gm")


def undo_chain(chooser):
    gm, replies = chooser.game.gm, []
    for _ in range(chooser.random.choice([1, 2, 2, 3, 5])):
        yield Command(gm, "undo")
        replies += [one for one in chooser.last.shown if "Redo" in one.kinds][-1:]
    for reply in replies[::-1][: chooser.random.choice([0, 1, 5, 5])]:
        yield from chooser.tap_on(gm, [reply], "Redo")


def second_thoughts(chooser):
    """Whoever made the latest change that players know of takes it back."""
    steps = [step for step in chooser.game.stored.standing_steps if not step.secret]
    user = (steps and chooser.game.name_of(steps[-1].actor)) or PLAYERS[0]
    yield Command(user, "undo")
    if chooser.random.random() < 0.5:
        yield from chooser.tap_on(user, chooser.last.shown, "Redo")


def undo_as_the_clock_runs(chooser):
    """Nothing happens to a party in stasis, so the undo takes back the stasis and not the time."""
    gm, stasis = chooser.game.gm, {"name": "Stasis", "duration": "9d", "suspend": True}
    yield Command(gm, "clock", {"rate": "600"})
    yield Wait(1)
    yield Command(gm, "effect", stasis | {"who": "party"})
    yield from waiting(chooser)
    yield Command(gm, "undo")


def waiting(chooser):
    running = chooser.game.stored.world.running
    game_hours = chooser.random.choice([0.1, 1, 3, 9, 20])
    is_running = chooser.game.stored.clock_runs
    yield Wait(round(game_hours * 3600 / running.rate) + 1 if is_running else 400)


def restoring(chooser):
    gm = chooser.game.gm
    if not chooser.game.last_export:
        yield Command(gm, "export")
    yield Command(gm, "import", {"file": LastExport()})


def confirming(chooser):
    gm = chooser.game.gm
    yield from chooser.tap_on(gm, chooser.game.screen.visible_to(gm), "ConfirmPlayers")


def two_rerolls(chooser):
    """The later of two failures is re-rolled first, and may not come if the earlier one passes."""
    gm = chooser.game.gm
    if chooser.ruleset == "dark-heresy":
        frail = {"name": "Tam", "stats": "T32 WP35 Int30", "player": User(PLAYERS[0])}
        yield from chooser.tap(gm, "RollTheRest", under="Gm")
        yield Command(gm, "character add", frail)
        yield Command(gm, "adjust", {"who": "Tam", "fatigue": 2})
        yield Command(gm, "advance", {"time": "50h"})
        yield Command(PLAYERS[0], "roll", {"who": "Tam", "dice": "99 99"})
        yield Command(PLAYERS[0], "roll", {"who": "Tam", "dice": "1", "fate": True})
        yield Command(PLAYERS[0], "roll", {"who": "Tam", "fate": True})
        yield from chooser.tap_on(PLAYERS[0], chooser.last.shown, "Resume")


def reading_a_long_advance(chooser):
    gm = chooser.game.gm
    yield Command(
        gm, "routine", {"who": "party", "pattern": "cycle", "awake": "5h", "asleep": "2h"}
    )
    yield Command(gm, "advance", {"time": "9d", "mode": "auto"})
    yield from chooser.tap(PLAYERS[0], "Details", under="More")


def importing_a_stranger(chooser):
    """A roster names a player whom the bot can't find, so it asks who that is."""
    t = chooser.typist(chooser.game.gm)
    heading, row, *_ = t.samples.roster
    roster = File("party.csv", f"Name,Played by,{heading}\n{t.free_name()},Somebody,{row}")
    yield Command(t.user, "character import", {"file": roster})


def a_long_march(chooser):
    gm = chooser.game.gm
    yield Command(gm, "test", {"who": "party", "every": "2h"})
    yield from chooser.tap(gm, "EndTests", under="Gm")


def looking_things_up(chooser):
    """In a channel without a campaign."""
    yield Command(PLAYERS[0], "rules", elsewhere=True)


def reading_the_rules(chooser):
    yield Command(PLAYERS[0], "rules")


def leaving(chooser):
    yield Command(chooser.random.choice(PLAYERS), "me", {"forget": True})


FOR_RARE_BUTTONS = {
    "Resume": two_rerolls,
    "DetailsPage": reading_a_long_advance,
    "HandOver": importing_a_stranger,
    "EndTests": a_long_march,
    "OtherRules": looking_things_up,
    "RuleFile": reading_the_rules,
    "ForgetMe": leaving,
}

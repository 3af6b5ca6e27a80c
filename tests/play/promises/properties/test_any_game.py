"""The random games leave nothing out, and are not mostly refusals."""

from collections import Counter
from itertools import count, islice

from discord import app_commands

from bot.views import buttons
from rules.registry import RULESETS
from tests.play.promises.games import rulesets, samples
from tests.play.promises.games.moves import PLAYERS, Command
from tests.play.promises.games.running import Promise

# Kind of button → why the default games need not reach it.
BUTTONS_LEFT_OUT = {}
MOST_GAMES = 80

# What must have come about, each in a turn that changed something.
SITUATIONS = {
    "a change in an open advance": lambda t: t.before.world.is_waiting and t.new_steps,
    "a running clock that asks for a roll": lambda t: t.before.clock_runs and t.after.world.awaited,
    "a hidden NPC": lambda t: any(one.hidden for one in t.after.world.characters),
    "a secret reminder": lambda t: any(one.secret for one in t.after.game.table.reminders),
    "a secret roll": lambda t: t.rolled and t.after.game.table.settings.secret_rolls,
    "a re-roll": lambda t: t.kind == "Reroll",
    "a stop": lambda t: t.kind in ("StopHere", "StopThere"),
    "a rota": lambda t: any(one.watch for one in t.after.world.characters),
    "an ambush": lambda t: any(one.interruption for one in t.after.world.characters),
    "a chain of undos": lambda t: len(t.after.campaign.undone_steps) > 1,
    "a player's undo": lambda t: t.undone and t.move.user in PLAYERS,
}


async def test_every_command_has_samples_or_a_reason_to_be_left_out(table):
    found = table.env.bot.tree.walk_commands()
    names = {one.qualified_name for one in found if isinstance(one, app_commands.Command)}
    assert names == samples.COMMANDS.keys() | samples.LEFT_OUT.keys()


def test_every_ruleset_has_samples():
    assert rulesets.SAMPLES.keys() == RULESETS.keys()


async def test_the_games_reach_every_command_button_and_situation(club):
    """It plays on until they have, so that a change in the dice or the wording can't fail it."""
    kinds = {kind.__name__ for kind in buttons.KINDS.values()} - BUTTONS_LEFT_OUT.keys()
    missing, turns = {*kinds, *samples.COMMANDS, *SITUATIONS}, []
    for seed, ruleset in islice(((n, key) for n in count() for key in RULESETS), MOST_GAMES):
        turns += (await club.hold(Promise, ruleset, seed, wanted=missing)).turns
        reached = Counter(name for turn in turns for name in _reached_by(turn))
        if not (missing := missing - reached.keys()):
            break
    refused = sum(bool(turn.refusal) for turn in turns)
    print(f"{len(turns)} moves, {refused} refused. Reached: {dict(reached.most_common())}")
    assert not missing
    assert refused < len(turns) / 4


def _reached_by(turn):
    if turn.was_made and not turn.refusal:
        yield turn.move.name if isinstance(turn.move, Command) else turn.kind
    if turn.is_in_one_campaign and turn.before is not turn.after:
        yield from (name for name, holds in SITUATIONS.items() if holds(turn))

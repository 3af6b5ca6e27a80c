"""Plays random games for a promise. A game that breaks it is cut down to a short script."""

import os
import textwrap
import time
from contextlib import aclosing
from random import Random

import pytest

from rules.registry import RULESETS
from tests.play.promises.games import always
from tests.play.promises.games.choosing import Chooser
from tests.play.promises.games.game import Game
from tests.play.promises.games.moves import Command
from tests.search import SEARCH

# For a long run on other games: FIRST_SEED=100 SEARCH=20 pytest tests/play/promises/properties
FIRST_SEED = int(os.environ.get("FIRST_SEED", "0"))
MOVES = 60
SECONDS_TO_SHORTEN = int(os.environ.get("SHORTEN", "25"))
DAY = 24 * 3600


def games(seeds=1):
    """Runs a test for so many seeds in every ruleset."""
    numbers = range(FIRST_SEED, FIRST_SEED + seeds * SEARCH)
    cases = [(ruleset, number) for number in numbers for ruleset in RULESETS]
    return pytest.mark.parametrize(("ruleset", "seed"), cases)


class Promise:
    """Watches one game. It fails an assertion if the game breaks the promise."""

    def __init__(self, club, game):
        self.club, self.game = club, game

    async def watch(self, moves):
        for move in moves:
            await self.before(move)
            turn = await self.game.make(move)
            await always.check_turn(self.game, turn)
            await self.after(turn)
        await self.at_the_end()

    def chance(self, move, of):
        """True that often, and the same whenever the move is played again."""
        return Random(f"{self.game.seed} {move.line} {of}").random() < of

    def adapted(self, moves):
        """The random moves, with any changes that this promise needs."""
        return moves

    async def before(self, move):
        pass

    async def after(self, turn):
        pass

    async def at_the_end(self):
        pass

    async def afterwards(self):
        """The campaign is gone by now, so another game can be played."""


class Broken(Exception):
    def __init__(self, game, cause):
        self.game, self.cause = game, cause
        self.turns = [turn for turn in game.turns if turn.move.line and turn.was_made]
        self.script = [turn.move for turn in self.turns]
        # A shorter script has to fail for the same reason.
        self.reason = str(cause).partition("\n")[0].partition(":")[0]


class Club:
    """Where the games are played: one bot, with a new server for each game."""

    def __init__(self, table, dice):
        self.table, self.dice = table, dice

    async def new_game(self, seed):
        # Quiet hours go by the time of day, so every game starts half a second after midnight.
        env = self.table.env
        self.dice.loaded = None
        await env.advance_time(-env.now().timestamp() % DAY + 0.5)
        return Game(env, self.table.settings, self.dice, seed)

    async def hold(self, promise, ruleset, seed, wanted=()):
        """Play one random game, and fail with a script if it breaks the promise."""
        try:
            return await self.play(promise, ruleset, seed, wanted)
        except Broken as broken:
            shortest = await self._shortened(promise, broken)
        pytest.fail(report(shortest), pytrace=False)

    async def play(self, promise, ruleset, seed, wanted=()):
        game = await self.new_game(f"{promise.__name__} {ruleset} {seed}")
        watcher = promise(self, game)
        await _watch(watcher, watcher.adapted(Chooser(game, ruleset, wanted).moves(MOVES)))
        return game

    async def replay(self, promise, seed, script):
        await _watch(promise(self, await self.new_game(seed)), script)

    async def _shortened(self, promise, broken):
        """Leaves out ever smaller stretches of the script, as long as it fails without them."""
        # `time.process_time` is the one clock that SimCord leaves alone.
        deadline = time.process_time() + SECONDS_TO_SHORTEN
        broken = await self._if_it_still_fails(promise, broken, _without_idle_moves(broken.game))
        size = max(1, len(broken.script) // 4)
        while size:
            end = len(broken.script)
            while end > 1 and time.process_time() < deadline:
                script = broken.script[: max(1, end - size)] + broken.script[end:]
                broken = await self._if_it_still_fails(promise, broken, script)
                end = min(end - size, len(broken.script))
            size //= 2
        return broken

    async def _if_it_still_fails(self, promise, broken, script):
        try:
            await self.replay(promise, broken.game.seed, script)
        except Broken as again:
            return again if again.reason == broken.reason else broken
        return broken


def _without_idle_moves(game):
    """Keeps the last move, those that changed something, and those that led to one of these."""
    turns, kept, needed = [turn for turn in game.turns if turn.move.line], [], set()
    for turn in reversed(turns):
        move = turn.move
        is_export = isinstance(move, Command) and move.name == "export"
        if (
            not kept
            or turn.before is not turn.after
            or turn.form
            or is_export
            or move.line in needed
        ):
            kept.append(move)
            needed.add(getattr(move, "on_line", None))
    return kept[::-1]


async def _watch(promise, moves):
    game = promise.game
    try:
        async with aclosing(game):
            await promise.watch(moves)
            await always.check_export(game)
        await promise.afterwards()
    except AssertionError as error:
        raise Broken(game, error) from error


def report(broken):
    """The script with the bot's dice, then what was wrong, then the last replies."""
    lines = [f"Game {broken.game.seed!r} breaks the promise. To replay it:"]
    for turn in broken.turns:
        dice = " ".join("+".join(map(str, faces)) for _, _, faces in turn.rolled[:12])
        notes = [dice and f"the bot rolls {dice}", turn.refusal and "refused"]
        lines.append(f"{turn.move.line:3}. {' · '.join(filter(None, [str(turn.move), *notes]))}")
    lines += ["", str(broken.cause), "", "The last replies:"]
    for turn in broken.turns[-2:]:
        lines += [textwrap.indent(str(one), f"{turn.move.line:3}| ") for one in turn.shown]
    return "\n".join(lines)

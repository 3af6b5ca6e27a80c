"""Secrets: a game is played twice, with a secret difference, and players must see the same."""

import re
from dataclasses import replace

from tests.play.promises.games import dice
from tests.play.promises.games.differences import assert_same
from tests.play.promises.games.moves import GM, PLAYERS, Command, Tap, Wait
from tests.play.promises.games.running import Promise
from tests.play.promises.games.samples import LURKER, SECRET_NOTE, SECRET_WORDS, SHADE

SECRET_NUMBERS = ("modifier", "dc", "step")
FOR_SEVERAL = ("sleep", "wake", "rest", "routine", "adjust", "effect", "test", "status")
SUGGESTIONS = (("sleep", "who"), ("effect", "name"), ("remind", "cancel"), ("forecast", "time"))


class Onlooker(Promise):
    """Notes all that the players see, and now and then has one of them look around."""

    def __init__(self, club, game):
        super().__init__(club, game)
        # By line.
        self.seen, self.turns = {}, {}

    async def after(self, turn):
        move = turn.move
        self.turns[move.line], self.seen[move.line] = turn, _for_players([turn])
        _check_for_secret_words(self.seen[move.line])
        _check_typed_options(turn)
        if turn.after.campaign and self.chance(move, 0.12):
            self.seen[move.line, "look"] = await self._look_around(PLAYERS[int(move.line) % 2])
            _check_for_secret_words(self.seen[move.line, "look"])

    async def at_the_end(self):
        self.log = await self._whole_log() if self.game.stored.campaign else ""
        _check_for_secret_words(self.log)

    async def _look_around(self, player):
        game, user = self.game, self.game.users[player]
        turns = [*await game.open_panel(player, "More"), await game.do(player, "log")]
        offers = [await user.autocomplete(game.table.channel, *each, "") for each in SUGGESTIONS]
        return [*_for_players(turns), offers]

    async def _whole_log(self):
        table, user = self.game.table, self.game.users[PLAYERS[0]]
        download = await table.tap(user, await user.slash(table.channel, "log"), "Download")
        text = self.game.screen.neutral((await download.response.attachments[0].read()).decode())
        return re.sub(r"\d{4}-\d\d-\d\d", "date", text).splitlines()


class Twins(Onlooker):
    """Plays the game again afterwards, as `twin_of` changes it."""

    async def afterwards(self):
        twin = Onlooker(self.club, await self.club.new_game(self.game.seed))
        self.is_whole = True
        try:
            await twin.watch(self._in_step_with(twin))
        except AssertionError:
            # The script ends where the twins parted.
            del self.game.turns[self.game.turns.index(self.turns[max(twin.turns)]) + 1 :]
            raise
        finally:
            await twin.game.aclose()
        if self.is_whole:
            assert_same(twin.log, self.log, "the players' log differs")

    def _in_step_with(self, twin):
        for line, turn in self.turns.items():
            if not self.can_compare(turn):
                self.is_whole = False
                return
            yield self.twin_of(turn, twin) or Wait(0, line=line, secret=turn.move.secret)
            if not self.are_still_twins(turn, twin.turns[line]):
                self.is_whole = False
                return
            assert_same(twin.seen[line], self.seen[line], f"players can tell: line {line}")
            edits = twin.turns[line].edits, turn.edits
            assert_same(*edits, f"players can tell by the number of edits: line {line}")
            if (line, "look") in self.seen:
                looks = twin.seen.get((line, "look")), self.seen[line, "look"]
                assert_same(*looks, f"a player who looks can tell: after line {line}")

    def can_compare(self, turn):
        return True

    def are_still_twins(self, turn, twins_turn):
        """On a busy machine, SimCord lets time pass while the bot works on a slow command."""
        return turn.ended_at == twins_turn.ended_at


class HiddenNpcs(Twins):
    """The twin has no Lurker, no Shade and no secret reminders."""

    def adapted(self, moves):
        for move in moves:
            if isinstance(move, Tap) and re.search(
                f"{LURKER}|{SHADE}", f"{move.label} {move.picks}"
            ):
                # A GM who stops time at a hidden NPC's collapse does so for all to see.
                if move.user not in PLAYERS and not move.secret:
                    continue
            elif isinstance(move, Command) and move.user == self.game.gm and not move.secret:
                if move.name == "advance" and self.chance(move, 0.1):
                    stop = {"time": "2h", "note": SECRET_NOTE, "secret": True, "stop": True}
                    yield Command(move.user, "remind", stop, line=move.line - 0.5, secret=True)
                move = self._with_the_lurker(move) if "who" in move.options else move
            yield move

    def _with_the_lurker(self, move):
        who, characters = move.options["who"], self.game.stored.world.characters
        is_apt = (
            move.name in FOR_SEVERAL and who != SHADE and LURKER in [c.name for c in characters]
        )
        if not (is_apt and self.chance(move, 0.3)):
            return move
        return replace(move, options=move.options | {"who": f"{who}, {LURKER}"})

    def can_compare(self, turn):
        """A secret reminder that stops time is seen to, unless a typed `/advance` hides it."""
        if not turn.before.campaign:
            return True
        if self._undoes_a_clock_with_secret_steps(turn):
            return False
        world = turn.before.world
        stops = [one for one in turn.before.game.table.reminders if one.secret and one.stop]
        if turn.before.clock_runs and any(one.next_due(world.reminded_until) for one in stops):
            return False
        goes_on = turn.kind == "Continue" and world.secret_destination and turn.new_steps
        return not (goes_on or (_is_cut_short(turn) and isinstance(turn.move, Tap)))

    def _undoes_a_clock_with_secret_steps(self, turn):
        """A secret change divides a running clock's time, so the GM undoes it in other parts."""
        step = turn.undone
        if not (step and (step.actor is None or step.action.startswith("/clock"))):
            return False
        earlier = (one for one in self.turns.values() if one.move.line < turn.move.line)
        changes = (one for one in earlier if one.before is not one.after and one.before.clock_runs)
        return any(s and s.secret for one in changes for s in (*one.new_steps, one.undone))

    def twin_of(self, turn, twin):
        move, swapped = turn.move, turn.undone or turn.redone
        # What a GM is refused may depend on secrets. A refusal with buttons is of an open advance.
        is_refused = turn.refusal and not any("Gm" in message.kinds for message in turn.shown)
        if move.secret or (is_refused and move.user not in PLAYERS) or not turn.was_made:
            return None
        if swapped and not self._has_a_twin(swapped, turn, twin):
            return None
        if not isinstance(move, Command):
            return move
        options = dict(move.options)
        if "who" in options:
            options["who"] = options["who"].removesuffix(f", {LURKER}")
        if _is_cut_short(turn):
            options["time"] = turn.after.game.table.calendar.moment(turn.after.world.destination)
        return replace(move, options=options)

    def _has_a_twin(self, step, turn, twin):
        earlier = (one for one in self.turns.values() if one.move.line < turn.move.line)
        line = [one.move.line for one in earlier if step.id in [s.id for s in one.new_steps]][-1:]
        return not line or bool(twin.turns[line[0]].new_steps)


class SecretRolls(Twins):
    """The twin has other dice and other modifiers, which give the same outcomes.

    One thing is known to show: a refusal of entered dice says how many dice the test takes, or
    nobody could enter them. In no shipped ruleset does that number depend on a die or a modifier.
    """

    def adapted(self, moves):
        for move in moves:
            if not (isinstance(move, Command) and "secret_rolls" in move.options):
                yield move
            if isinstance(move, Command) and move.name == "campaign create":
                yield Command(GM, "campaign settings", {"secret_rolls": True}, line=move.line + 0.5)

    async def before(self, move):
        self.club.dice.loaded = dice.extreme

    async def at_the_end(self):
        await super().at_the_end()
        if self.game.stored.campaign and all(map(self.can_compare, self.turns.values())):
            await self.game.do(self.game.gm, "campaign settings", secret_rolls=False)
            await self._look_around(PLAYERS[0])
            seen = repr([_for_players(self.game.turns), await self._whole_log()])
            shown = re.search(r"(?<!hours: )rolled \d.{0,40}", seen)
            assert not shown, f"secret dice show once rolls are open again: {shown}"

    def can_compare(self, turn):
        """An undo can turn secret rolls off."""
        return _has_secret_rolls(turn.after) or not _has_secret_rolls(turn.before)

    def twin_of(self, turn, twin):
        self.club.dice.loaded, move = dice.nearly_extreme, turn.move
        if not isinstance(move, Command):
            return move
        numbers = {
            name: move.options[name] + 1 for name in ("modifier", "dc") if name in move.options
        }
        # Players are told that an effect has a modifier, so none may become 0.
        return replace(move, options=move.options | {k: n or 1 for k, n in numbers.items()})

    def are_still_twins(self, turn, twins_turn):
        """An entered die, or a target at the edge of the possible, can change an outcome."""
        is_alike = _outcomes(turn.after) == _outcomes(twins_turn.after)
        return is_alike and super().are_still_twins(turn, twins_turn)


def _has_secret_rolls(stored):
    return stored.campaign and stored.game.table.settings.secret_rolls


def _outcomes(stored):
    if not stored.campaign:
        return None
    runs = stored.world.advance.runs if stored.world.advance else ()
    bodies = [(one.body, one.activity) for one in stored.world.characters]
    return bodies, [(run.passed, run.failed, run.waiting_at, run.turning_points) for run in runs]


def _is_cut_short(turn):
    is_an_advance = any(step.action.startswith("/advance") for step in turn.new_steps)
    return is_an_advance and turn.after.world.secret_destination is not None


def _for_players(turns):
    """Whether a message stands under "used /command" is left out, as the GM's guide says."""
    return [
        (
            message.line,
            message.reader,
            message.text.splitlines(),
            [(control.label, *(control.entries or ())) for control in message.controls],
            message.files,
            message.pings,
        )
        for turn in turns
        for message in turn.shown
        if message.reader in (None, *PLAYERS)
    ]


def _check_for_secret_words(seen):
    found = re.search(f".{{0,80}}({'|'.join(SECRET_WORDS)}).{{0,80}}", repr(seen))
    assert not found, f"players can read a secret: {found and found[0]}"


def _check_typed_options(turn):
    """Anyone can open the command above a public reply, and read its options."""
    move = turn.move
    replies = (one for one in turn.shown if one.line == move.line and one.reader is None)
    if isinstance(move, Command) and any(reply.shows_options for reply in replies):
        _check_for_secret_words(move.options)
        if _has_secret_rolls(turn.before):
            assert move.options.keys().isdisjoint(SECRET_NUMBERS), "a secret number is in public"

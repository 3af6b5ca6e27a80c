"""Undo: a change and its undo leave all as it was, Redo brings it back, and both need rights."""

from msgspec.structs import replace

from bot.services.transfer.exporting import make_portable
from tests.play.promises.games import stored
from tests.play.promises.games.differences import assert_same, fields_of
from tests.play.promises.games.moves import PLAYERS, Command, Wait
from tests.play.promises.games.running import Promise

LOOKS_ONLY = {
    "status",
    "log",
    "forecast",
    "lookup",
    "rules",
    "help",
    "export",
    "me",
    "roll",
    "undo",
}


class Undo(Promise):
    """Judges every undo that the game happens to make, and tries one after many a change."""

    def __init__(self, club, game):
        super().__init__(club, game)
        # By step id: the turn that made it, and the latest turn that made, undid or redid it.
        self.made, self.latest = {}, {}
        self.rewritten, self.screens_before = set(), None

    async def before(self, move):
        may_change = isinstance(move, Command) and move.name not in LOOKS_ONLY
        looks = may_change and self.game.stored.campaign and self.chance(move, 0.15)
        self.screens_before = await self._screens() if looks else None

    async def after(self, turn):
        await self._judge(turn)
        if turn.new_steps and (self.screens_before or self.chance(turn.move, 0.4)):
            await self._undo_and_redo(turn)

    async def at_the_end(self):
        """Everything is undone, and then redone."""
        game, undos = self.game, []
        while game.stored.campaign and game.stored.standing_steps:
            undos.append(await self._undo(game.gm))
        self._check_that_nothing_is_left()
        for undo in reversed(undos):
            if not await self._redo(game.gm, undo, may_be_refused=_is_of_an_import(undo)):
                return

    def _check_that_nothing_is_left(self):
        """Only players' reminders, and time in which a running clock changed nothing, stay."""
        end, turns = self.game.stored, self.game.turns
        if end.campaign:
            first = next(one.after for one in turns if one.after.version == (end.campaign.id, 1))
            states = [_state(first), _state(end)]
            for state in states:
                del state["people"], state["table"]["reminders"]
                if any(one.after.clock_runs for one in turns):
                    del state["world"]["clock"], state["world"]["reminded_until"]
            assert_same(*states, "something is left once all is undone")

    async def _undo_and_redo(self, turn):
        user, screens = turn.move.user or self.game.gm, self.screens_before
        is_comparable = screens and turn.is_in_one_campaign and not turn.before.world.running
        screens_after = is_comparable and not turn.after.world.running and await self._screens()
        undo = await self._undo(user)
        if screens_after:
            assert_same(screens, await self._screens(), "the screens differ after an undo")
        await self._redo(user, undo)
        if screens_after:
            assert_same(screens_after, await self._screens(), "the screens differ after a Redo")

    async def _undo(self, user):
        turn = await self.game.do(user, "undo")
        assert turn.undone, f"an undo is refused: {turn.refusal}"
        await self._judge(turn)
        return turn

    async def _redo(self, user, undo, may_be_refused=False):
        reply = max((one for one in undo.shown if "Redo" in one.kinds), key=lambda one: one.id)
        turn = await self.game.tap(user, reply, "Redo")
        assert turn.redone or may_be_refused, f"a Redo is refused: {turn.refusal}"
        await self._judge(turn)
        return turn.redone

    async def _screens(self):
        """What a GM and a player see, and are offered."""
        game, turns = self.game, []
        owners = (game.name_of(one.owner) for one in game.stored.world.characters)
        for user, panel in ((game.gm, "Gm"), (next(filter(None, owners), game.gm), "More")):
            turns += await game.open_panel(user, panel)
        turns += [await game.do(game.gm, name) for name in ("remind", "campaign settings")]
        new = (one for turn in turns for one in turn.shown if one.id > turn.newest_before)
        # News for the GM is given only once.
        new = (one for one in new if not one.embed.startswith("For the GM"))
        return [(one.text.splitlines(), [control.label for control in one.controls]) for one in new]

    async def _judge(self, turn):
        if turn.kind == "ForgetMe":
            # Someone who asks to be forgotten is taken out of every step too.
            self.rewritten |= self.made.keys()
        for step in turn.new_steps:
            self.made[step.id] = self.latest[step.id] = turn
        if not (step := turn.undone or turn.redone):
            return
        made, latest = self.made[step.id], self.latest[step.id]
        self.latest[step.id] = turn
        self._check_rights(turn, step, made)
        _check_the_clock(turn)
        # The time that a clock has run is a step that began before the turn in which it was noted.
        if isinstance(latest.move, Wait) or step.id in self.rewritten:
            return
        what = f"{'an undo' if turn.undone else 'a Redo'} does not put things back: {step.action}"
        if _state(turn.before) == _state(latest.after):
            was, now = (_forgiving(_state(one), made) for one in (latest.before, turn.after))
            if turn.redone:
                # A Redo tells the reminders that it passes again, even those told before.
                del was["world"]["reminded_until"], now["world"]["reminded_until"]
            assert_same(was, now, what)
        elif await self._takes_an_advance_back(turn, step, made):
            # Whatever has been rolled in it goes with it.
            assert_same(_state(made.before)["world"], _state(turn.after)["world"], what)

    async def _takes_an_advance_back(self, turn, step, made):
        began_one = step.actor and made.before.world.card_id != made.after.world.card_id
        table, campaign = self.game.table, turn.after.campaign
        return turn.undone and began_one and await stored.moves_time(table, campaign, step)

    def _check_rights(self, turn, step, made):
        game, user = self.game, turn.move.user
        before, after = turn.before, turn.after
        if game.is_gm(user, before):
            was_handed_over = before.game.people.gms != self.made[step.id].after.game.people.gms
            assert game.is_gm(user, after) or not was_handed_over, "an undo locks its GM out"
            return
        assert made.move.user == user, "a player undoes or redoes another's change"
        assert not game.is_gm(user, made.before), "a former GM undoes or redoes a GM's change"
        assert after.game.table == before.game.table, "a player's undo changes the table"
        assert _dice(before) == _dice(after), "a player undoes a roll"
        for one in set(before.world.characters) ^ set(after.world.characters):
            # A name that comes back can push a hidden NPC's aside.
            assert game.name_of(one.owner) == user or one.hidden, "a player changes another's"


def _state(state):
    """The game as an export has it, and whether a re-roll is on offer."""
    game = make_portable(state.game)
    # An undo never starts a clock, so one may be paused that was running.
    running = game.world.running and replace(game.world.running, paused=False)
    # Only each character's own orders have a sequence.
    world = replace(
        game.world,
        running=running,
        # A card lists the last few rolls in the order in which they were made or played again.
        advance=game.world.advance and replace(game.world.advance, recent=()),
        orders=sorted(game.world.orders, key=lambda order: order.character_id),
        later_orders=sorted(game.world.later_orders, key=lambda order: order.character_id),
        obeyed=sorted(game.world.obeyed),
    )
    on_hold = state.game.people.importer is not None
    return fields_of(replace(game, world=world)) | {"on hold": on_hold}


def _forgiving(state, made):
    """Without the two things that an undo of that turn leaves behind on purpose."""
    advance = state["world"]["advance"]
    runs = advance["runs"] if advance else []
    # Dice that the change made the bot roll are put aside, so that no undo wins new ones.
    for run in runs if made.rolled else ():
        del run["unused_rolls"]
    # A hidden NPC whose name a player took keeps the new one, of which the GM has been told.
    for one in (*state["world"]["characters"], *(r[end] for r in runs for end in ("start", "end"))):
        if one["identity"]["hidden"] and made.move.user in PLAYERS:
            del one["identity"]["name"]
    return state


def _check_the_clock(turn):
    if turn.undone and turn.after.world.running and not turn.after.world.running.paused:
        was = turn.before.world.running
        assert was and not was.paused, "an undo starts a clock"


def _dice(state):
    runs = state.world.advance.runs if state.world.advance else ()
    return {
        (run.start.id, key): sorted(roll.faces + roll.set_aside)
        for run in runs
        for key, roll in run.known_rolls.items()
        if roll.faces or roll.set_aside
    }


def _is_of_an_import(undo):
    """Redo would bring back the import's GMs, so it is refused if they have changed since."""
    return undo.undone.action == "/import"

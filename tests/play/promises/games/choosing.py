"""Chooses each move of a random game, with an eye on how the game stands."""

from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

from tests.play.promises.games import samples, scenes
from tests.play.promises.games.moves import DEPUTY, GM, PLAYERS, Command, Fill, Tap, User

# These draw a chart, which takes as long as thirty other moves.
SLOW_KINDS = {"Forecast", "TimelineChart"}
ON_EVERY_CARD = {"RollMine", "EnterDice", "More", "Gm"}
# On the reply to a secret move, only these are tapped: a game without secrets lacks that reply.
ABOUT_THEIR_MESSAGE = {"ApplyRemedy", "TakeRota", "Redo", "Resume"}
RECENT_MESSAGES = 4


class Chooser:
    def __init__(self, game, ruleset, wanted=()):
        """`wanted` are commands and kinds of button to use at the first chance."""
        self.game, self.ruleset, self.random = game, ruleset, Random(game.seed)
        self.wanted, self.tapped = set(wanted), Counter()
        # Each game has tastes of its own, so that some pile up undos and others effects.
        self._taste = defaultdict(lambda: self.random.choice([0.3, 1, 1, 3]))
        self._secret_lines = set()

    def moves(self, count):
        for line, move in zip(range(1, count + 1), self._endless(), strict=False):
            if move.secret:
                self._secret_lines.add(line)
            yield replace(move, line=line)

    @property
    def last(self):
        return next(turn for turn in reversed(self.game.turns) if turn.move.line)

    def typist(self, user):
        return samples.Typist(self.random, self.game, user, self.ruleset)

    def sampled(self, user, name):
        options = samples.COMMANDS[name].options(self.typist(user))
        return Command(user, name, options, elsewhere=name == "campaign move")

    def could_reroll(self):
        stored = self.game.stored
        ids = stored.world.can_reroll if stored.rules.presentation.reroll else ()
        return [key for key in sorted(ids) if not stored.world.character(key).hidden]

    def tap(self, user, *kinds, under):
        """One of these kinds, on a recent message or else on the panel that `under` opens."""
        recent = self._within_reach(user)[-RECENT_MESSAGES:]
        if not any(message.kinds.intersection(kinds) for message in recent[-1:]):
            yield from self._open_panel(user, under)
            recent = [one for one in self.last.shown if one.reader == user]
        yield from self.tap_on(user, recent, *kinds)

    def tap_on(self, user, messages, *kinds):
        """On the newest of these messages that has any of these kinds."""
        for message in reversed(messages):
            if present := [kind for kind in kinds if kind in message.kinds]:
                kind = self.random.choice(present)
                yield from self._use(user, message, [c for c in message.controls if c.kind == kind])
                return

    def _endless(self):
        while True:
            for move in self._next_scene()(self):
                yield move
                yield from self._follow_up()
                if not self.game.stored.campaign:
                    break

    def _next_scene(self):
        stored = self.game.stored
        if stored.campaign is None:
            return scenes.setting_up
        world, steps = stored.world, stored.standing_steps
        rolls = (
            [r for run in world.advance.runs for r in run.rolls.values()] if world.advance else []
        )
        last_actor = steps and self.game.name_of(steps[-1].actor)
        is_a_players_turn = last_actor and not self.game.is_gm(last_actor)
        weights = {
            Chooser._any_command: 42,
            Chooser._any_panel: 10,
            Chooser._any_recent_button: 5,
            Chooser._any_old_button: 4,
            scenes.behind_the_screen: 9,
            scenes.answering: 28 * world.is_waiting,
            scenes.rerolling: 14 * bool(self.could_reroll()),
            scenes.correcting: 5 * any(roll.entered for roll in rolls),
            scenes.stopping: 5 * bool(world.advance and (world.is_waiting or world.advance.stops)),
            scenes.ambush: 1.5,
            scenes.undo_chain: 2,
            scenes.undo_as_the_clock_runs: 1.5 * (not world.is_waiting),
            scenes.second_thoughts: 9 if is_a_players_turn else 0.5,
            scenes.waiting: 25 if stored.clock_runs else 1.5,
            scenes.restoring: 0.3,
            scenes.confirming: 150 * (stored.game.people.importer is not None),
        }
        for kind, scene in scenes.FOR_RARE_BUTTONS.items():
            weights[scene] = 10 if kind in self.wanted else 0.15
        tasty = [weight * self._taste[scene] for scene, weight in weights.items()]
        return self.random.choices(list(weights), tasty)[0]

    def _any_command(self):
        gm, player = self._mostly_the_gm(), self._any_player()
        weights = {(gm, name): one.by_gm for name, one in samples.COMMANDS.items()}
        weights |= {(player, name): one.by_player for name, one in samples.COMMANDS.items()}
        tasty = [
            weight and weight * self._taste[name] + 8 * (name in self.wanted)
            for (_, name), weight in weights.items()
        ]
        user, name = self.random.choices(list(weights), tasty)[0]
        self.wanted.discard(name)
        yield self.sampled(user, name)

    def _any_panel(self):
        user, kind = self.random.choice([(self.game.gm, "Gm"), (self._any_player(), "More")])
        yield from self._open_panel(user, kind)
        yield from self._any_button(user, [one for one in self.last.shown if one.reader == user])

    def _any_recent_button(self):
        user = self.random.choice([self._mostly_the_gm(), self._any_player()])
        yield from self._any_button(user, self._within_reach(user)[-RECENT_MESSAGES:])

    def _any_old_button(self):
        user = self.random.choice([GM, self.game.gm, self._any_player()])
        yield from self._any_button(user, self._within_reach(user))

    def _follow_up(self):
        """A form is filled in, and what a reply offers is often taken."""
        while self.game.stored.campaign and self.last.was_made and (user := self.last.move.user):
            last = self.last
            if last.form:
                answers = tuple(
                    self._answer(user, box["component"]) for box in last.form["components"]
                )
                yield Fill(user, answers, secret=last.move.secret)
                continue
            offers = [
                one._replace(controls=controls)
                for one in last.shown
                if one.line == last.move.line and one.is_visible_to(user)
                if (controls := [c for c in one.controls if self._is_tempting(one, c)])
            ]
            if not offers:
                return
            yield from self._any_button(user, offers)
            if self.last is last:
                return

    def _is_tempting(self, message, control):
        if control.kind in self.wanted:
            return True
        if message.reader and not message.embed:
            return self.random.random() < 0.7
        # A panel's buttons are left to the scene that opened it.
        is_for_now = self.last.kind not in ("More", "Gm") and control.kind not in ON_EVERY_CARD
        return is_for_now and self.random.random() < 0.6 / (1 + self.tapped[control.kind])

    def _open_panel(self, user, kind):
        if not any(kind in message.kinds for message in self._within_reach(user)):
            yield Command(user, "status")
        yield from self.tap_on(user, self._within_reach(user), kind)

    def _any_button(self, user, messages):
        offered = [(message, control) for message in messages for control in message.controls]
        alike = Counter(control.kind for _, control in offered)
        weights = [self._appeal(control.kind) / alike[control.kind] for _, control in offered]
        if offered:
            message, control = self.random.choices(offered, weights)[0]
            yield from self._use(user, message, [control])

    def _appeal(self, kind):
        return (50 if kind in self.wanted else 0.1 if kind in SLOW_KINDS else 1) / (
            1 + self.tapped[kind]
        )

    def _use(self, user, message, controls):
        control, picks = self.random.choice(controls), ()
        if control.picks_a_user:
            picks = (User(self._any_player()),)
        elif control.entries:
            count = self.random.randint(1, min(control.most_picks, len(control.entries)))
            picks = tuple(self.random.sample(list(control.entries), count))
        self.tapped[control.kind] += 1
        self.wanted.discard(control.kind)
        is_secret = self._is_secret(message)
        if control.kind in ABOUT_THEIR_MESSAGE or not is_secret:
            yield Tap(user, control.kind, control.label, message.line, picks, secret=is_secret)

    def _is_secret(self, message):
        return message.reader in (GM, DEPUTY) and message.line in self._secret_lines

    def _answer(self, user, box):
        """For one field of a form: a menu's entry by its number, a stat, or dice."""
        if "options" in box:
            return self.random.randrange(len(box["options"]))
        low, _, high = box.get("placeholder", "").partition(" to ")
        if high.isdecimal():
            fresh = str(self.random.randint(int(low), min(int(high), int(low) + 45)))
            return self.random.choice([box.get("value") or fresh, fresh])
        return "" if "unusual" in low else self._dice_for(user, box["custom_id"])

    def _dice_for(self, user, field):
        """A field of **Enter dice** is named by its character's id. Any other is a correction."""
        advance = self.game.stored.world.advance
        if advance and field.isdecimal() and (run := advance.run_of(int(field))):
            return self.typist(user).dice(run.waiting_for)
        rolls = (roll for run in advance.runs for roll in run.rolls.values()) if advance else ()
        faces = next((roll.faces for roll in rolls if roll.entered), (1,))
        return " ".join(str(self.random.choice([1, 2, 6])) for _ in faces)

    def _within_reach(self, user):
        """Buttons in direct messages are left alone, as they only link to the channel."""
        channels = self.game.table.channel.id, self.game.other_channel.id
        messages = [one for one in self.game.screen.visible_to(user) if not self._is_secret(one)]
        return [one for one in messages if one.controls and one.channel_id in channels]

    def _mostly_the_gm(self):
        """Now and then, one who was GM or never has been."""
        return self.game.gm if self.random.random() < 0.93 else self.random.choice([GM, DEPUTY])

    def _any_player(self):
        owners = [self.game.name_of(one.owner) for one in self.game.stored.world.characters]
        return self.random.choice([*PLAYERS, *[name for name in owners if name in PLAYERS] * 4])

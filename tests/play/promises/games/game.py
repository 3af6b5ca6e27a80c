"""One game on a server of its own. It makes moves as a user would, and notes what came of each."""

from dataclasses import dataclass, field

from tests.play.promises.games import stored
from tests.play.promises.games.moves import (
    DEPUTY,
    GM,
    PLAYERS,
    Command,
    File,
    Fill,
    LastExport,
    Move,
    Role,
    Tap,
    User,
    Wait,
)
from tests.play.promises.games.screen import Screen, Shown, kind_of
from tests.table import Table

# A private text with one of these asks a question, and is no refusal.
ANSWERS = {"Resume", "Reroll", "DeleteCampaign", "ForgetMe"}


@dataclass(eq=False)
class Turn:
    """A move, and what came of it."""

    move: Move
    before: stored.Stored
    after: stored.Stored
    # The id of the newest message that there was before it.
    newest_before: int
    # The messages that it posted or edited.
    shown: list[Shown] = field(default_factory=list)
    rolled: list = field(default_factory=list)
    # The message that was tapped, as it stood then.
    tapped: Shown | None = None
    # The kind of button, menu or form that was used.
    kind: str = ""
    form: dict | None = None
    # False if its button or form was not there, as can happen once a script is shortened.
    was_made: bool = True
    # Seconds into the game.
    ended_at: int = 0
    # Even an edit that changes no word marks its message as edited.
    edits: int = 0

    @property
    def refusal(self):
        # Removing a user's data is no commit, and is confirmed in the manner of a refusal.
        is_unchanged = self.before.version == self.after.version and self.kind != "ForgetMe"
        texts = (one for one in self.shown if one.reader and not (one.embed or one.files))
        found = (one.text for one in texts if not one.kinds & ANSWERS)
        has_public_part = any(one.id > self.newest_before and not one.reader for one in self.shown)
        return next(found, "") if is_unchanged and not has_public_part else ""

    @property
    def new_steps(self):
        return [step for key, step in self.after.steps.items() if key not in self._earlier_steps]

    @property
    def undone(self):
        return self._swapped(is_undone=True)

    @property
    def redone(self):
        return self._swapped(is_undone=False)

    @property
    def is_in_one_campaign(self):
        before, after = self.before.campaign, self.after.campaign
        return bool(before and after and before.id == after.id)

    @property
    def _earlier_steps(self):
        return self.before.steps if self.is_in_one_campaign else {}

    def _swapped(self, is_undone):
        for key, was in self._earlier_steps.items():
            now = self.after.steps.get(key, was)
            if bool(now.undone_by) == is_undone != bool(was.undone_by):
                return now
        return None


class Game:
    def __init__(self, env, settings, dice, seed):
        self.table, self.dice, self.seed = Table(env, settings), dice, seed
        table = self.table
        self.role = table.guild.create_role("Deputies")
        self.users = {GM: table.gm, DEPUTY: table.join(DEPUTY, roles=[self.role])}
        self.users |= dict(zip(PLAYERS, table.players, strict=False))
        self.other_channel = table.guild.create_text_channel("other")
        self.screen = Screen(env, [table.channel, self.other_channel], self.users)
        self.stored = stored.Stored(None, {})
        self.turns = []
        self.last_export = None
        self._line, self._with_form = 0, None

    def name_of(self, user_id):
        return next((name for name, user in self.users.items() if user.id == user_id), None)

    def is_gm(self, name, at=None):
        people = (at or self.stored).game.people
        has_the_role = name == DEPUTY and self.role.id in people.gm_roles
        is_named = self.users[name].id in people.gms or has_the_role
        return is_named if people.importer is None else self.users[name].id == people.importer

    @property
    def gm(self):
        """One who has a GM's rights now."""
        return DEPUTY if self.stored.campaign and not self.is_gm(GM) else GM

    async def make(self, move):
        """A move with no line is a check's own, and counts as part of the move before it."""
        self._line = move.line or self._line
        if not move.secret:
            self.dice.luck = f"{self.seed} {self._line}"
        self.dice.rolled = []
        newest = max(self.screen.messages, default=0)
        turn = Turn(move, self.stored, self.stored, newest, rolled=self.dice.rolled)
        result = await self._act(move, turn)
        turn.was_made = result is not None or isinstance(move, Wait)
        assert result is None or result.acknowledged, "the bot did not answer"
        if move.line:
            turn.form = result and result.modal
            self._with_form = result if turn.form else None
        turn.after = self.stored = await self._read_stored()
        turn.shown, turn.ended_at = self.screen.refresh(self._line), self.screen.seconds_played
        turn.edits = self.screen.edits()
        if isinstance(move, Command) and move.name == "export" and result.response.attachments:
            self.last_export = await result.response.attachments[0].read()
        self.turns.append(turn)
        assert not any("went wrong" in one.text for one in turn.shown), "the bot met an error"
        return turn

    async def do(self, user, name, /, **options):
        return await self.make(Command(user, name, options))

    async def tap(self, user, message, kind):
        label = next(control.label for control in message.controls if control.kind == kind)
        return await self.make(Tap(user, kind, label, message.line, message_id=message.id))

    async def open_panel(self, user, kind):
        """From a new `/status`, whose buttons never go out of date."""
        status = await self.do(user, "status")
        holder = next((one for one in reversed(status.shown) if kind in one.kinds), None)
        return [status, await self.tap(user, holder, kind)] if holder else [status]

    async def aclose(self):
        """Without this, its clock and its reminders would go on during later games."""
        if self.stored.campaign:
            await delete_campaign(self.table, self.users[self.gm], self.table.channel)

    async def _act(self, move, turn):
        match move:
            case Command():
                return await self._type(move)
            case Tap():
                return await self._tap(move, turn)
            case Fill():
                return await self._fill(move, turn)
        await self.table.wait(move.seconds)
        if move.seconds and self.stored.clock_runs:
            # A command brings the clock up to date, a moment before its timer would have. This
            # one does so now, so that the time is not taken for the work of the next move.
            await self.users[PLAYERS[0]].slash(self.table.channel, "me")
        return None

    async def _type(self, move):
        if LastExport() in move.options.values() and not self.last_export:
            return None
        options = {name: self._value(value) for name, value in move.options.items()}
        channel = self.other_channel if move.elsewhere else self.table.channel
        return await self.users[move.user].slash(channel, move.name, **options)

    async def _tap(self, move, turn):
        turn.tapped, control = self._find(move)
        if control is None:
            return None
        turn.kind, user = control.kind, self.users[move.user]
        message = self.screen.to_tap(turn.tapped)
        if control.entries is None:
            return await user.click(message, custom_id=control.custom_id)
        picks = [control.entries.get(pick) or self._value(pick) for pick in move.picks]
        return await user.select(message, picks, custom_id=control.custom_id)

    def _find(self, tap):
        labels = {pick for pick in tap.picks if isinstance(pick, str)}
        # A reply and its secret part can have the same button. The public one is in every game.
        newest_first = reversed(self.screen.visible_to(tap.user))
        for message in sorted(newest_first, key=lambda one: one.reader is not None):
            is_meant = message.line == tap.on_line and tap.message_id in (None, message.id)
            for control in message.controls if is_meant else ():
                is_same = (control.kind, control.label) == (tap.kind, tap.label)
                if is_same and labels <= set(control.entries or ()):
                    return message, control
        return None, None

    async def _fill(self, move, turn):
        opener = next((one for one in reversed(self.turns) if one.move.line), None)
        if not (self._with_form and opener.move.user == move.user):
            return None
        fields, values = [one["component"] for one in opener.form["components"]], {}
        for box, answer in zip(fields, move.answers, strict=False):
            entries = [entry["value"] for entry in box.get("options", ())]
            if answer != "":
                values[box["custom_id"]] = [entries[answer % len(entries)]] if entries else answer
        if any(box.get("required") and box["custom_id"] not in values for box in fields):
            return None
        turn.kind = kind_of(opener.form["custom_id"])
        return await self.users[move.user].submit_modal(self._with_form, values)

    def _value(self, value):
        match value:
            case User(name):
                return self.users[name]
            case Role():
                return self.role
            case File(name, text):
                return name, text.encode()
            case LastExport():
                return "campaign.json", self.last_export
        return value

    async def _read_stored(self):
        now = await stored.read(self.table, self.table.channel, self.stored)
        if now.campaign is None and await self.table.campaign(self.other_channel):
            self.table.channel, self.other_channel = self.other_channel, self.table.channel
            return await stored.read(self.table, self.table.channel)
        return now


async def delete_campaign(table, gm, channel):
    await table.tap(gm, await gm.slash(channel, "campaign delete"), "Delete")

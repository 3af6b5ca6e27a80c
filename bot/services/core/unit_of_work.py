"""What a use case works on: the campaign, who is asking, and the changes made so far.

A use case never edits a `UnitOfWork`. Each `with_…` method returns a changed copy. Only `effort`,
`dice` and `time_rolls` change in place, and all the copies share them.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.services.core import projection
from bot.services.core.caller import Caller
from bot.services.core.consequences import Acted, CharacterEvents, Consequence
from bot.services.core.dice import BotDice
from bot.services.core.errors import AdvanceOpen
from bot.services.core.stored import limits
from bot.services.core.stored.game import Campaign, Game, Reminder, Table, World
from bot.services.core.stored.records import Scope
from rules.engine.character import Character, Identity
from rules.engine.effort import Effort
from rules.engine.ruleset import Ruleset
from rules.engine.text.narrator import Narrator
from rules.engine.timeline import Timeline
from rules.errors import Refusal
from rules.gametime.grammar import Reader
from rules.gametime.read_lengths import TimeRoll
from rules.registry import ruleset
from rules.wording import listed

E = TypeVar("E", bound=Consequence)

UNCONFIRMED = "This campaign was imported, and is on hold until its GM taps Confirm players."


def rules_of(table: Table) -> Ruleset:
    return ruleset(table.ruleset, table.options, table.rule_file)


def narrator_of(table: Table, *, secrets: bool = False) -> Narrator:
    """What puts game events into words: for everyone or, with `secrets`, for the GM alone."""
    shows_targets = secrets or not table.settings.secret_rolls
    return Narrator(rules_of(table), table.calendar, shows_targets, secrets)


class UnitOfWork(Struct, frozen=True):
    # The campaign before this command: as stored, plus any time that a running clock has added.
    campaign: Campaign
    caller: Caller
    # The game with this command's changes so far.
    game: Game
    effort: Effort
    dice: BotDice
    # What `reader` has rolled for typed times such as `1d5 hours`, for the reply to show.
    time_rolls: list[TimeRoll]
    consequences: tuple[Consequence, ...] = ()

    @classmethod
    def on(cls, campaign: Campaign, caller: Caller) -> "UnitOfWork":
        return cls(campaign, caller, campaign.game, Effort(), BotDice(), [])

    def for_new_try(self, effort: Effort) -> "UnitOfWork":
        """A copy for one try at the use case, with this allowance of work and the same dice."""
        self.dice.rewind()
        return replace(self, effort=effort, time_rolls=[])

    @property
    def before(self) -> Game:
        return self.campaign.game

    @property
    def table(self) -> Table:
        return self.game.table

    @property
    def world(self) -> World:
        return self.game.world

    @property
    def rules(self) -> Ruleset:
        return rules_of(self.game.table)

    @property
    def is_gm(self) -> bool:
        return self.caller.is_gm_of(self.before.people)

    @property
    def revision(self) -> int:
        """The campaign's revision number once this work is committed."""
        return self.campaign.revision + 1

    def narrator(self, *, secrets: bool = False) -> Narrator:
        return narrator_of(self.game.table, secrets=secrets)

    def narrator_for(self, *characters: projection.HasIdentity) -> Narrator:
        """A narrator for these characters. Text about a hidden one is private, so it tells all."""
        return self.narrator(secrets=projection.is_secret(*characters))

    def public(self) -> "UnitOfWork":
        """A copy without the secrets that players may not know. It must never be stored."""
        campaign = projection.to_players(self.campaign)
        return replace(self, campaign=campaign, game=projection.for_players(self.game))

    def moment(self, minute: int) -> str:
        return self.game.table.calendar.moment(minute)

    def reader(self, now: int | None = None) -> Reader:
        """What reads a typed time, such as `8h` or `dawn`, counting from `now` or the clock."""
        now = self.world.clock if now is None else now
        return Reader(self.table.calendar, now, self.dice.face, self.time_rolls)

    def timeline(self, character: Character, now: int | None = None) -> Timeline:
        """The character at `now`, ready to be played forward. The default is their own present."""
        if now is None:
            now = self.world.clock if character.benched_at is None else character.benched_at
        return Timeline(self.rules, character, now, self.table.calendar, self.effort)

    def all_of(self, kind: type[E]) -> list[E]:
        return [one for one in self.consequences if type(one) is kind]

    def require_gm(self, deed: str) -> None:
        if not self.is_gm:
            self.require_confirmed()
            raise Refusal(f"Only this campaign's GM can {deed}. More has what a player can do.")

    def require_confirmed(self) -> None:
        """After an `/import`, refuse everyone but the importer until they confirm the players."""
        if self.game.people.importer not in (None, self.caller.user_id):
            raise Refusal(UNCONFIRMED)

    def require_arrived(self) -> None:
        """Refuse if an advance is still waiting for rolls."""
        if (advance := self.world.open_advance) and (card := self.world.card):
            names = listed([run.start.name for run in advance.waiting])
            text = f"An advance is open and waiting for {names}. Finish it, then try again."
            raise AdvanceOpen(
                text, card.id, to_gm=self.is_gm, to_roller=self.caller.user_id in self.world.awaited
            )

    def with_effort(self, effort: Effort) -> "UnitOfWork":
        return replace(self, effort=effort)

    def picking(self, ids: Iterable[int]) -> "UnitOfWork":
        """As if the caller had chosen these characters in a picker."""
        return replace(self, caller=replace(self.caller, picked=tuple(ids)))

    def with_game(self, game: Game) -> "UnitOfWork":
        return replace(self, game=game)

    def with_table(self, **fields: Any) -> "UnitOfWork":
        return replace(self, game=replace(self.game, table=replace(self.table, **fields)))

    def with_people(self, **fields: Any) -> "UnitOfWork":
        return replace(self, game=replace(self.game, people=replace(self.game.people, **fields)))

    def with_world(self, **fields: Any) -> "UnitOfWork":
        return replace(self, game=replace(self.game, world=replace(self.world, **fields)))

    def with_campaign(self, **fields: Any) -> "UnitOfWork":
        return replace(self, campaign=replace(self.campaign, **fields))

    def with_characters(self, changed: Sequence[Character]) -> "UnitOfWork":
        """Replace the characters who have these ids, and add any who are new."""
        by_id = {character.id: character for character in (*self.world.characters, *changed)}
        return self.with_world(characters=tuple(by_id.values()))

    def with_renamed(self, identity: Identity) -> "UnitOfWork":
        """Give a character a new name or group. The latest advance's card shows it too."""
        character, advance = self.world.character(identity.id), self.world.advance
        assert character is not None

        def renamed(one: Character) -> Character:
            new = replace(one.identity, name=identity.name, group=identity.group)
            return replace(one, identity=new)

        work, run = (
            self.with_characters([renamed(character)]),
            advance and advance.run_of(identity.id),
        )
        if not (advance and run):
            return work
        if projection.is_secret(character) and not projection.is_secret(run):
            # The card shows them from before they were hidden, and must keep their old name.
            return self.with_timelines([self.timeline(renamed(character))])
        new = replace(run, start=renamed(run.start), end=renamed(run.end))
        runs = tuple(new if one is run else one for one in advance.runs)
        return work.with_world(advance=replace(advance, runs=runs))

    def without_characters(self, ids: Collection[int]) -> "UnitOfWork":
        kept = (character for character in self.world.characters if character.id not in ids)
        return self.with_world(characters=tuple(kept)) if ids else self

    def with_reminders(self, reminders: Iterable[Reminder]) -> "UnitOfWork":
        in_order = sorted(set(reminders), key=lambda r: (r.at, r.text, r.author or 0, r.every or 0))
        secrets = sum(reminder.secret for reminder in in_order)
        if max(secrets, len(in_order) - secrets) > limits.MAX_REMINDERS:
            raise Refusal(f"A campaign holds {limits.MAX_REMINDERS} reminders. Try /remind cancel.")
        return self.with_table(reminders=tuple(in_order))

    def with_timelines(self, timelines: Sequence[Timeline]) -> "UnitOfWork":
        """Store and log what a command did on these timelines.

        It counts as a change to each character, so they can no longer re-roll the last advance.
        """
        told = [CharacterEvents(one.character, one.events, one.chart_points) for one in timelines]
        changed = [replace(each.character, changes=each.character.changes + 1) for each in told]
        return self.with_characters(changed).plus(*told)

    def plus(self, *consequences: Consequence) -> "UnitOfWork":
        return replace(self, consequences=self.consequences + consequences)

    def as_step(self, action: str, scope: Scope = "parts", *, secret: bool = False) -> "UnitOfWork":
        """Make this work an undo step, which the log and `/undo` call `action`."""
        return self.plus(Acted(action, secret, scope))

    def as_step_for(
        self, command: str, characters: Sequence[projection.HasIdentity]
    ) -> "UnitOfWork":
        """Like `as_step`, for a command about these characters.

        The step names only the visible ones. If all are hidden, it names those, and is secret.
        """
        visible = projection.visible(characters)
        names = dict.fromkeys(character.identity.name for character in visible or characters)
        return self.as_step(f"{command} {listed(list(names), most=5)}", secret=not visible)

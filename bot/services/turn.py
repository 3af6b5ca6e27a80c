"""One command's working copy of a campaign. A use case changes it; `ledger` saves it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bot.services.caller import Caller
from bot.services.errors import AdvanceOpen
from bot.services.model import Campaign, Game, Note, Scope, Step
from bot.store.writes import Write
from rules.character import Character
from rules.errors import Refusal
from rules.events import Event, Mark
from rules.registry import ruleset
from rules.timeline import Timeline
from rules.wording import listed

UNCONFIRMED = "This campaign was imported, and is on hold until its GM taps Confirm players."


class Happening(NamedTuple):
    character: Character
    events: Sequence[Event]
    marks: Sequence[Mark]


class Turn:
    def __init__(self, campaign: Campaign, caller: Caller, game: Game | None = None) -> None:
        self.campaign = campaign
        self.caller = caller
        # The game as the command found it: `campaign.game`, plus any running clock's drift.
        self.opening = self.game = game or campaign.game
        self.rules = ruleset(self.game.ruleset, self.game.settings.options)
        self.is_gm = caller.is_gm_of(self.game)
        self.revision = campaign.revision + 1

        # For the log and the undo stack.
        self.action = ""
        self.secret = False
        self.step: Step | None = None
        self.keeps_redo = False
        self.happenings: list[Happening] = []
        # For reminders: ping everyone awaited, and these owners too.
        self.calls_for_rolls = False
        self.alerted: set[int] = set()
        self.undoes_advance = False
        self.timed_out = False
        # News for the channel that has no card to stand on, and private news for the GM.
        self.bulletins: list[Note] = []
        self.notices: list[str] = []
        self.writes: list[Write] = []

    @property
    def veil(self) -> bool:
        """Whether public text must keep dice and targets back."""
        return self.game.settings.secret_rolls

    def require_gm(self, deed: str) -> None:
        if not self.is_gm:
            self.require_confirmed()
            raise Refusal(f"Only this campaign's GM can {deed}. /campaign gm shows who that is.")

    def require_confirmed(self) -> None:
        if self.game.importer not in (None, self.caller.user_id):
            raise Refusal(UNCONFIRMED)

    def require_arrived(self) -> None:
        game = self.game
        if game.open_advance and game.card:
            names = listed([run.start.name for run in game.open_advance.waiting])
            text = f"An advance is open and waiting for {names}. Finish it, then try again."
            raise AdvanceOpen(text, game.card.id, to_gm=self.is_gm)

    def update(self, **changes: Any) -> None:
        self.game = replace(self.game, **changes)

    def become(self, game: Game) -> None:
        """Go on with another game, whose rules may differ."""
        self.game = game
        self.rules = ruleset(game.ruleset, game.settings.options)

    def record(self, action: str, scope: Scope = "table", *, secret: bool = False) -> None:
        """Make this turn a change of its own, which one `/undo` takes back."""
        self.action, self.secret = action, secret
        self.step = Step(self.revision, self.caller.user_id, action, secret, scope)
        self.enter(scope)

    def enter(self, scope: Scope) -> None:
        """What making, undoing and redoing a change of this scope have in common."""
        if scope == "table":
            self._forgo_drift()
        elif scope == "time":
            # After a jump, those minutes and character ids may belong to other tests.
            self.campaign = replace(self.campaign, clock_dice=())

    def _forgo_drift(self) -> None:
        """Leave a running clock's drift unsaved, since saving it would close the last advance."""
        if self.opening is not self.campaign.game:
            self.opening = self.campaign.game
            self.game = self.game.with_world_of(self.opening)

    def record_for(self, command: str, characters: Sequence[Character]) -> None:
        """Record a change to characters, without naming a hidden one where players can read it."""
        visible = [character.name for character in characters if not character.hidden]
        names = visible or [character.name for character in characters]
        self.record(f"{command} {listed(names, most=5)}", "characters", secret=not visible)

    def timeline(self, character: Character) -> Timeline:
        now = self.game.clock if character.benched_at is None else character.benched_at
        return Timeline(self.rules, character, now)

    def keep(self, timelines: Sequence[Timeline]) -> None:
        """Take over what was done on these timelines, and log it."""
        changed = {}
        for timeline in timelines:
            character = timeline.character
            changed[character.id] = character
            self.happenings.append(Happening(character, timeline.events, timeline.marks))
        kept = [changed.pop(character.id, character) for character in self.game.characters]
        self.set_characters([*kept, *changed.values()])

    def set_characters(self, characters: Iterable[Character]) -> None:
        """Any change to a character ends the chance to amend the last advance."""
        advance = self.game.advance
        if advance and not advance.sealed:
            advance = replace(advance, sealed=True)
        self.update(characters=tuple(characters), advance=advance)

    def new_character_id(self) -> int:
        # Outside the game, so that an id is not given out again after an undo.
        self.campaign = replace(
            self.campaign, last_character_id=self.campaign.last_character_id + 1
        )
        return self.campaign.last_character_id

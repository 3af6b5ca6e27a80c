"""`/campaign settings` and `/campaign gm`."""

from dataclasses import dataclass, replace

from bot.services.limits import MAX_GMS
from bot.services.model import Pace, Settings
from bot.services.report import Line, Report
from bot.services.turn import Turn
from rules.character import MAX_NAME
from rules.errors import Refusal, quoted
from rules.gametime import HOUR, span
from rules.grammar import parse_duration
from rules.names import clean_text
from rules.stats import Field, usual_values
from rules.wording import dotted, listed

# Minutes until the nudge and until the deadline.
PACES: dict[Pace, tuple[int, int | None]] = {"live": (5, None), "post": (24 * HOUR, 48 * HOUR)}


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the GM typed. None leaves a setting as it is."""

    name: str | None = None
    pace: Pace | None = None
    nudge: str | None = None
    deadline: str | None = None
    entered_dice: bool | None = None
    secret_rolls: bool | None = None
    board: bool | None = None
    option: str | None = None
    value: str | None = None


def paced(settings: Settings, pace: Pace) -> Settings:
    nudge, deadline = PACES[pace]
    return replace(settings, pace=pace, nudge=nudge, deadline=deadline)


def change_settings(turn: Turn, wishes: Wishes) -> Report:
    changing = wishes != Wishes()
    if changing:
        turn.require_gm("change its settings")
        name = clean_text(wishes.name, MAX_NAME, "name") if wishes.name else turn.game.name
        turn.update(name=name, settings=_wished(turn.game.settings, wishes))
        if wishes.option or wishes.value:
            _set_option(turn, wishes.option or "", wishes.value or "")
        turn.record("/campaign settings", "characters" if wishes.option else "table")
    settings = turn.game.settings
    options = usual_values(turn.rules.options) | settings.options
    lines = [
        Line(turn.rules.title, dotted(*(f"{key} {value}" for key, value in options.items()))),
        Line("Pace", settings.pace),
        Line("Nudge", f"after {span(settings.nudge)}" if settings.nudge else "off"),
        Line("Deadline", f"I roll after {span(settings.deadline)}" if settings.deadline else "off"),
        Line("Entered dice", on_off(settings.entered_dice)),
        Line("Secret rolls", on_off(settings.secret_rolls)),
        Line("Board", on_off(settings.board)),
    ]
    return Report(turn.game.name, lines, private=not changing)


def find_option(turn: Turn, name: str) -> Field | None:
    return next((option for option in turn.rules.options if option.is_called(name)), None)


def change_gms(
    turn: Turn, user: int | None, role: int | None, *, remove: bool, only: bool
) -> Report:
    """Add or remove a GM, or with `only` hand the campaign over. Given nobody, list them."""
    game, changing = turn.game, bool(user or role)
    if not changing and (remove or only):
        raise Refusal("Say whom you mean, with user or role.")
    if changing:
        if not turn.caller.manages_server:
            turn.require_gm("change its GMs (so can anyone with Manage Server)")
        if remove and only:
            raise Refusal("Choose either remove or only, not both.")
        gms = _with(() if only else game.gms, user, remove)
        roles = _with(() if only else game.gm_roles, role, remove)
        if not (gms or roles):
            raise Refusal("A campaign needs a GM. Add another before removing the last.")
        if max(len(gms), len(roles)) > MAX_GMS:
            raise Refusal(f"A campaign has {MAX_GMS} GMs at most. Give a role the right instead.")
        importer = game.importer
        if importer is not None and importer not in gms:
            importer = user if user in gms else turn.caller.user_id
        turn.update(gms=gms, gm_roles=roles, importer=importer)
        turn.record("/campaign gm")
    line = Line("GM", "", users=turn.game.gms, roles=turn.game.gm_roles)
    return Report(game.name, [line], private=not changing)


def on_off(switch: bool) -> str:
    return "on" if switch else "off"


def means_off(text: str) -> bool:
    return text.strip().casefold() in ("off", "none", "never", "no", "0")


def _with(ids: tuple[int, ...], one: int | None, remove: bool) -> tuple[int, ...]:
    if one is None:
        return ids
    if remove and one not in ids:
        raise Refusal("They are not a GM here. /campaign gm alone shows who is.")
    return tuple(other for other in ids if other != one) + (() if remove else (one,))


def _wished(settings: Settings, wishes: Wishes) -> Settings:
    if wishes.pace:
        settings = paced(settings, wishes.pace)
    if wishes.nudge:
        settings = replace(settings, nudge=_delay(wishes.nudge))
    if wishes.deadline:
        settings = replace(settings, deadline=_delay(wishes.deadline))
    switches = {name: getattr(wishes, name) for name in ("entered_dice", "secret_rolls", "board")}
    return replace(settings, **{name: on for name, on in switches.items() if on is not None})


def _delay(text: str) -> int | None:
    return None if means_off(text) else parse_duration(text)


def _set_option(turn: Turn, name: str, value: str) -> None:
    option = find_option(turn, name)
    if option is None:
        keys = listed([option.key for option in turn.rules.options], "or") or "none"
        raise Refusal(f"{turn.rules.title} has no option {quoted(name)}. Its options: {keys}.")
    settings = turn.game.settings
    settings = replace(settings, options=settings.options | {option.key: option.read(value)})
    turn.require_arrived()
    # The last advance goes, since a replay under other rules would tell another story.
    turn.become(replace(turn.game, settings=settings, advance=None, card=None))
    turn.keep([turn.timeline(character) for character in turn.game.characters])

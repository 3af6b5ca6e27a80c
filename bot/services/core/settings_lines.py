"""Lists a campaign's settings, one to a line. Comparing two lists shows what a command changed."""

from bot.services.core.report import Line, on_off
from bot.services.core.unit_of_work import UnitOfWork
from rules.gametime import HOUR, Calendar
from rules.registry import RULESETS
from rules.stats import usual_values


def settings_lines(work: UnitOfWork) -> list[Line]:
    settings, options = work.table.settings, RULESETS[work.table.ruleset].options
    values, span = usual_values(options) | work.table.options, Calendar().span
    return [
        Line("Rules", work.rules.title),
        *(Line(option.label, option.explained(values[option.key])) for option in options),
        Line("Pace", settings.pace),
        Line("Nudge", f"after {span(settings.nudge, 0)}" if settings.nudge else "off"),
        Line(
            "Deadline", f"I roll after {span(settings.deadline, 0)}" if settings.deadline else "off"
        ),
        Line("Entered dice", on_off(settings.entered_dice)),
        Line("Secret rolls", on_off(settings.secret_rolls)),
        Line("Board", on_off(settings.board)),
    ]


def clock_state(work: UnitOfWork) -> str:
    world = work.world
    if world.running is None:
        return ""
    hourly = work.table.calendar.span(max(1, round(world.running.rate * HOUR)), world.clock)
    pace = f"{hourly} of game time per real hour"
    if world.running.paused:
        return f"paused, at {pace}"
    return f"holding for rolls, then {pace}" if world.is_waiting else f"running at {pace}"


def table_lines(work: UnitOfWork) -> list[Line]:
    """The settings, and also the name, calendar, clock, presets and reminders."""
    table, told = work.table, work.world.reminded_until
    secrets = [
        Line("Preset", work.narrator().describe_dose(dose, 0), for_gm=True)
        for dose in table.presets
    ]
    secrets += [Line("Reminder", r.text, for_gm=True) for r in table.reminders if r.next_due(told)]
    return [
        Line("Name", table.name),
        *settings_lines(work),
        Line("Calendar", table.calendar.describe(work.before.world.clock)),
        Line("Clock", clock_state(work) or "moves only with /advance"),
        *secrets,
    ]

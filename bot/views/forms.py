"""Builds the forms for a character's stats and for real dice, and reads what users fill in."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ui

from bot.services.advance.replay import News
from bot.services.advance.rerolling import key
from bot.services.characters.joining import StatsForm
from bot.services.core.campaigns import Done
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons, controls, refusals
from bot.views.advance import card
from bot.views.controls import MenuEntry
from bot.views.message import Message
from bot.views.text import clip
from rules.engine.advance import Run
from rules.engine.text.narrator import Narrator
from rules.stats import NumberKind, ScoreOrBonus

# Discord allows at most this many fields in one form.
MAX_FIELDS = 5
# Enough characters for the dice of one test, even the largest pool as a dice bot prints it.
MAX_DICE_TEXT = 200
NO_ANSWERS: Mapping[str, str] = {}


def draw_stats_form(target: buttons.Button, stats: StatsForm) -> ui.Modal:
    form = ui.Modal(title=clip(stats.title, 45), custom_id=target.custom_id)
    for field in stats.fields[:MAX_FIELDS]:
        value = str(stats.values.get(field.key, ""))
        entry: ui.Item[Any]
        required = field.required or field.key in stats.required
        if field.choices:
            options = [discord.SelectOption(label=c, default=c == value) for c in field.choices]
            entry = ui.Select(custom_id=field.key, options=options, required=required)
        else:
            entry = ui.TextInput(
                custom_id=field.key,
                default=value or None,
                placeholder=f"{field.low} to {field.high}" if required else "Only if unusual",
                required=required,
                max_length=20,
            )
        form.add_item(ui.Label(text=field.label, component=entry))
    return form


def ask_score_or_bonus(
    question: ScoreOrBonus, targets: Mapping[NumberKind, buttons.Button]
) -> Message:
    """Ask whether a number is a score or a bonus. Each answer's button shows its result."""
    message = refusals.private_text(str(question))
    message.rows = [
        [
            targets[kind].to_control(f"{kind.capitalize()}: {result}")
            for kind, result in question.results.items()
        ]
    ]
    return message


def draw_dice_form(
    done: Done[list[Run]], place: buttons.Place, typed: Mapping[str, str] = NO_ANSWERS
) -> ui.Modal:
    """Return a form with a box for each character who has to roll, filled in from `typed`."""
    runs, narrator = done.result, narrator_of(done.campaign.game.table)
    target = buttons.DiceForm(*card.card_ref(done.campaign, place))
    form = ui.Modal(title="Enter your dice, in the order rolled", custom_id=target.custom_id)
    for run in runs[:MAX_FIELDS]:
        first = f"First: {narrator.describe_awaited_test(run)}"
        entry: ui.Item[Any] = ui.TextInput(
            custom_id=str(run.start.id),
            default=typed.get(str(run.start.id)),
            placeholder="One or more, with spaces between",
            required=len(runs) == 1,
            max_length=2000,
        )
        form.add_item(
            ui.Label(text=clip(run.start.name, 45), description=clip(first, 100), component=entry)
        )
    return form


def draw_correction_form(
    done: Done[News], place: buttons.Place, typed: Mapping[str, str] = NO_ANSWERS
) -> ui.Modal:
    """Return the form in which the GM picks a mistyped roll and gives its real dice."""
    target = buttons.CorrectionForm(*card.card_ref(done.campaign, place))
    form = ui.Modal(title="Correct a die", custom_id=target.custom_id)
    choices = menu_entries_for_rolls(
        narrator_of(done.campaign.game.table, secrets=True), done.result
    )
    which = ui.Select[Any](custom_id="roll", options=controls.select_options(choices))
    for option in which.options:
        option.default = option.value == typed.get("roll")
    form.add_item(ui.Label(text="Which roll was mistyped?", component=which))
    dice = ui.TextInput[Any](custom_id="dice", default=typed.get("dice"), max_length=MAX_DICE_TEXT)
    return form.add_item(ui.Label(text="What did the dice show?", component=dice))


def menu_entries_for_rolls(narrator: Narrator, rolls: News) -> list[MenuEntry]:
    """Return a menu entry for each roll, which gives its time, its character and its result."""
    moment = narrator.calendar.near_moment
    return [
        MenuEntry(key(c, e), f"{moment(e.minute)} · {c.name}", narrator.describe_event_briefly(e))
        for c, e in rolls
    ]


def read_answers(interaction: discord.Interaction[Any]) -> dict[str, str]:
    """Return what was typed or picked in a submitted form, by field. Blank fields are left out."""
    data: Mapping[str, Any] = interaction.data or {}
    answers = {}
    for holder in data.get("components", ()):
        # Discord sends a field inside either a row, which has several, or a label, which has one.
        for field in holder.get("components") or [holder.get("component", {})]:
            value = field.get("value") or "".join(field.get("values", ()))
            if value.strip():
                answers[field.get("custom_id")] = value.strip()
    return answers

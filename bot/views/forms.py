"""Forms: a ruleset's stats, and real dice."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ui

from bot.services.characters.joining import StatsForm
from bot.services.core.campaigns import Done
from bot.services.core.unit_of_work import narrator_of
from bot.views import buttons
from bot.views.text import clip
from rules.engine.advance import Run

MAX_FIELDS = 5


def stats_form(target: buttons.Button, stats: StatsForm) -> ui.Modal:
    form = ui.Modal(title=clip(stats.title, 45), custom_id=target.custom_id)
    for field in stats.fields[:MAX_FIELDS]:
        value = str(stats.values.get(field.key, ""))
        entry: ui.Item[Any]
        if field.choices:
            options = [discord.SelectOption(label=c, default=c == value) for c in field.choices]
            entry = ui.Select(custom_id=field.key, options=options, required=field.required)
        else:
            entry = ui.TextInput(
                custom_id=field.key,
                default=value or None,
                placeholder=f"{field.low} to {field.high}" if field.required else "Only if unusual",
                required=field.required,
                max_length=20,
            )
        form.add_item(ui.Label(text=field.label, component=entry))
    return form


def dice_form(done: Done[list[Run]], opened_by: buttons.OnAdvance) -> ui.Modal:
    runs, narrator = done.result, narrator_of(done.campaign.game.table)
    target = buttons.DiceForm(opened_by.card_id, done.campaign.revision, opened_by.on_card)
    form = ui.Modal(title="Enter your dice, in the order rolled", custom_id=target.custom_id)
    for run in runs[:MAX_FIELDS]:
        first = f"First: {narrator.awaited(run)}"
        entry: ui.Item[Any] = ui.TextInput(
            custom_id=str(run.start.id),
            placeholder="One or more, with spaces between",
            required=len(runs) == 1,
            max_length=2000,
        )
        form.add_item(
            ui.Label(text=clip(run.start.name, 45), description=clip(first, 100), component=entry)
        )
    return form


def answers(interaction: discord.Interaction[Any]) -> dict[str, str]:
    """What was typed or picked in a form, by field. Blank fields are left out."""
    data: Mapping[str, Any] = interaction.data or {}
    fields = (
        field
        for holder in data.get("components", ())
        for field in holder.get("components") or [holder.get("component", {})]
    )
    typed = ((f.get("custom_id"), f.get("value") or "".join(f.get("values", ()))) for f in fields)
    return {key: value.strip() for key, value in typed if value.strip()}

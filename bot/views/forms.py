"""Forms: a ruleset's stats, and real dice."""

from collections.abc import Mapping, Sequence
from typing import Any

import discord
from discord import ui

from bot.views.text import clip
from rules.advance import Run
from rules.gametime import moment
from rules.stats import Field

MAX_FIELDS = 5


def stats_form(
    target: str, name: str, fields: Sequence[Field], filled: Mapping[str, object]
) -> ui.Modal:
    form = ui.Modal(title=clip(name, 45), custom_id=target)
    for field in fields[:MAX_FIELDS]:
        value = str(filled.get(field.key, ""))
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


def dice_form(target: str, runs: Sequence[Run], *, veil: bool) -> ui.Modal:
    form = ui.Modal(title="Enter your dice, in the order rolled", custom_id=target)
    for run in runs[:MAX_FIELDS]:
        first = f"First: {run.standing.shown(veil=veil)} at {moment(run.waiting_at or 0)}"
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

"""`/log` and `/undo`."""

from functools import partial

from discord import app_commands
from discord.app_commands import describe

from bot.cogs.base import WHO, Cog
from bot.cogs.responder import Interaction
from bot.services.history import log, undo
from bot.views import history

# The longest `who` for `/log`. It has to fit in the custom ids of the page's buttons.
MAX_LOG_WHO = 70


class HistoryCog(Cog):
    @app_commands.command(description="Who did what, with every die")
    @describe(who=f"{WHO}. Default: everyone")
    async def log(
        self, interaction: Interaction, who: app_commands.Range[str, 1, MAX_LOG_WHO] | None = None
    ) -> None:
        await self.answer(
            interaction, log.page(who or ""), partial(history.draw_log_page, who=who or "")
        )

    @app_commands.command(description="Take back the last change")
    async def undo(self, interaction: Interaction) -> None:
        await self.answer(interaction, undo.undo(), history.draw_undo_or_redo)

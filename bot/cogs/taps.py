"""Buttons, menus and forms, routed by custom id. They share their services with the commands.

An id only says what is asked for: every service checks the caller's rights for itself.
"""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from discord.ext import commands

from bot.cogs.base import Cog
from bot.cogs.host import Interaction, Shown, chosen
from bot.services import advancing, details, founding, history, importing, logbook, privacy, rolling
from bot.services.campaigns import Done
from bot.services.turn import Turn
from bot.views import advances, controls, forms, records, refusals, reports
from bot.views.charts import MAX_CHARTED
from bot.views.message import Message
from rules.advance import Run
from rules.wording import counted

_ID = "([0-9]{1,19})"
# The card, the revision that the message showed, and whether the message is the card.
_ADVANCE = f":{_ID}:{_ID}:([01])"


class TapsCog(Cog):
    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        data: Any = interaction.data or {}
        if "custom_id" not in data:
            return
        route = re.fullmatch(f"{controls.PREFIX}:([a-z]+)(.*)", data["custom_id"])
        if route and route[1] in ROUTES:
            handler, pattern = ROUTES[route[1]]
            if arguments := re.fullmatch(pattern, route[2]):
                await handler(self, interaction, *arguments.groups())
                return
        await self.host.say(
            interaction, refusals.private_text("That button is out of date. Try /status.")
        )

    async def _answer_advance(
        self, interaction: Interaction, card: str, seen: str, on_card: str, *, action: str
    ) -> None:
        card_id, revision = int(card), int(seen)
        typed = {
            int(key): text for key, text in forms.answers(interaction).items() if key.isdecimal()
        }
        acts: dict[str, Callable[[Turn], Any]] = {
            "mine": lambda turn: rolling.roll_mine(turn, card_id),
            "one": lambda turn: rolling.roll_one(turn, card_id, revision),
            "entered": lambda turn: rolling.enter_dice(turn, card_id, revision, typed),
            "fate": lambda turn: rolling.spend_fate(
                turn, card_id, revision, *chosen(interaction)[:1]
            ),
            "rest": lambda turn: rolling.roll_the_rest(turn, card_id),
            "here": lambda turn: advancing.stop_here(turn, card_id),
            "there": lambda turn: advancing.stop_there(turn, card_id),
        }

        def view(done: Done[Any]) -> Message:
            if isinstance(done.result, rolling.FateChoice):
                return advances.fate_picker(done)
            if on_card == "1":
                return advances.redrawn(done)
            return advances.rolled(done) if done.result else advances.stopped(done)

        await self.host.play(interaction, acts[action], view, catch_up=False)

    async def _ask_for_dice(
        self, interaction: Interaction, card: str, _seen: str, on_card: str
    ) -> None:
        def form(done: Done[list[Run]]) -> Shown:
            target = controls.custom_id("entered", card, done.campaign.revision, on_card)
            return forms.dice_form(
                target, done.result, veil=done.campaign.game.settings.secret_rolls
            )

        await self.host.play(
            interaction, lambda turn: rolling.awaiting_dice(turn, int(card)), form, catch_up=False
        )

    async def _continue(self, interaction: Interaction, card: str, *_: str) -> None:
        await self.host.play(
            interaction,
            lambda turn: advancing.continue_on(turn, int(card)),
            advances.advanced,
            slow=True,
        )

    async def _details(
        self, interaction: Interaction, card: str, page: str | None, *, action: str
    ) -> None:
        def view(done: Done[Any]) -> Message:
            message = reports.paged(done.result, int(page or 0), action, card, "page")
            message.replaces = page is not None
            return message

        act = partial(details.details, card_id=int(card), for_gm=action == "secrets")
        await self.host.answer(
            interaction,
            lambda caller: self.host.campaigns.play(caller, act, catch_up=False),
            view,
            slow_view=True,
        )

    async def _redo(self, interaction: Interaction, step: str) -> None:
        await self.host.answer(
            interaction,
            lambda caller: history.redo(self.host.campaigns, caller, int(step)),
            records.rewound,
        )

    async def _log(self, interaction: Interaction, before: str, names: str) -> None:
        await self.host.answer(
            interaction,
            lambda caller: logbook.page(self.host.campaigns, caller, names, int(before)),
            partial(records.log_page, names=names, first=before == "0", replaces=True),
        )

    async def _timeline(self, interaction: Interaction, names: str) -> None:
        service = partial(logbook.timeline, self.host.campaigns, names=names, most=MAX_CHARTED)
        await self.host.answer(interaction, service, records.timeline, slow_view=True)

    async def _download(self, interaction: Interaction, names: str) -> None:
        service = partial(logbook.download, self.host.campaigns, names=names)
        view = partial(records.log_download, limit=interaction.filesize_limit)
        await self.host.answer(interaction, service, view, slow_view=True)

    async def _confirm(self, interaction: Interaction, book: str) -> None:
        await self.host.report(interaction, lambda turn: importing.confirm_players(turn, int(book)))

    async def _delete(self, interaction: Interaction, campaign: str) -> None:
        await self.host.answer(
            interaction,
            lambda caller: founding.delete(self.host.campaigns, caller, int(campaign)),
            reports.show,
        )

    async def _forget(self, interaction: Interaction) -> None:
        await self.host.answer(
            interaction,
            lambda caller: privacy.forget_user(
                self.host.campaigns, interaction.user.id, caller.now
            ),
            lambda count: refusals.private_text(
                f"Your data is removed from {counted(count, 'campaign')}."
            ),
        )

    async def _later(self, interaction: Interaction, token: str) -> None:
        await self.host.resume(interaction, token)


# Each action's handler, and the arguments that follow the action in its custom id.
ROUTES: dict[str, tuple[Callable[..., Awaitable[None]], str]] = {
    **{
        action: (partial(TapsCog._answer_advance, action=action), _ADVANCE)
        for action in ("mine", "one", "entered", "fate", "rest", "here", "there")
    },
    **{
        action: (partial(TapsCog._details, action=action), f":{_ID}:(?:page:{_ID}|[0-9]+:[01])")
        for action in ("details", "secrets")
    },
    "dice": (TapsCog._ask_for_dice, _ADVANCE),
    "continue": (TapsCog._continue, _ADVANCE),
    "redo": (TapsCog._redo, f":{_ID}"),
    "log": (TapsCog._log, ":([0-9]{1,18}):(.*)"),
    "timeline": (TapsCog._timeline, ":(.*)"),
    "download": (TapsCog._download, ":(.*)"),
    "confirm": (TapsCog._confirm, f":{_ID}"),
    "delete": (TapsCog._delete, f":{_ID}"),
    "forget": (TapsCog._forget, ""),
    "later": (TapsCog._later, ":(.*)"),
}

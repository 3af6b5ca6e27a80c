"""The part of the tour in which time passes. It skips what a ruleset or the dice don't offer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.services.core.unit_of_work import rules_of
from rules.engine.ruleset import Situation
from rules.registry import HOUSE
from tools.bench import heavy
from tools.bench.samples import LARGE
from tools.bench.seat import Seat, offers
from tools.loopback import Message, User


async def _tap_any(seat: Seat, message: Message, *labels: str) -> None:
    for label in labels:
        if offers(message, label):
            await seat.tap(message, label)


async def _fate(seat: Seat) -> None:
    if seat.game.table.ruleset != "dark-heresy":
        return
    async with _failing_twice(seat) as (card, player):
        await seat.tap(await seat.panel(card), "Stop there")
    async with _failing_twice(seat) as (card, player):
        spending = await seat.tap(await seat.panel(card, player), "Spend Fate")
        await seat.pick(await seat.follow_up(spending, "Pick the failure"), "Pick the failure")
    async with _failing_twice(seat) as (card, player):
        await seat.slash("roll", player, fate=True, dice="1")
        question = await seat.tap(await seat.panel(card, player), "Spend Fate")
        await seat.tap(question.original, "Re-roll anyway")


@asynccontextmanager
async def _failing_twice(seat: Seat) -> AsyncIterator[tuple[Message, User]]:
    """A newcomer enters two failures and collapses. Afterwards they leave, and the rest recover."""
    player = seat.fake.add_user(seat.guild)
    await seat.slash("character add", player, name="Mira", stats="T32 WP35 Int30")
    await seat.slash("adjust", who="Mira", fatigue=2)
    card = await seat.slash("advance", time="50h")
    await seat.slash("roll", player, dice="99 99")
    yield card, player
    await _tap_any(seat, await seat.panel(card), "Roll the rest")
    await seat.slash("character remove", who="Mira")
    await seat.slash("advance", time="30d", mode="downtime")


async def _orders(seat: Seat) -> None:
    player = seat.players[0]
    await seat.slash("effect", name="Tonic", duration="6h", modifier=10, save=True, players=True)
    status = await seat.slash("status")
    await seat.tap(status, "Sleep", player)
    more = await seat.panel(status, player)
    for label in ("Wake", "Rest", "Forecast"):
        await seat.tap(more, label)
    await seat.pick(more, "Take")
    panel = await seat.panel(status)
    for label in ("Party sleeps", "Wake party", "+1h", "Undo"):
        await seat.tap(panel, label)
    await _tap_any(seat, await seat.slash("sleep", who="party", duration="5m"), "Sleep until")
    await seat.slash("wake", who="party")
    await seat.slash("rest", who="party", duration="1h")
    warned = await seat.slash("routine", pattern="nightly", who="party", asleep="1h")
    await _tap_any(seat, warned, "Sleep longer")
    await seat.slash("routine", pattern="none", who="party")
    await seat.slash("wake", who="party")
    await seat.slash("adjust", who="party", awake="2h")
    await seat.slash("effect", name="Tonic", who="party")
    await seat.slash("remind", time="dawn", note="The gates open")
    await seat.slash("remind")


async def _watches(seat: Seat) -> None:
    pairs = "Hero 1 + Hero 2, Hero 3 + Hero 4, Hero 5 + Hero 6"
    teams = heavy.LARGEST_SEARCHED_ROTA if len(seat.players) == LARGE else pairs
    await _tap_any(seat, await seat.slash("watch", who=teams, duration="1h"), "Take that rota")
    await seat.slash("watch", who="party", every="1d")
    await seat.slash("advance", time="7d", mode="auto")
    await seat.slash("undo")
    await seat.tap(await _new_panel(seat), "End rotas")
    await seat.open("wake", who="party", may_refuse=True)


async def _nights(seat: Seat) -> None:
    """A camp that is disturbed, a bedtime that is skipped, and one that is forgotten."""
    await seat.slash("advance", time="21:00", mode="downtime")
    status = await seat.slash("status")
    await seat.tap(await seat.panel(status), "Set a watch")
    await seat.slash("advance", time="2h", mode="auto")
    await seat.slash("wake", who="party")
    await seat.tap(await seat.panel(status), "Back to sleep")
    await seat.slash("advance", time="2d", mode="downtime")
    await seat.slash("routine", pattern="nightly", who="party")
    await seat.tap(await seat.panel(status, seat.players[0]), "Stay up")
    await seat.slash("routine", pattern="none", who="party")
    sleepless = await seat.open("advance", time="10d", mode="auto")
    await seat.tap(await seat.follow_up(sleepless, "Sleep nightly"), "Sleep nightly")
    await seat.slash("routine", pattern="none", who="party")


async def _called_tests(seat: Seat) -> None:
    body = seat.game.world.characters[0].body
    if rules_of(seat.game.table).simulation.called_test(body, Situation()) is None:
        return
    await seat.slash("test", who="party", name="Forced march", every="1h", step=-1)
    await seat.tap(await _new_panel(seat), "End tests")
    await _tap_any(seat, await seat.panel(await seat.slash("test", who="party")), "Roll the rest")
    await seat.slash("undo")


async def _advance(seat: Seat) -> None:
    await seat.slash("forecast", time="7d")
    card = await seat.slash("advance", time="7d")
    for answer, player in zip(_ANSWERS, seat.awaited(card), strict=False):
        await answer(seat, card, player)
    await _tap_any(seat, await _new_panel(seat), "Stop here", "Continue", "Roll the rest")
    await seat.tap(await _new_panel(seat, seat.players[0]), "Details")
    details = (await seat.tap(panel := await _new_panel(seat), "GM details")).original
    await _tap_any(seat, details, "Next", "Previous")
    if offers(panel, "Stop at another"):
        await seat.pick(panel, "Stop at another")
    await seat.tap(await seat.slash("undo"), "Redo")
    await _tap_any(seat, await _new_panel(seat), "Roll the rest")


async def _new_panel(seat: Seat, player: User | None = None) -> Message:
    """Open a panel from a new `/status`, since an older message may have lost its buttons."""
    return await seat.panel(await seat.slash("status"), player)


async def _enter_dice(seat: Seat, card: Message, player: User) -> None:
    ones, twos = ("1 1", "2 2") if seat.game.table.ruleset == HOUSE else ("1", "2")
    await seat.submit("dice", await seat.tap(card, "Enter dice", player), {"Hero": ones})
    form = await seat.tap(await seat.panel(card), "Correct a die")
    roll = form.modal["components"][0]["component"]["options"][0]["value"]
    await seat.submit("correction", form, {"Which roll": roll, "What did": twos})


async def _roll_one(seat: Seat, card: Message, player: User) -> None:
    await seat.tap(await seat.panel(card, player), "Roll one")


_ANSWERS = (
    _enter_dice,
    _roll_one,
    lambda seat, card, player: seat.tap(card, "Roll mine", player),
    lambda seat, _card, player: seat.slash("roll", player),
)


async def _long_spans(seat: Seat) -> None:
    await seat.slash("advance", time="365d", mode="downtime")
    await seat.slash("advance", time="next", mode="auto")
    await seat.slash("clock", action="start", rate="1")
    await seat.slash("status")
    await seat.slash("clock", action="stop")


async def _log(seat: Seat) -> None:
    log = await seat.slash("log")
    for label in ("Older", "Newest", "Timeline", "Download"):
        await seat.tap(log, label)


PARTS = (_fate, _nights, _orders, _watches, _called_tests, _long_spans, _log, _advance)

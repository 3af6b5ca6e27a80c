"""Every command, button and autocomplete, in an order in which none is refused."""

from collections.abc import Iterator

from discord import AppCommandOptionType

from rules.registry import ruleset
from rules.stats import usual_values, write_stats
from tools.bench.seat import Seat, offers
from tools.loopback import Message, User
from tools.loopback.model import Json

_NESTED = (AppCommandOptionType.subcommand.value, AppCommandOptionType.subcommand_group.value)


async def tour(seat: Seat) -> None:
    for part in (_cast, _play, _plan, _look, _autocomplete, _keep_house):
        await part(seat)
    actions = [f"{timing.action} " for timing in seat.timings]
    for name, _ in _commands(seat.fake.commands):
        if not any(action.startswith(f"/{name} ") for action in actions):
            raise AssertionError(f"The tour leaves out /{name}")


async def _cast(seat: Seat) -> None:
    fields, prepare = ruleset(seat.game.table.ruleset).stats, seat.fake.prepare
    values = usual_values(fields)
    stats = write_stats(fields, values)
    await seat.slash("character add", name="Guard", stats=stats, npc=True, copies=2)
    form = await seat.open("character add", seat.players[0], name="Vex")
    answers = {field.label: values[field.key] for field in fields if field.required}
    mistake = {label: "x" for label, value in answers.items() if isinstance(value, int)}
    refused = await seat.time("the stats form", prepare.submit_modal(form, answers | mistake))
    form = await seat.tap(refused.original, "Try again", seat.players[0])
    await seat.time("the stats form", prepare.submit_modal(form, answers))
    picker = await seat.slash("sleep", seat.players[0])
    await seat.time("the character picker", prepare.select(seat.players[0], picker, "Vex"))
    await seat.open("character edit", who="Vex")
    await seat.slash("character edit", who="Vex", group="Scouts")
    await seat.slash("character remove", who="Vex")
    await seat.slash("character import")
    rows = [["name", *values], ["Moth", *map(str, values.values())]]
    roster = "\n".join(map(",".join, rows)).encode()
    await seat.slash("character import", file=seat.fake.upload("roster.csv", roster))
    await seat.slash("character remove", who="Moth")
    await seat.slash("lookup", stats=stats, awake="30h")


async def _play(seat: Seat) -> None:
    card = await seat.slash("advance", time="7d")
    await seat.tap(card, "Roll one", _awaited(seat, card))
    roller = _awaited(seat, card)
    form = await seat.tap(card, "Enter dice", roller)
    await seat.time("the dice form", seat.fake.prepare.submit_modal(form, {"Hero": "1"}))
    await seat.tap(card, "Roll mine", _awaited(seat, card))
    await seat.slash("roll", _awaited(seat, card))
    await seat.slash("status")
    await seat.tap(card, "Stop here")
    await seat.fake.until(lambda: offers(card, "Continue"))
    card = (await seat.tap(card, "Continue")).original
    if offers(card, "Roll the rest"):
        await seat.tap(card, "Roll the rest")
    await seat.tap(card, "Details", seat.players[0])
    details = (await seat.tap(card, "GM details")).original
    if offers(details, "Next"):
        await seat.tap(details, "Next")
        await seat.tap(details, "Previous")
    if offers(card, "Spend Fate"):
        picker = (await seat.tap(card, "Spend Fate")).original
        failure = picker.controls[0]["options"][0]["value"]
        await seat.time("the Fate picker", seat.fake.prepare.select(seat.gm, picker, failure))
    if offers(card, "Roll the rest"):
        await seat.tap(card, "Roll the rest")
    if offers(card, "Stop there"):
        await seat.tap(card, "Stop there")
    await seat.tap(await seat.slash("undo"), "Redo")
    await seat.slash("advance", time="365d", mode="downtime")


async def _plan(seat: Seat) -> None:
    await seat.slash("campaign settings", board=True)
    await seat.slash("sleep", who="party", duration="4h")
    await seat.slash("wake", who="party")
    await seat.slash("rest", who="party", duration="1h")
    await seat.slash("watch", who="party")
    await seat.slash("routine", pattern="nightly", who="party")
    await seat.slash("adjust", who="party", awake="2h")
    await seat.slash("effect", name="Tonic", who="party", duration="6h", modifier=10)
    await seat.slash("remind", time="dawn", note="The gates open")
    await seat.slash("advance", time="next", mode="auto")
    await seat.slash("advance", time="7d", mode="auto")
    await seat.slash("clock", action="start", rate="1")
    await seat.slash("status")
    await seat.slash("clock", action="stop")
    await seat.slash("me", seat.players[0], quiet="23:00-07:00", timezone="Europe/Oslo")


async def _look(seat: Seat) -> None:
    await seat.slash("forecast", time="7d")
    log = await seat.slash("log")
    for label in ("Older", "Newest", "Timeline", "Download"):
        await seat.tap(log, label)
    for command in ("rules", "help", "remind", "me", "campaign settings", "campaign gm"):
        await seat.slash(command)


async def _autocomplete(seat: Seat) -> None:
    for name, options in _commands(seat.fake.commands):
        for option in (option["name"] for option in options if option.get("autocomplete")):
            typing = seat.fake.prepare.autocomplete(seat.gm, seat.channel, name, option, "h")
            await seat.time(f"autocomplete of /{name} {option}", typing)


async def _keep_house(seat: Seat) -> None:
    (export,) = (await seat.slash("export")).attachments
    await seat.tap(await seat.slash("import", file=export), "Confirm players")
    leaver = seat.players[-1]
    await seat.tap(await seat.slash("me", leaver, forget=True), "Remove my data", leaver)
    seat.channel = seat.fake.add_channel(seat.guild)
    await seat.slash("campaign move", name=seat.game.table.name)
    await seat.tap(await seat.slash("campaign delete"), "Delete")
    await seat.slash("campaign create", name="Sequel", ruleset=seat.game.table.ruleset)


def _awaited(seat: Seat, card: Message) -> User:
    waiting = card.content.splitlines()[0]
    return next(player for player in seat.players if f"<@{player.id}>" in waiting)


def _commands(specs: list[Json], group: str = "") -> Iterator[tuple[str, list[Json]]]:
    """Each command that the bot registered, by its full name, with its options."""
    for spec in specs:
        name, options = f"{group} {spec['name']}".strip(), spec.get("options", [])
        if options and options[0]["type"] in _NESTED:
            yield from _commands(options, name)
        else:
            yield name, options

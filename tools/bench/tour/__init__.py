"""Every command, button, menu, form and autocomplete, in an order in which none is refused."""

from collections.abc import Iterator, Sequence

from discord import AppCommandOptionType

from bot.views.buttons import KINDS
from tools.bench.seat import Seat, Timing
from tools.bench.tour import play, setting_up
from tools.loopback.model import Json

_NESTED = (AppCommandOptionType.subcommand.value, AppCommandOptionType.subcommand_group.value)


async def tour(seat: Seat) -> None:
    for part in (*setting_up.PARTS, *play.PARTS, _autocomplete, _keep_house):
        await part(seat)


def left_out(registered: list[Json], timings: Sequence[Timing]) -> list[str]:
    """The commands and the kinds of button that these never timed."""
    actions, tapped = {f"{timing.action} " for timing in timings}, {t.kind for t in timings}
    commands = [f"/{name}" for name, _ in _commands(registered)]
    return [
        *(name for name in commands if not any(one.startswith(f"{name} ") for one in actions)),
        *(kind.__name__ for kind in KINDS.values() if kind not in tapped),
    ]


async def _autocomplete(seat: Seat) -> None:
    for name, options in _commands(seat.fake.commands):
        for option in (option["name"] for option in options if option.get("autocomplete")):
            await seat.complete(name, option, "h")


async def _keep_house(seat: Seat) -> None:
    (export,) = (await seat.slash("export")).attachments
    await seat.tap(await seat.slash("import", file=export), "Confirm players")
    leaver = seat.players[-1]
    question = await seat.slash("me", leaver, forget=True)
    # Its answer is a line of private text, as a refusal is.
    await seat.time("Remove my data", seat.fake.prepare.click(leaver, question), may_refuse=True)
    seat.channel = seat.fake.add_channel(seat.guild)
    await seat.slash("campaign move", name=seat.game.table.name)
    await seat.tap(await seat.slash("campaign delete"), "Delete")
    await seat.pick(await seat.slash("rules"), "Another game")
    ruleset, file = seat.game.table.ruleset, setting_up.rule_file(seat)
    await seat.slash("campaign create", name="Sequel", ruleset=ruleset, rules=file)


def _commands(specs: list[Json], group: str = "") -> Iterator[tuple[str, list[Json]]]:
    """Each command that the bot registered, by its full name, with its options."""
    for spec in specs:
        name, options = f"{group} {spec['name']}".strip(), spec.get("options", [])
        if options and options[0]["type"] in _NESTED:
            yield from _commands(options, name)
        else:
            yield name, options

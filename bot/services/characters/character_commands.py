"""The steps that most commands share: choose the characters, give them a deed, and reply."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.services.advance.giving_orders import Given, as_on_arrival, give
from bot.services.characters import cautions
from bot.services.characters.reply_lines import describe_given, note_on_waiting_orders
from bot.services.core import who
from bot.services.core.report import Report
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.core.use_case import WorkAnd
from rules.engine.character import Character
from rules.engine.orders import AnyDeed


def chosen_characters(work: UnitOfWork, names: str | None) -> list[Character]:
    """The characters whom a `who` option means, if the caller may act for them.

    While an advance is open, they are given as they are expected to be when it arrives. But one who
    goes to the bench only then is still in play, and can be given an effect or a test.
    """
    arrived, in_play = as_on_arrival(work), {one.id for one in work.world.playing}
    characters = tuple(
        replace(one, benched_at=None) if one.benched and one.id in in_play else one
        for one in arrived.world.characters
    )
    return who.controlled(arrived.with_world(characters=characters), names)


def give_and_report(
    work: UnitOfWork, command: str, characters: Sequence[Character], deed: AnyDeed
) -> WorkAnd[Report]:
    """Give each character the same deed, and make the reply. See `report_given`.

    A character on whom the deed has no effect gets no line.
    """
    work, given = give(work, [(character, [deed]) for character in characters])
    return report_given(work, command, given)


def report_given(work: UnitOfWork, command: str, given: Sequence[Given]) -> WorkAnd[Report]:
    """Make one undo step of the deeds that were given, and a reply with any warnings.

    `command` is what the log calls the step, such as "/sleep".
    """
    if given:
        work = work.as_step_for(command, given)
    report = Report("", describe_given(work, given), note_on_waiting_orders(given))
    certain = [one.after for one in given if one.timing == "now"]
    return cautions.add_cautions(work, report, cautions.warn_of_certain_downfall(work, certain))

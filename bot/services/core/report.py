"""What most use cases have to say. It is plain text: views do all formatting and escaping."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rules.engine.character import Character


class Line(NamedTuple):
    subject: str
    text: str
    # About a hidden NPC, so for the GM's eyes only.
    hidden: bool = False
    users: tuple[int, ...] = ()
    roles: tuple[int, ...] = ()
    # Further lines, after the mentions.
    below: str = ""
    # The text goes on from the subject, as in "Mira sleeps", with no dot between them.
    is_sentence: bool = False


def about(character: Character, text: str) -> Line:
    return Line(character.name, text, character.hidden)


class Mend(NamedTuple):
    """A way to put right what a warning is about."""

    action: Literal[
        "sleep", "nightly", "longer", "back", "share", "end rota", "rota", "roll", "undo"
    ]
    character_ids: tuple[int, ...] = ()
    # The rota to take, as `watches.take_offer` reads it.
    offer: str = ""


class Caution(NamedTuple):
    # With no text, it only offers its button.
    text: str
    mend: Mend | None = None
    # It is about a hidden NPC, or gives a secret target away.
    for_gm: bool = False
    # It is an offer, and no warning.
    mild: bool = False


@dataclass(slots=True)
class Report:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    footer: str = ""
    private: bool = False
    cautions: list[Caution] = field(default_factory=list)


def on_off(switch: bool) -> str:
    return "on" if switch else "off"

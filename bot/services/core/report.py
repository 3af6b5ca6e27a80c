"""What most use cases have to say. It is plain text: views do all formatting and escaping."""

from dataclasses import dataclass, field
from typing import NamedTuple

from rules.engine.character import Character


class Line(NamedTuple):
    subject: str
    text: str
    # About a hidden NPC, so for the GM's eyes only.
    hidden: bool = False
    users: tuple[int, ...] = ()
    roles: tuple[int, ...] = ()


def about(character: Character, text: str) -> Line:
    return Line(character.name, text, character.hidden)


@dataclass(slots=True)
class Report:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    footer: str = ""
    private: bool = False


def on_off(switch: bool) -> str:
    return "on" if switch else "off"

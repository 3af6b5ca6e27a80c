"""What most use cases have to say. It is plain text: views do all formatting and escaping."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bot.services.core.projection import HasIdentity, is_secret
from rules.wording import listed


class Line(NamedTuple):
    subject: str
    text: str
    # None says nothing either way. Such a line is public, unless the command named a secret.
    for_gm: bool | None = None
    users: tuple[int, ...] = ()
    roles: tuple[int, ...] = ()
    # Further lines, after the mentions.
    below: str = ""
    # The text goes on from the subject, as in "Mira sleeps", with no dot between them.
    is_sentence: bool = False
    # Whom it is about.
    character_ids: tuple[int, ...] = ()
    # The text says only how they stand and what comes next, which other lines say in `below`.
    is_outlook: bool = False


def without_outlooks(lines: Sequence[Line]) -> list[Line]:
    """The lines that say what happened, without how anyone stands or what comes next."""
    return [line._replace(below="") for line in lines if not line.is_outlook]


def about(character: HasIdentity, text: str, *, for_gm: bool = False) -> Line:
    """Every line about a character is made here, and so is kept back if they are hidden."""
    return about_all([character], text, for_gm=for_gm)


def about_all(characters: Sequence[HasIdentity], text: str, *, for_gm: bool = False) -> Line:
    names = listed([character.identity.name for character in characters])
    ids = tuple(character.identity.id for character in characters)
    return Line(names, text, for_gm or is_secret(*characters), character_ids=ids)


class Remedy(NamedTuple):
    """A way to put right what a warning is about."""

    action: Literal[
        "sleep", "nightly", "longer", "back", "share", "end rota", "rota", "roll", "undo"
    ]
    character_ids: tuple[int, ...] = ()
    # The rota to take, as `watches.accept_offered_rota` reads it.
    offer: str = ""


class Caution(NamedTuple):
    # With no text, it only offers its button.
    text: str
    remedy: Remedy | None = None
    # As for a `Line`.
    for_gm: bool | None = None
    # It is an offer, and no warning.
    mild: bool = False

    def about(self, *characters: HasIdentity) -> "Caution":
        return self._replace(for_gm=self.for_gm or is_secret(*characters))


@dataclass(slots=True)
class Report:
    title: str = ""
    lines: list[Line] = field(default_factory=list)
    footer: str = ""
    private: bool = False
    cautions: list[Caution] = field(default_factory=list)


def on_off(switch: bool) -> str:
    return "on" if switch else "off"

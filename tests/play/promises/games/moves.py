"""What someone at the table can do. A list of moves is a script, which can be played again."""

from dataclasses import dataclass, field

# Only these two are ever made GM, so the players never learn a secret by right.
GM, DEPUTY = "Gil", "Dev"
PLAYERS = ("Ann", "Ben", "Cat")


@dataclass(frozen=True)
class User:
    name: str

    def __str__(self):
        return f"@{self.name}"


@dataclass(frozen=True)
class Role:
    """The server's one role, which the deputy has."""

    def __str__(self):
        return "@Deputies"


@dataclass(frozen=True)
class File:
    name: str
    text: str

    def __str__(self):
        return f"{self.name} {self.text[:120]!r}"


@dataclass(frozen=True)
class LastExport:
    def __str__(self):
        return "(the last export)"


@dataclass(frozen=True, kw_only=True)
class Move:
    # Its line in the game in which it was chosen. The bot's dice follow from this too.
    line: int = 0
    # It is about nothing but secrets, so a game without them leaves it out.
    secret: bool = False


@dataclass(frozen=True)
class Command(Move):
    user: str
    name: str
    options: dict = field(default_factory=dict)
    # It is typed in the channel where the campaign is not.
    elsewhere: bool = False

    def __str__(self):
        options = "".join(f" {name}: {value}" for name, value in self.options.items())
        return f"{self.user}: /{self.name}{options}{' (other channel)' if self.elsewhere else ''}"


@dataclass(frozen=True)
class Tap(Move):
    """On a button, or with `picks` in a menu, of a message that the move on `on_line` caused."""

    user: str
    kind: str
    label: str
    on_line: int
    picks: tuple = ()
    # Only a check's own tap names its message so, since ids differ each time a script is played.
    message_id: int | None = None

    def __str__(self):
        picks = f" → {', '.join(map(str, self.picks))}" if self.picks else ""
        return f"{self.user}: [{self.label}]{picks}, on the message from line {self.on_line}"


@dataclass(frozen=True)
class Fill(Move):
    """Submits the form that has just opened, with an answer for each field in turn."""

    user: str
    answers: tuple

    def __str__(self):
        return f"{self.user}: fills in {', '.join(map(repr, self.answers))}"


@dataclass(frozen=True)
class Wait(Move):
    seconds: float
    user = None

    def __str__(self):
        return f"{self.seconds} real seconds pass"

"""How a bug is declared, and how it is patched in."""

from collections.abc import Callable
from typing import NamedTuple


class Bug(NamedTuple):
    plant: Callable[[], None]
    # A row has caught the bug only if one of its findings has one of these texts in it.
    symptoms: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.plant.__name__.replace("_", " ")

    @property
    def address(self) -> str:
        """What `pkgutil.resolve_name` takes to find this bug in another process."""
        return f"{self.plant.__module__}:{self.plant.__name__}"


def shows_as(*symptoms: str) -> Callable[[Callable[[], None]], Bug]:
    """Turn a function that patches the bot into a `Bug`."""
    return lambda plant: Bug(plant, symptoms)


def wrap(owner: object, name: str) -> Callable:
    """Put the decorated function in an attribute's place. Its first argument is the original."""

    def replace_with(faulty: Callable) -> None:
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **options: faulty(original, *args, **options))

    return replace_with


def overwrite(owner: object, name: str, value: object) -> None:
    """Like `setattr`, but fails if the attribute is gone, since the bug would then do nothing."""
    getattr(owner, name)
    setattr(owner, name, value)

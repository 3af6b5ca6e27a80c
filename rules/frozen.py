"""Copying a frozen dataclass, which the rules do at every step."""

from typing import TypeVar

Frozen = TypeVar("Frozen")

_allocate, _set = object.__new__, object.__setattr__


def changed(original: Frozen, **fields: object) -> Frozen:
    """`dataclasses.replace` in a sixth of the time, for a class without slots.

    It skips `__init__`, so nothing is checked: not the names, and not `__post_init__`.
    """
    copy = _allocate(type(original))
    _set(copy, "__dict__", {**original.__dict__, **fields})
    return copy

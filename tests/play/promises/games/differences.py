"""Says where two large values differ, since a failed `==` between games is unreadable."""

from difflib import unified_diff
from pprint import pformat

from msgspec import Struct

MOST_LINES = 30


def fields_of(value):
    """Structs as dictionaries, all the way down."""
    if isinstance(value, Struct):
        return {name: fields_of(getattr(value, name)) for name in value.__struct_fields__}
    if isinstance(value, dict):
        return {key: fields_of(one) for key, one in value.items()}
    return list(map(fields_of, value)) if isinstance(value, tuple | list) else value


def assert_same(one, other, complaint):
    if one != other:
        sides = (pformat(value, width=160).splitlines() for value in (one, other))
        lines = list(unified_diff(*sides, lineterm="", n=2))[2:]
        raise AssertionError("\n".join([f"{complaint}:", *lines[:MOST_LINES]]))

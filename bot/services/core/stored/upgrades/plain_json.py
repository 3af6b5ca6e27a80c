"""Helpers for upgraders, which work on decoded JSON because old data doesn't fit today's types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

Json = dict[str, Any]


@contextmanager
def report_errors_at(path: str) -> Iterator[None]:
    """Turn an error caused by malformed JSON into a `ValueError` that names this path.

    Upgraders don't check the shape of their input, so a damaged file makes them raise errors such
    as `KeyError`. The new message ends as msgspec's do: "it has no 'start' - at `$.advance`".
    """
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else "it has the wrong shape"
        place = f"$.{path}" if path else "$"
        raise ValueError(f"{fault} - at `{place}`") from error

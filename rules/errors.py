"""The one error that users are meant to read."""

_LONGEST_QUOTATION = 60


class Refusal(Exception):
    """A request that can't be met. The user reads its text, which says why and what would work."""


def quoted(text: str) -> str:
    """A user's text in quotation marks, on one line and cut short if long, for use in a refusal."""
    # Only the start can be shown, so there is no need to tidy the whole of a huge text.
    line = " ".join(text[:200].split())
    if len(line) > _LONGEST_QUOTATION:
        line = line[: _LONGEST_QUOTATION - 1] + "…"
    return f"“{line}”"

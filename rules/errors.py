"""The one error that users are meant to read."""


class Refusal(Exception):
    """A request that can't be met. Its plain text names the cause and shows what would work."""


def quoted(text: str) -> str:
    """Users' input as it appears in a refusal: on one line, and short."""
    line = " ".join(text[:200].split())
    return f"“{line if len(line) <= 60 else line[:59] + '…'}”"

"""Real dice, as people type them."""

import re
import unicodedata

from rules.errors import Refusal, quoted

MAX_DICE = 500


def read_dice(text: str, example: str) -> list[int]:
    """Faces in the order rolled, where `00` is 100."""
    words = re.findall(r"[^\s,;]+", unicodedata.normalize("NFKC", text))
    if not 1 <= len(words) <= MAX_DICE:
        raise Refusal(f"Give 1 to {MAX_DICE} dice, with spaces between them: {example}.")
    for word in words:
        if not re.fullmatch(r"[0-9]{1,3}", word) or word in ("0", "000"):
            raise Refusal(f"{quoted(word)} is not a die. Type each as it fell: {example}.")
    return [int(word) or 100 for word in words]

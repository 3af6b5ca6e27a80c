"""Types and limits for stored fields. An imported file is checked against these limits."""

from typing import Annotated

from msgspec import Meta

from rules.names import MAX_NAME

MAX_MODIFIER = 100
DiscordId = Annotated[int, Meta(ge=1, le=2**63 - 1)]
CharacterId = Annotated[int, Meta(ge=1, lt=2**31 - 1)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_NAME)]
Label = Annotated[str, Meta(max_length=MAX_NAME)]

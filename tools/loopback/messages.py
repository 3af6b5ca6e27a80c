"""The messages that the bot has posted."""

import re
from dataclasses import dataclass, field
from mimetypes import guess_type
from time import monotonic
from urllib.parse import quote

from .errors import ApiError, Code
from .limits import check_message, embed_texts
from .model import BOT, LONG_AGO, Channel, Json, User, snowflake

EPHEMERAL = 1 << 6
LOADING = 1 << 7


@dataclass(eq=False)
class Attachment:
    """A file. Make one with `FakeDiscord.upload`."""

    filename: str
    data: bytes = field(repr=False)
    origin: str = field(repr=False)
    id: int = field(default_factory=snowflake)

    def payload(self) -> Json:
        url = f"{self.origin}/attachments/{self.id}/{quote(self.filename, safe='')}"
        return {
            "id": str(self.id),
            "filename": self.filename,
            "size": len(self.data),
            "content_type": guess_type(self.filename)[0],
            "url": url,
            "proxy_url": url,
        }


@dataclass(eq=False)
class Message:
    """A live view: edits change it in place. Times are `time.monotonic()` readings."""

    channel: Channel
    only_for: User | None = None
    nonce: str | None = None
    id: int = field(default_factory=snowflake)
    created_at: float = field(default_factory=monotonic)
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    rows: list[Json] = field(default_factory=list, repr=False)
    # The buttons and selects that it was posted with, whatever edits came later.
    first_controls: list[Json] = field(default_factory=list, repr=False)
    attachments: list[Attachment] = field(default_factory=list)
    loading: bool = False
    deleted: bool = False
    edits: int = 0
    # Who was notified. Only creation notifies, so an edit never changes these.
    pinged_user_ids: frozenset[int] = frozenset()
    pinged_role_ids: frozenset[int] = frozenset()
    pinged_everyone: bool = False

    @property
    def private(self) -> bool:
        return self.only_for is not None

    @property
    def text(self) -> str:
        """The content and all embed text, one piece to a line."""
        pieces = [text for embed in self.embeds for _, _, text in embed_texts(embed)]
        return "\n".join(filter(None, [self.content, *pieces]))

    @property
    def controls(self) -> list[Json]:
        """The buttons and selects, as the bot sent them."""
        return [control for row in self.rows for control in row["components"]]

    def post(self, body: Json, files: list[Attachment]) -> None:
        self._write(body, files)
        self.first_controls = self.controls
        self._record_pings(body.get("allowed_mentions"))
        self.channel.history.append(self)

    def edit(self, body: Json, files: list[Attachment]) -> None:
        self.require_existing()
        self._write(body, files)
        self.loading = False
        self.edits += 1

    def require_existing(self) -> None:
        if self.deleted or self.channel.deleted:
            raise ApiError(Code.UNKNOWN_MESSAGE)

    def payload(self) -> Json:
        return {
            "id": str(self.id),
            "channel_id": str(self.channel.id),
            "type": 0,
            "author": BOT.payload(),
            "content": self.content,
            "embeds": self.embeds,
            "components": self.rows,
            "attachments": [each.payload() for each in self.attachments],
            "flags": EPHEMERAL * self.private | LOADING * self.loading,
            "nonce": self.nonce,
            "pinned": False,
            "timestamp": LONG_AGO,
            "edited_timestamp": None,
        }

    def _write(self, body: Json, files: list[Attachment]) -> None:
        content = body.get("content", self.content) or ""
        embeds = body.get("embeds", self.embeds) or []
        rows = body.get("components", self.rows) or []
        kept = self.attachments
        if "attachments" in body:
            listed = {int(each["id"]) for each in body["attachments"]}
            kept = [each for each in kept if each.id in listed]
        check_message(content, embeds, rows)
        if not (content or embeds or rows or kept or files):
            raise ApiError(Code.EMPTY_MESSAGE)
        self.content, self.embeds, self.rows, self.attachments = content, embeds, rows, kept + files

    def _record_pings(self, allowed: Json | None) -> None:
        if allowed is None:
            allowed = {"parse": ["users", "roles", "everyone"]}
        parsed = allowed.get("parse", ())

        def pinged(kind: str, pattern: str) -> frozenset[int]:
            named = frozenset(map(int, re.findall(pattern, self.content)))
            return named if kind in parsed else named & set(map(int, allowed.get(kind, ())))

        self.pinged_user_ids = pinged("users", r"<@!?(\d+)>")
        if self.only_for:
            self.pinged_user_ids &= {self.only_for.id}
            return
        self.pinged_role_ids = pinged("roles", r"<@&(\d+)>")
        self.pinged_everyone = "everyone" in parsed and bool(
            re.search("@(everyone|here)", self.content)
        )

"""The messages that the bot has posted."""

import re
from dataclasses import dataclass, field
from mimetypes import guess_type
from time import monotonic
from urllib.parse import quote

from .errors import ApiError, Code
from .limits import check_mentions, check_message, embed_texts
from .model import BOT, LONG_AGO, Channel, Json, User, snowflake

EPHEMERAL = 1 << 6
LOADING = 1 << 7
_ANYONE = {"parse": ["users", "roles", "everyone"]}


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
    # The text, buttons and selects that it was posted with, whatever edits came later.
    first_text: str = field(default="", repr=False)
    first_controls: list[Json] = field(default_factory=list, repr=False)
    attachments: list[Attachment] = field(default_factory=list)
    loading: bool = False
    deleted: bool = False
    edits: int = 0
    # Who sees it highlighted, and in their inbox. An edit of the content works these out anew.
    mentioned_user_ids: frozenset[int] = frozenset()
    mentioned_role_ids: frozenset[int] = frozenset()
    mentions_everyone: bool = False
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
        self.first_text, self.first_controls = self.text, self.controls
        self._notify()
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
        allowed = _ANYONE if body.get("allowed_mentions") is None else body["allowed_mentions"]
        check_message(content, embeds, rows)
        check_mentions(allowed)
        if not (content or embeds or rows or kept or files):
            raise ApiError(Code.EMPTY_MESSAGE)
        self.content, self.embeds, self.rows, self.attachments = content, embeds, rows, kept + files
        if "content" in body:
            self._rebuild_mentions(allowed)

    def _rebuild_mentions(self, allowed: Json) -> None:
        parsed = allowed.get("parse", ())

        def mentioned(kind: str, pattern: str) -> frozenset[int]:
            named = frozenset(map(int, re.findall(pattern, self.content)))
            return named if kind in parsed else named & set(map(int, allowed.get(kind, ())))

        self.mentioned_user_ids = mentioned("users", r"<@!?(\d+)>")
        self.mentioned_role_ids = mentioned("roles", r"<@&(\d+)>")
        self.mentions_everyone = "everyone" in parsed and bool(
            re.search("@(everyone|here)", self.content)
        )

    def _notify(self) -> None:
        if self.only_for:
            self.pinged_user_ids = self.mentioned_user_ids & {self.only_for.id}
        else:
            self.pinged_user_ids = self.mentioned_user_ids
            self.pinged_role_ids = self.mentioned_role_ids
            self.pinged_everyone = self.mentions_everyone

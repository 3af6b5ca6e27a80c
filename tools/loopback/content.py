"""What a message shows, and how a request's body changes that."""

import re
from dataclasses import dataclass, field
from mimetypes import guess_type
from urllib.parse import quote

from .basics import Json, snowflake
from .errors import ApiError, Code
from .limits import check_mentions, check_message, embed_texts

# What Discord assumes when a request doesn't say who may be mentioned.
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


@dataclass(eq=False, kw_only=True)
class Content:
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    rows: list[Json] = field(default_factory=list, repr=False)
    attachments: list[Attachment] = field(default_factory=list)
    # The users for whom the message is highlighted. Editing its text works these out again.
    mentioned_user_ids: frozenset[int] = frozenset()

    @property
    def text(self) -> str:
        """The content and all embed text, one piece to a line."""
        pieces = [text for embed in self.embeds for _, _, text in embed_texts(embed)]
        return "\n".join(filter(None, [self.content, *pieces]))

    @property
    def controls(self) -> list[Json]:
        """The buttons and menus, as the bot sent them."""
        return [control for row in self.rows for control in row["components"]]

    def write(self, body: Json, files: list[Attachment]) -> None:
        """Replace the parts that the body gives, or raise `ApiError` and change nothing."""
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
            self.mentioned_user_ids = _mentioned(content, allowed)


def _mentioned(content: str, allowed: Json) -> frozenset[int]:
    named = frozenset(map(int, re.findall(r"<@!?(\d+)>", content)))
    if "users" in allowed.get("parse", ()):
        return named
    return named & set(map(int, allowed.get("users", ())))

"""Discord's limits on what a bot may show."""

from collections.abc import Sized

from .basics import Json
from .errors import ApiError, Code

UPLOAD_BYTES = 10 * 1024 * 1024


def require_at_most(limit: int, what: str, value: Sized | None) -> None:
    if value and len(value) > limit:
        raise ApiError(Code.INVALID_FORM_BODY, f"{what} is {len(value)} long; at most {limit}")


def embed_texts(embed: Json) -> list[tuple[int, str, str]]:
    """Each text of an embed in reading order, as (limit, what it is, text)."""
    texts = [
        (256, "embed author", embed.get("author", {}).get("name")),
        (256, "embed title", embed.get("title")),
        (4096, "embed description", embed.get("description")),
    ]
    for field in embed.get("fields", ()):
        texts += [(256, "field name", field["name"]), (1024, "field value", field["value"])]
    texts.append((2048, "embed footer", embed.get("footer", {}).get("text")))
    return [each for each in texts if each[2]]


def check_message(content: str, embeds: list[Json], rows: list[Json]) -> None:
    require_at_most(2000, "content", content)
    require_at_most(10, "embeds", embeds)
    for embed in embeds:
        require_at_most(25, "embed fields", embed.get("fields"))
    texts = [each for embed in embeds for each in embed_texts(embed)]
    for limit, what, text in texts:
        require_at_most(limit, what, text)
    require_at_most(6000, "all embed text", "".join(text for _, _, text in texts))
    require_at_most(5, "action rows", rows)
    for row in rows:
        require_at_most(5, "action row", row["components"])
    _check_controls([control for row in rows for control in row["components"]])


def check_mentions(allowed: Json) -> None:
    for kind in ("users", "roles"):
        require_at_most(100, f"allowed_mentions.{kind}", allowed.get(kind))
        if allowed.get(kind) and kind in allowed.get("parse", ()):
            raise ApiError(Code.INVALID_FORM_BODY, f"{kind} are both listed and parsed")


def check_modal(modal: Json) -> None:
    require_at_most(45, "modal title", modal["title"])
    require_at_most(100, "custom_id", modal["custom_id"])
    require_at_most(5, "modal components", modal["components"])
    labels = [each for each in modal["components"] if "component" in each]
    for label in labels:
        require_at_most(45, "modal label", label["label"])
        require_at_most(100, "modal label description", label.get("description"))
    _check_controls([label["component"] for label in labels])


def check_choices(choices: list[Json]) -> None:
    require_at_most(25, "choices", choices)
    for choice in choices:
        require_at_most(100, "choice name", choice["name"])
        require_at_most(100, "choice value", str(choice["value"]))


def _check_controls(controls: list[Json]) -> None:
    ids = [control["custom_id"] for control in controls if "custom_id" in control]
    if len(set(ids)) < len(ids):
        raise ApiError(Code.INVALID_FORM_BODY, "custom_id is repeated")
    for control in controls:
        require_at_most(100, "custom_id", control.get("custom_id"))
        require_at_most(80, "label", control.get("label"))
        require_at_most(25, "select options", control.get("options"))
        for option in control.get("options", ()):
            for part in ("label", "value", "description"):
                require_at_most(100, f"option {part}", option.get(part))

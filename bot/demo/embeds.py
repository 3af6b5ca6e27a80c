"""Patches SimCord's preview page, so that it draws an embed's text as Discord does."""

from typing import Any

from simcord.preview import _component_projection, _markdown

_BLANK_LINE = "\u200b"


def draw_as_discord_does() -> None:
    """Patch SimCord's private code, which would show a mention as a raw id and drop blank lines."""
    _markdown._FIELD_POLICIES["embed_description"]["mentions"] = True
    _component_projection.markdown_tokens = _tokenise_keeping_blank_lines  # type: ignore[attr-defined, assignment]


def _tokenise_keeping_blank_lines(text: str, field: str, **options: Any) -> list[dict[str, Any]]:
    if field == "embed_description":
        text = text.replace("\n\n", f"\n\n{_BLANK_LINE}\n\n")
    return _markdown.markdown_tokens(text, field, **options)

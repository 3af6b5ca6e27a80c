"""Makes SimCord's page draw an embed's text as Discord does, through its private names."""

from typing import Any

from simcord.preview import _component_projection, _markdown

_BLANK_LINE = "\u200b"


def draw_as_discord_does() -> None:
    """Left alone, SimCord shows a mention as a raw id, and drops blank lines."""
    _markdown._FIELD_POLICIES["embed_description"]["mentions"] = True
    _component_projection.markdown_tokens = _keeping_blank_lines  # type: ignore[attr-defined, assignment]


def _keeping_blank_lines(text: str, field: str, **options: Any) -> list[dict[str, Any]]:
    if field == "embed_description":
        text = text.replace("\n\n", f"\n\n{_BLANK_LINE}\n\n")
    return _markdown.markdown_tokens(text, field, **options)

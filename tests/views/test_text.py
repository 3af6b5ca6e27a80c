import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.views.text import clip, fit_lines, length, plain, split_into_pages

MARKDOWN = MarkdownIt("gfm-like", {"html": False})
MARKDOWN.linkify.set({"fuzzy_link": False, "fuzzy_email": False})

# What Discord adds to markdown: mentions, timestamps, emoji, spoilers, subtext and invites.
DISCORD = re.compile(r"@(everyone|here)|<[@#:/ta]|\|\||^-#|:[\w+-]{3,}:|://|discord\.", re.I | re.M)

TRICKS = [
    *("*a*", "**a**", "_a_", "__a__", "~~a~~", "||a||", "`a`", "```a```", "\\*a\\*", "a\\"),
    *("# a", "### a", "-# a", "> a", ">>> a"),
    *("- a", "* a", "+ a", "  - a", "1. a", "12. a", "3) a", "a\n- b", "a\n10. b", "---"),
    *("@everyone", "@here", "<@1>", "<@!1>", "<@&1>", "<#1>", "</roll:1>", "<id:browse>"),
    *("<t:0>", "<t:0:R>", "<:a:1>", "<a:a:1>", ":smile:", ":100:", ":+1:", ":8ball:"),
    *("[a](https://example.com)", "<https://example.com>", "HTTP://example.com", "discord.gg/a"),
]


def rendered(markdown):
    """The text that shows, provided that nothing in it is formatted."""
    blocks = MARKDOWN.parse(markdown)
    assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}
    tokens = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in tokens} <= {"text", "softbreak"}
    assert not DISCORD.search(re.sub(r"\\.", " ", markdown))
    return "".join(token.content or "\n" for token in tokens).replace("\u200b", "")


@pytest.mark.parametrize("text", TRICKS)
def test_markup_shows_as_typed(text):
    assert rendered(plain(text)) == text.strip()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([t for t in TRICKS if "\n" not in t]), min_size=1, max_size=4))
def test_tricks_cannot_be_combined_into_markup(parts):
    text = "".join(parts)
    assert rendered(plain(text)) == text.strip()


@pytest.mark.parametrize("text", ["Day 2 06:00: Zoë O'Hara", "1.5h", "+10 to tests", "H'Reli (2)"])
def test_ordinary_text_gains_no_escapes(text):
    assert plain(text) == text


def test_clip_counts_as_discord_does_and_splits_no_emoji():
    assert clip("😴" * 5, 10) == "😴" * 5
    assert clip("😴" * 6, 10) == "😴" * 4 + "…"


def test_pages_keep_every_line_in_order():
    lines = [f"line {number} 😴" for number in range(100)]
    every = list(split_into_pages(lines, 100))
    assert [line for page in every for line in page] == lines
    assert max(length("\n".join(page)) for page in every) <= 100


def test_fitted_counts_what_it_leaves_out():
    assert fit_lines(["a", "b"], 100, "in Details") == "a\nb"
    assert fit_lines(["a"], 100, "in Details", 2) == "a\n…and 2 more in Details"
    assert fit_lines(["a" * 50] * 9, 100, "in Details") == "a" * 50 + "\n…and 8 more in Details"

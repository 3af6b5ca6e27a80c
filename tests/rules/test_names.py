import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.errors import Refusal
from rules.names import MAX_GROUP, MAX_NAME, clean_group, clean_name, clean_text, name_key

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    "name",
    [
        "@everyone **x**",
        "Voss, the Elder",
        "O’Hara",
        "Party Animal",
        "李小龍",
        "अर्जुन",
        "می\u200cشد",
        "👩\u200d🚀",
        "❤\ufe0f",
        "\U0001fa77",
        SCOTLAND,
        "x" * MAX_NAME,
    ],
)
def test_real_names_survive_unchanged(name):
    assert clean_name(name) == name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("  Mira \t\r\n Voss\xa0", "Mira Voss"),
        ("Mira\u2028Voss", "Mira Voss"),
        ("Mi\x00r\x1ba\x9f", "Mira"),
        ("\u202eMira\u202c \u2066 Voss\u2069", "Mira Voss"),
        ("\ufeffMi\ud800ra", "Mira"),
        ("e\u0301" * MAX_NAME, "é" * MAX_NAME),
    ],
)
def test_names_become_one_tidy_line(typed, name):
    assert clean_name(typed) == name


@pytest.mark.parametrize(
    "text", ["", " \n", "\x00", "\u200b", "\u200d \ufe0f", "\u3164", "\u2800", "\u0301"]
)
def test_a_name_must_show(text):
    with pytest.raises(Refusal, match="The name is blank"):
        clean_name(text)


def test_each_limit_is_named():
    with pytest.raises(Refusal, match=r"name can be 60 characters at most, .* has 61"):
        clean_name("x" * (MAX_NAME + 1))
    with pytest.raises(Refusal, match="group name can be 30 characters"):
        clean_group("x" * (MAX_GROUP + 1))
    with pytest.raises(Refusal, match=r"reason can be 5 characters at most, .* has 400,001"):
        clean_text("a" + "\u0301\u0316" * 200_000, 5, "reason")


@pytest.mark.parametrize("clean", [clean_name, clean_group])
@pytest.mark.parametrize("word", ["party", " PARTY ", "NPCs", "\uff50arty", "par\u200bty"])
def test_words_that_commands_use_are_reserved(clean, word):
    with pytest.raises(Refusal, match="Choose another"):
        clean(word)


def test_other_text_may_be_a_reserved_word():
    assert clean_text("Party", 10, "campaign name") == "Party"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Mira Voss", " mIRA  voss"),
        ("Zoë", "ZOE\u0308"),
        ("Straße", "STRASSE"),
        ("O’Hara", "o'hara"),
        ("\U0001d40cira", "mira"),
        ("Mi\u200bra", "Mira"),
        ("❤\ufe0f", "❤"),
    ],
)
def test_spellings_of_one_name_share_a_key(one, other):
    assert name_key(one) == name_key(other)


@pytest.mark.parametrize(
    ("one", "other"), [("Zoë", "Zoe"), ("Guard 1", "Guard1"), ("🐺", "🦊"), (SCOTLAND, "🏴")]
)
def test_different_names_have_different_keys(one, other):
    assert name_key(one) != name_key(other)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text(st.characters(exclude_categories=()), max_size=70))
def test_a_clean_name_is_stable_and_can_be_sent(text):
    try:
        name = clean_name(text)
    except Refusal:
        return
    assert clean_name(name) == name == name.encode().decode()
    assert len(name.splitlines()) == 1
    assert name_key(name) == name_key(unicodedata.normalize("NFD", name)) != ""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.services.rosters import MAX_ROSTER_BYTES, read_roster
from rules.errors import Refusal
from rules.registry import RULESETS, ruleset
from rules.stats import with_defaults, without_ordinary_bonuses

SAMPLES = [path.read_bytes() for path in sorted((Path(__file__).parent / "samples").glob("*.*"))]
HEADER = b"Name,T,WP,Int\n"


def workbook():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return file.getvalue()


UNREADABLE = {
    "empty": (b"\xef\xbb\xbf\r\n", "This file is empty"),
    "workbook": (workbook(), "damaged, or is not an .xlsx or .ods"),
    "compressed export": (gzip.compress(b"{}", mtime=0), "goes to /import"),
    "old encoding": (HEADER + "Zoë,1,1,1".encode("cp1252"), "not UTF-8.*CSV UTF-8"),
    "oversized": (b" " * (MAX_ROSTER_BYTES + 1), "2 MiB at most"),
    "nested lists": (b"[" * 100_000, "nested too deeply"),
    "nested objects": (b'{"a":' * 300 + b"1" + b"}" * 300, "nested too deeply"),
    "endless lists": (b"[" + b"[]," * 100_000 + b"0]", "over 100,000 lists and objects"),
    "endless rows": (HEADER + b"\n" * 10_000, "10,000 rows at most"),
    "endless columns": (b"x," * 201, "over 200 columns"),
    "endless title": (b"Title\n" * 21 + HEADER + b"A,1,1,1", "no Name heading near the top"),
    "long cell": (HEADER + b"A,1,1," + b"1" * 201, "column “Int”.* over 200 characters"),
    "huge cell": (HEADER + b"x" * 200_000, "Row 2 .* huge cell"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_an_unreadable_file_is_explained(kind):
    data, message = UNREADABLE[kind]
    with pytest.raises(Refusal, match=message):
        read_roster(ruleset("dark-heresy"), data)


@st.composite
def damaged_samples(draw):
    data = draw(st.sampled_from(SAMPLES))
    pieces = st.binary(max_size=3) | st.text('",;\t\r\n-.09e{[(', max_size=4).map(str.encode)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(pieces) + data[start + draw(st.integers(0, 6)) :]
    return data


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=3,
)


@st.composite
def mistyped_actors(draw):
    actor = parent = json.loads(draw(st.sampled_from([s for s in SAMPLES if s.startswith(b"{")])))
    key = draw(st.sampled_from(sorted(parent)))
    while isinstance(parent[key], dict) and draw(st.integers(0, 4)):
        parent = parent[key]
        key = draw(st.sampled_from(sorted(parent)))
    parent[key] = draw(JSON_VALUES)
    return json.dumps(actor).encode()


@pytest.mark.parametrize(
    "files", [st.binary(), damaged_samples(), mistyped_actors()], ids=["noise", "damage", "types"]
)
@settings(derandomize=True, max_examples=200, deadline=None)
@given(data=st.data())
def test_any_file_gives_playable_characters_or_a_refusal(files, data):
    file = data.draw(files)
    for rules in map(ruleset, RULESETS):
        try:
            recruits = read_roster(rules, file).recruits
        except Refusal as refusal:
            assert 0 < len(str(refusal).encode()) < 1000
            continue
        assert recruits
        for recruit in recruits:
            assert not recruit.unknown.keys() & recruit.stats.keys()
            stats = {**dict.fromkeys(recruit.unknown, 1), **recruit.stats}
            body = rules.simulation.adjust(
                rules.sheet.create(stats, recruit.awake), recruit.changes, innate=True
            ).body
            assert rules.sheet.stats_of(body) == without_ordinary_bonuses(
                rules.sheet.stats, with_defaults(rules.sheet.stats, stats)
            )

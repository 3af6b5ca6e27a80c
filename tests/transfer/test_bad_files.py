"""A file gives a campaign that works, or a refusal that names the cause."""

import codecs
import copy
import gzip
import json
import subprocess
import sys
from functools import reduce
from operator import getitem

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.search import SEARCH
from tests.table import text
from tests.transfer import crafted
from tests.transfer.play import STATS, exported, importing, with_everything

ODD_VALUES = [
    *(None, True, False, [], {}, [[]], "", " ", "\0", "@everyone **x**\n# y", "x" * 2000, "party"),
    *("asleep", "resting", "auto", "downtime", "cycle", "catnap", "other-suns", "Skiltaire"),
    *(0, 1, -1, 10, 60, 999, 5_000_000, 2**31 - 2, 10**11, 10**12, 10**13, -(10**13), 2**63 - 1),
    *(2**63, 0.5, 1e308, float("nan"), float("inf")),
]


@pytest.fixture
async def sample(table, dice):
    await with_everything(table, dice, "dark-heresy")
    return json.loads(await exported(table))


def places(value, path=()):
    """The path to every value inside this one."""
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield (*path, key)
        yield from places(value[key], (*path, key))


def changed(data, place, value):
    data = copy.deepcopy(data)
    *path, last = (int(key) if key.isdecimal() else key for key in place.split("."))
    reduce(getitem, path, data)[last] = value
    return data


async def test_each_way_of_saving_a_file_gives_the_same_campaign(table, sample):
    pretty = json.dumps(sample, indent="\t", sort_keys=True).replace("\n", "\r\n").encode()
    for data in (pretty, codecs.BOM_UTF8 + pretty, gzip.compress(pretty), sample | {"more": [1]}):
        assert not table.is_refusal(reply := await importing(table, data)), text(reply)
        again = json.loads(await exported(table))
        assert (again["game"], again["log"][:-1]) == (sample["game"], sample["log"])


async def test_a_refusal_names_its_cause(table, sample):
    whole = await exported(table)
    run, body = "game.world.advance.runs.0", "game.world.advance.runs.0.start.body"
    many = [sample["log"][0] | {"actor": user} for user in range(1, 5002)]
    files = [
        (b"", "cut short"),
        (b"Name,T\nMira,32", "not JSON"),
        (whole.decode().encode("utf-16"), "UTF-8"),
        (whole.replace("ë".encode(), b"\xeb"), "Invalid UTF-8"),
        (whole[: len(whole) // 2], "cut short"),
        (whole + whole, "trailing characters"),
        (whole.replace(b"\n]}", b",\n]}"), "trailing comma"),
        (gzip.compress(whole)[:-8] + bytes(8), "damaged"),
        ({"name": "Mira", "system": {}}, "/character import"),
        (sample | {"format": 4}, "newer Longwatch"),
        (sample | {"log": None}, "no log"),
        (sample | {"log": many}, "5,000 users"),
        (changed(sample, "game.table.ruleset", "chess"), "chess"),
        (changed(sample, "game.world.clock", "noon"), "game.world.clock"),
        (changed(sample, "game.world.clock", 5), "don't match its open advance"),
        (changed(sample, "game.table.options", {"coma": "endless"}), "endless"),
        (changed(sample, "game.table.reminders.0.text", "a\nb"), "stray characters"),
        (changed(sample, "game.world.characters.1.identity.name", "MIRA"), "share a name"),
        (changed(sample, f"{body}.sheet.toughness", 201), f"{body}.sheet.toughness"),
        (changed(sample, f"{run}.rolls.7 toughness", {"faces": [5]}), "fits no test"),
        (changed(sample, "log.3.at", -1), "log.3.at"),
    ]
    for data, cause in files:
        assert cause in await table.refused(importing(table, data))


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_the_costliest_files_are_refused_under_a_memory_cap():
    command = [sys.executable, "-m", crafted.__name__]
    lines = subprocess.run(
        command, capture_output=True, check=True, timeout=300
    ).stdout.splitlines()
    for line, (name, (_, cause)) in zip(lines, crafted.FILES.items(), strict=True):
        assert cause in json.loads(line)["answer"], name


def mutate(data, random):
    part = data[random.choice(["game"] * 9 + ["log"])]
    # Picked by field, or the long lists of watches and dice would get nearly every turn.
    fields = {}
    for path in places(part):
        fields.setdefault(tuple(key for key in path if str(key)[0].isalpha()), []).append(path)
    *path, last = random.choice(random.choice(list(fields.values())))
    parent = reduce(getitem, path, part)
    value, how = parent[last], random.random()
    if how < 0.1:
        del parent[last]
    elif isinstance(value, list) and how < 0.6:
        parent[last] = random.choice([value[::-1], value + value[:1], value[:1]])
    elif isinstance(value, bool) and how < 0.8:
        parent[last] = not value
    elif isinstance(value, int) and how < 0.5:
        parent[last] = value + random.choice([-1440, -60, -1, 1, 60, 1440])
    else:
        alike = [odd for odd in ODD_VALUES if type(odd) is type(value)]
        parent[last] = copy.deepcopy(random.choice(alike if how < 0.9 else ODD_VALUES))


@pytest.fixture(params=["waiting", "arrived", "at rest"])
async def valid(request, table, dice, ruleset):
    await with_everything(table, dice, ruleset)
    if request.param != "waiting":
        await table.tap(table.gm, await table.advance("1m"), "Stop here")
    data = json.loads(await exported(table))
    return changed(data, "game.world.advance", None) if request.param == "at rest" else data


@pytest.mark.parametrize("ruleset", STATS)
@settings(
    max_examples=25 * SEARCH,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(random=st.randoms(use_true_random=True), changes=st.integers(1, 3))
async def test_a_mutated_export_is_refused_or_playable(table, valid, ruleset, random, changes):
    data = copy.deepcopy(valid)
    for _ in range(changes):
        mutate(data, random)
    # The last example's timers get their turn, and the GM stays under the limit on commands.
    await table.wait(10)

    reply = await importing(table, data)

    assert "went wrong" not in text(reply)
    if table.is_refusal(reply):
        return
    await table.tap(table.gm, reply, "Confirm players")
    await table.do(table.gm, "status")
    await table.do(table.gm, "log")
    # A limit may refuse these, in words.
    for command, options in [
        ("advance", {"time": "2d", "mode": "auto"}),
        ("wake", {"who": "party"}),
    ]:
        assert "went wrong" not in text(await table.slash(table.gm, command, **options))
    assert json.loads(await exported(table))["format"] == 3

"""Rule files for the tests: one to vary by hand, and random ones."""

from hypothesis import strategies as st

from rules.engine.character import Character, Identity
from rules.engine.dice import Roll
from rules.engine.effort import Effort
from rules.engine.timeline import Timeline
from rules.registry import RULESETS, ruleset
from rules.stats import read_stats

NIGHT_SHIFT = """\
title = "Night Shift"
credit = "Our table's rule"

[stats.GRIT]
label = "Grit"
low = 3
high = 18

[track]
name = "Strain"
limit = "GRIT // 4"
at_limit = "passes out"
knockout = 6
levels = ["−1 to all rolls", "−2 to all rolls"]

[test]
name = "Grit test"
first = 20
every = 4
dice = "3d6"
at_most = "GRIT"
modifiers = { strained = "-level", "long haul" = "1 - n" }
failure = 1
reroll = "Luck"

[sleep]
hours = 8
asleep = 6
removes = "level"
wait = 20
"""
POOL = """\
title = "Night Run"
stats.BOD = { label = "Body", low = 1, high = 9 }
stats.WIL = { label = "Will", low = 1, high = 9 }
track = { name = "Stun", limit = 10, at_limit = "blacks out", knockout = 8 }

[test]
name = "Stamina"
first = 24
every = 3
dice = "(BOD + WIL)d6"
hits = 5
at_least = "n"
failure = "margin"
reroll = "Edge"

[sleep]
hours = 8
"""
EXPLODING = """\
title = "High Noon"
stats.VIGOR = { label = "Vigor die", low = 4, high = 12 }
track = { name = "Fatigue", limit = 3, at_limit = "drops", knockout = 8 }

[test]
name = "Vigor roll"
first = 24
every = 12
dice = "d(VIGOR)"
explode = true
wild = 6
at_least = 4
modifiers = { sleepless = "max(-6, 2 - 2 * n)", tired = "-level" }
reroll = "Token"

[sleep]
hours = 8
"""
POINTS = """\
title = "Slow Burn"
stats.HT = { label = "Health", low = 3, high = 20, default = 10 }
track = { name = "Drain", limit = "HT", at_limit = "keels over", knockout = 8 }

[test]
name = "Missed sleep"
first = "16 + 1/60"
every = 4

[sleep]
hours = 8
heals = "max(0, slept - 7)"
nap = "2 * slept + 1/60"
"""
NO_DICE = dict.fromkeys(["dice", "at_most", "modifiers", "reroll"])


def night_shift(**changes):
    """Each key gets this TOML for its value, or several lines of it. None takes the key out."""
    lines = []
    for line in NIGHT_SHIFT.splitlines():
        key = line.partition(" = ")[0]
        if key not in changes:
            lines.append(line)
        elif (value := changes.pop(key)) is not None:
            lines.append(value[1:] if str(value).startswith("\n") else f"{key} = {value}")
    assert not changes
    return "\n".join(lines)


def checked(text):
    RULESETS["house"].check_file(text, Effort())
    return ruleset("house", None, text)


def under(text, stats="GRIT12", awake=0):
    rules = checked(text)
    body = rules.sheet.create(read_stats(rules.sheet.stats, stats), awake)
    return Timeline(rules, Character(Identity(1, "Mira"), body), 0)


def play(timeline, minutes, *rolls):
    """Let time pass on these rolls, each a face or several. Returns each (minute, test) met."""
    left, met = list(rolls), []

    def dice(minute, test):
        met.append((minute, test))
        if test.foregone:
            return Roll()
        faces = left.pop(0)
        return Roll(faces if isinstance(faces, tuple) else (faces,) * test.dice.needed)

    timeline.run(timeline.now + minutes, dice)
    assert not left
    return met


def _pick(*values):
    return st.sampled_from(values)


def _toml(keys):
    def written(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{name} = {written(v)}" for name, v in value.items()) + "}"
        return f'"{value}"' if isinstance(value, str) else str(value).lower()

    return "".join(f"{key} = {written(v)}\n" for key, v in keys.items() if v is not None)


_AMOUNTS = _pick(0, 1, -1, "B", "-level", "1 - n", "(A - level) / 3", "n // 2 - 1", "-(level > 1)")
_CONDITIONS = _pick(None, None, True, "level >= 2", "n > 1 and not level", "0 < B < 3 or n == 2")
_TARGETS = _pick(4, 7, "A", "A + n", "min(A, 3 + level)", "7 * A / 8 if level else 6")
_SUMS = st.fixed_dictionaries(
    {
        "dice": _pick("d6", "2d6", "3d4", "d20", "(max(0, 3 - level))d4", "d(A + min(n, 2))"),
        "wild": _pick(None, None, 6, "4 if level else 0"),
    }
)
_POOLS = st.fixed_dictionaries(
    {"dice": _pick("3d6", "0d4", "(A // 2)d4"), "hits": _pick(1, 3, 4, "min(7, 3 + level)")}
)
_DICE = st.fixed_dictionaries(
    {
        "modifiers": st.dictionaries(_pick("one", "two", "three"), _AMOUNTS),
        "worst_of_two": _CONDITIONS,
        "best_of_two": _CONDITIONS,
    }
)


@st.composite
def rule_files(draw):
    """Sound ones, with the stats A and B. Their hours are short, so that much happens."""
    track = {"name": "Strain", "at_limit": "drops", "limit": draw(_pick(1, 2, 4, "A // 3", "B"))}
    knockout = {"knockout": draw(_pick(1, 3, 8, "level + 1/7"))}
    track |= draw(_pick({}, {"final": True}, knockout, knockout))
    test = {
        "name": "Test",
        "first": draw(_pick(2, 5, 9, "A / 2", "3 + 1/60", "max(1, 6 - level)")),
        "every": draw(_pick(None, 1, 3, "A / 7", "n", "max(1/2, 3 - level)")),
        "failure": draw(_pick(None, None, 2, "n - 1", "1 + level // 2")),
    }
    if draw(_pick(True, True, False)):
        test |= draw(_DICE) | draw(_SUMS | _POOLS)
        way = draw(_pick("at_least", "at_most"))
        test[way] = draw(_pick(0, 1, 2, "n") if "hits" in test else _TARGETS)
        test["explode"] = way == "at_least" and "hits" not in test and draw(st.booleans())
        test["failure"] = draw(_pick(test["failure"], "margin", "margin // 2"))
    sleep = {
        "hours": draw(_pick(4, 8, "A / 2", "4 + level")),
        "asleep": draw(_pick(None, 0, 2, 4, "A / 3", "1 + level")),
        "removes": draw(_pick(None, 0, 2, "level", "level / 2")),
        "wait": draw(_pick(None, None, 6, 20, "5 * level")),
        "heals": draw(_pick(None, None, 1, "max(0, slept - 3)", "level // 2", "slept == 2")),
        "nap": draw(_pick(None, None, 4, "2 * slept + 1/60", "slept + level")),
    }
    if pause := draw(_pick(None, 1, 3, "0 if level else 4")):
        sleep |= {"pause": pause, "pause_costs": draw(_pick(None, 1, "1/2"))}
    return (
        'title = "Random"\n'
        'stats.A = { label = "A", low = 3, high = 12 }\n'
        'stats.B = { label = "B", low = -2, high = 4, default = 1 }\n'
        f"[track]\n{_toml(track)}[test]\n{_toml(test)}[sleep]\n{_toml(sleep)}"
    )

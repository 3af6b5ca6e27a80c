"""The Dark Heresy rules in words, for `/rules`."""

from rules.dark_heresy.trials import LADDER
from rules.ruleset import Authority, Passage
from rules.wording import signed

_LADDER = ", ".join(signed(modifier) for modifier in LADDER)

_FIXED: dict[str, tuple[tuple[Authority, str], ...]] = {
    "Tests": (
        ("Base", "Roll d100 at or under the target; 00 is 100. Modifiers total ±60 at most."),
        ("Base", "TB and WPB are the tens of Toughness and Willpower."),
        ("Base", "Each full 10 points of margin is a degree. Degrees change nothing here."),
        ("Ruling", "Stats run from 0 to 200. A sheet may override TB or WPB. TB is at least 1."),
        ("Ruling", "01 and 100 are not special."),
        ("Source", "A Willpower target of 0 or less fails with no roll."),
        ("Ruling", "So does a Toughness target."),
        ("Ruling", "A Fate point re-rolls one failed test, once. The pool stays on your sheet."),
    ),
    "Toughness ladder": (
        ("Source", f"Step n falls after 18 + n × TB hours awake: {_LADDER}, then a coma."),
        ("Source", "A further −10, once, with any Fatigue or a failed step since the last reset."),
        ("Source", "A failure adds 1 Fatigue, to the same pool as Fatigue from elsewhere."),
        ("Source", "Fatigue rising to TB means collapse: 8 hours asleep, unless the GM wakes you."),
        ("Ruling", "Woken while still at TB, you stay up until Fatigue next rises."),
        ("Source", "Only injury or a dangerous stimulant ends a coma early."),
        (
            "Ruling",
            "A coma lasts at least 1 hour. If it is cut short, the next step is a coma too.",
        ),
        ("Ruling", "A change of Toughness keeps your step and its due time."),
        ("Ruling", "Joining N hours awake counts as passing every test up to that minute."),
    ),
    "Willpower": (
        (
            "Source",
            "One test per 24 hours awake: +20, +10, 0, −10, −20, −30. Failure costs 10 Int.",
        ),
        ("Base", "Any Fatigue gives −10."),
        ("Ruling", "The modifier goes on falling by tens. Int shows no lower than 0."),
        ("Ruling", "In the same minute as a ladder step, Willpower comes first."),
    ),
    "Sleep": (
        ("Source", "Full sleep, 12 − WPB hours, resets both clocks and gives 10 Int back."),
        ("Ruling", "Full sleep is at least 1 hour, and clears Fatigue."),
        ("Ruling", "Int comes back once per calendar day, by the day on which the sleep ends."),
        ("Ruling", "A collapse or coma slept to its end clears Fatigue and resets both clocks."),
        ("Source", "Any lesser sleep removes 1 Fatigue per whole hour."),
        ("Source", "Sleep of over an hour resets the Willpower clock."),
        ("Source", "A short sleep, over 4 hours, eases the ladder. A nap does not."),
        ("Ruling", "Exactly 4 hours is a short sleep. Resting awake removes no Fatigue."),
        ("Ruling", "Only unbroken sleep counts. Clocks stand still in it; it pays on waking."),
        ("Ruling", "The catnap routine is 4 hours asleep after every 18 awake."),
    ),
}
_COMA = {
    False: "coma = short: it lasts 24 − 2 × TB hours.",
    True: "coma = long: it lasts (24 − TB) × 2 hours.",
}
_SHORT_SLEEP = {
    False: "short_sleep = fresh-day: hours awake restart, and the last step taken is repeated.",
    True: "short_sleep = delay: hours awake are kept, and the next step is put off by TB hours.",
}


def passages(*, long_coma: bool, delay: bool) -> list[Passage]:
    return [
        *(Passage(topic, *row) for topic, rows in _FIXED.items() for row in rows),
        Passage("Toughness ladder", "Option", _COMA[long_coma]),
        Passage("Sleep", "Option", _SHORT_SLEEP[delay]),
    ]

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
        ("Ruling", "A Fate point re-rolls one failed test, once, and the second result stands."),
        ("Ruling", "The pool of Fate points stays on your sheet."),
        ("Ruling", "Joining N hours awake counts as passing every test up to that minute."),
        ("Ruling", "Adjusting hours awake passes the tests skipped, and repeats those rewound."),
        ("Ruling", "An effect's modifier counts towards the ±60."),
    ),
    "Toughness ladder": (
        ("Source", f"Step n falls after 18 + n × TB hours awake: {_LADDER}, then a coma."),
        ("Source", "A further −10, once, with any Fatigue or a failed step since the last reset."),
        ("Source", "A failure adds 1 Fatigue, to the same pool as Fatigue from elsewhere."),
        (
            "Ruling",
            "A change of Toughness keeps your step and its due time; later steps follow it.",
        ),
    ),
    "Collapse and coma": (
        ("Source", "Fatigue rising to TB or more, from any cause, means collapse: 8 hours asleep."),
        ("Source", "The GM can wake you from a collapse."),
        ("Ruling", "Woken while still at TB, you stay up until Fatigue next rises."),
        ("Source", "A coma takes no roll, and lasts 24 − 2 × TB hours."),
        ("Source", "Only injury or a dangerous stimulant ends a coma early."),
        ("Ruling", "So only the GM can end one, and decides the harm."),
        ("Ruling", "A coma lasts at least 1 hour. Cut short, the next step is a coma again."),
        ("Ruling", "Collapsing while asleep keeps you asleep at least 8 hours more."),
    ),
    "Willpower": (
        (
            "Source",
            "One test per 24 hours awake: +20, +10, 0, −10, −20, −30. Failure costs 10 Int.",
        ),
        ("Base", "Any Fatigue gives −10."),
        ("Ruling", "The modifier goes on falling by tens."),
        ("Ruling", "Int shows no lower than 0, and the GM is told when it gets there."),
        ("Ruling", "In the same minute as a ladder step, Willpower comes first."),
    ),
    "Sleep": (
        ("Source", "Full sleep, 12 − WPB hours, resets both clocks and gives 10 Int back."),
        ("Ruling", "Only unbroken sleep counts. Clocks stand still in it; it pays on waking."),
        ("Ruling", "Full sleep is at least 1 hour, and clears Fatigue."),
        ("Source", "Int comes back once a night."),
        ("Ruling", "That is once per calendar day, by the day on which the sleep ends."),
        ("Ruling", "A collapse or coma slept to its end clears Fatigue and resets both clocks."),
    ),
    "Short sleeps and naps": (
        ("Source", "Any lesser sleep removes 1 Fatigue per whole hour."),
        ("Source", "Sleep of over an hour resets the Willpower clock."),
        ("Source", "A short sleep, over 4 hours, spares you the next tier. A nap does not."),
        ("Ruling", "Exactly 4 hours is a short sleep. Resting awake removes no Fatigue."),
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
        Passage("Collapse and coma", "Option", _COMA[long_coma]),
        Passage("Short sleeps and naps", "Option", _SHORT_SLEEP[delay]),
    ]

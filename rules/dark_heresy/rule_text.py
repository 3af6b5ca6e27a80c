"""The Dark Heresy rules in words, for `/rules`."""

from rules.dark_heresy.ladder_and_willpower import LADDER
from rules.dark_heresy.options import Options
from rules.engine.ruleset import Passage, by_topic
from rules.gametime import HOUR
from rules.wording import signed

_SHORT_SLEEP = {
    "carry-over": "hours awake restart at the hours of sleep missed, or stay if they are fewer, "
    "and the last Toughness test comes again",
    "fresh-day": "hours awake restart, and the last Toughness test comes again",
    "delay": "hours awake are kept, and the next Toughness test is put off by TB hours",
}


def describe_rules(options: Options) -> list[Passage]:
    """The rules under these options. A number that the GM has changed is marked as an Option."""
    awake = options.waking_day // HOUR
    sleep = options.base_sleep // HOUR
    collapse = options.collapse // HOUR
    ladder = ", ".join(signed(modifier) for modifier in LADDER)
    coma = "(24 − TB) × 2" if options.long_coma else "24 − 2 × TB"
    return by_topic({
        "At a glance": (
            ("Source" if awake == 18 else "Option",
             f"After {awake} hours awake, test Toughness every TB hours: {ladder}, then a coma."),
            ("Source", "A failure adds 1 Fatigue. Any Fatigue is −10 to all tests."),
            ("Source" if collapse == 8 else "Option",
             f"At Fatigue equal to TB, you collapse for {collapse} hours."),
            ("Source", "Every 24 hours awake, test Willpower or lose 10 Int."),
            ("Source" if sleep == 12 else "Option",
             f"A full sleep is {sleep} − WPB hours. It clears Fatigue and restarts the tests."),
            ("Option", f"After a short sleep, {_SHORT_SLEEP[options.short_sleep]}."),
        ),
        "Toughness": (
            ("Source" if awake == 18 else "Option",
             f"Test n falls after {awake} + n × TB hours awake: {ladder}, then a coma."),
            ("Source", "A further −10, once, with any Fatigue or a failure since a full sleep."),
            ("Source", "A failure adds 1 Fatigue, to the same pool as Fatigue from elsewhere."),
            ("Ruling", "A change of Toughness keeps the next test's time; later ones follow it."),
        ),
        "Willpower": (
            ("Source", "One test per 24 hours awake: +20, +10, 0, −10, −20, −30."),
            ("Source", "A failure costs 10 Int."),
            ("Base", "Any Fatigue gives −10."),
            ("Ruling", "The modifier goes on falling by tens."),
            ("Ruling", "Int shows no lower than 0, and the GM is told when it gets there."),
            ("Ruling", "In the same minute as a Toughness test, Willpower comes first."),
        ),
        "Collapse and coma": (
            ("Source" if collapse == 8 else "Option",
             f"Fatigue rising to TB, from any cause, means collapse: {collapse} hours asleep."),
            ("Source", "The GM can wake you from a collapse."),
            ("Ruling", "A sustaining effect holds off collapse and Fatigue's −10, but not a coma."),
            ("Ruling", "Woken at TB, or with TB lowered, you stay up until Fatigue next rises."),
            ("Ruling", "Collapsing while asleep keeps you asleep at least that long again."),
            ("Option", f"A coma takes no roll, and lasts {coma} hours."),
            ("Source", "Only injury or a dangerous stimulant ends a coma early."),
            ("Ruling", "So only the GM can end one, by naming you, and decides the harm."),
            ("Ruling", "A coma lasts at least 1 hour. Cut short, it is what comes next again."),
        ),
        "Sleep": (
            ("Source" if sleep == 12 else "Option",
             f"A full sleep, {sleep} − WPB hours, restarts all tests and gives 10 Int back."),
            ("Ruling", "Only unbroken sleep counts. It pays on waking."),
            ("Ruling", "A full sleep is at least 1 hour, and clears Fatigue."),
            ("Source", "Int comes back once a night."),
            ("Ruling", "That is when a sleep ends 20 hours or more after the last one that did."),
            ("Ruling", "A collapse or coma slept to its end clears Fatigue and restarts tests."),
        ),
        "Short sleeps, naps and rest": (
            ("Source", "Any lesser sleep removes 1 Fatigue per whole hour."),
            ("Source", "Sleep of over an hour restarts the Willpower tests."),
            ("Source", "A short sleep, over 4 hours, spares you the next tier. A nap does not."),
            ("Option", f"After a short sleep, {_SHORT_SLEEP[options.short_sleep]}."),
            ("Ruling", "Exactly 4 hours is a short sleep."),
            ("Base", "Each whole, unbroken hour of rest removes 1 Fatigue."),
            ("Ruling", "Rest never removes Fatigue from failed sleep tests, or from an import. "
             "That needs sleep, goes first in sleep, and last under /adjust."),
            ("Ruling", "A watch is not rest."),
            ("Ruling", f"The catnap routine is 4 hours asleep on reaching {awake} awake."),
        ),
        "Dice and Fate": (
            ("Base", "Roll d100 at or under the target; 00 is 100. Modifiers total ±60 at most."),
            ("Base", "TB and WPB are the tens of Toughness and Willpower."),
            ("Base", "Each full 10 points of margin is a degree. Degrees change nothing here."),
            ("Ruling", "Stats run from 0 to 200. A sheet may set TB or WPB. TB is at least 1."),
            ("Ruling", "01 and 100 are not special."),
            ("Source", "A Willpower target of 0 or less fails with no roll."),
            ("Ruling", "So does a Toughness target."),
            ("Ruling", "A Fate point re-rolls one failed test, once. The second result stands."),
            ("Ruling", "The pool of Fate points stays on your sheet."),
            ("Ruling", "Joining N hours awake counts as passing every test up to that minute."),
            ("Ruling", "Adjusting hours awake passes tests skipped, and repeats those rewound."),
            ("Ruling", "An effect's modifier counts towards the ±60."),
        ),
    })  # fmt: skip

"""The rulings that hold in every ruleset, for `/rules`."""

from rules.engine.ruleset import Passage

COMMON_PASSAGES = tuple(
    Passage("Time", "Ruling", text)
    for text in (
        "Game time is whole minutes. What falls due at the very end of an advance is part of it.",
        "Within a minute, tests come first, then effects end, then sleep starts or ends.",
        "Sleep is credited for what was really slept, never when it is declared.",
        "Sending a sleeper to sleep sets a new waking time, and it stays one unbroken sleep. "
        "That never shortens a forced sleep; until rested counts what is already slept.",
        "A watch, or a sleep under way, overrides a routine that once. "
        "A watcher in a forced sleep is not woken for a shift.",
        "Another dose of a running effect renews it, and its crash comes once, at the end.",
        "In downtime, awake clocks stand still. After the first sleep, each day has one night of "
        "8 hours (or a full sleep, if longer), and the last one ends on arrival. "
        "Effects still run out, so a late crash can leave its mark.",
    )
)

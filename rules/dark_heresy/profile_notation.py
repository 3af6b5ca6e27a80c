"""How Dark Heresy and its sister games write a profile, in print and in Foundry VTT."""

from rules.stats import Derived, FoundrySystem, Notation

# A pasted profile has these stats too. The sleep rules don't need them, so they are skipped.
_UNUSED = (
    *("Weapon Skill", "WS", "Ballistic Skill", "BS", "Strength", "S", "Str"),
    *("Agility", "Ag", "Agi", "Perception", "Per", "Fellowship", "Fel"),
    *("Influence", "Ifl", "Infl", "Infamy", "Inf"),
)
_UNUSED_BONUSES = (*_UNUSED, "Intelligence", "Int")

NOTATION = Notation(
    unused=(
        *_UNUSED,
        *(f"{name} Bonus" for name in _UNUSED_BONUSES),
        *(f"Unnatural {name}" for name in _UNUSED_BONUSES),
        *("WSB", "BSB", "SB", "AB", "AgB", "IB", "IntB", "PB", "PerB", "FB", "FelB"),
        *("Wounds", "Fate", "Fate Points", "Insanity", "Corruption"),
    ),
    advances=("none", "simple", "intermediate", "trained", "proficient", "expert"),
    advance_points=5,
    foundry=(
        FoundrySystem("dark-heresy", effects_change_totals=True),
        FoundrySystem("dark-heresy-2nd", counts_advances=True),
        FoundrySystem("rogue-trader"),
    ),
    bonus_part="unnatural",
)

TB = Derived("toughness", 10, ("Unnatural Toughness", "Unnatural T", "Unnat T", "UT"), lowest=1)
WPB = Derived("willpower", 10, ("Unnatural Willpower", "Unnatural WP", "Unnat WP", "UWP"))

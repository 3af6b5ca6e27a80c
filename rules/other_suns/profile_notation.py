"""What an Other Suns profile holds besides the stats that its sleep rules use."""

from rules.stats import Notation

NOTATION = Notation(
    unused=(
        *("Strength", "STR", "Intelligence", "INT", "Will", "WIL", "Dexterity", "DEX"),
        *("Charisma", "CHA", "Length", "LEN", "Build", "BLD", "Size", "SIZ"),
        *("Telepathy", "TEL", "TP", "Telekinesis", "TK", "Luck"),
    )
)

"""The sample campaigns, one for each page of the demo."""

from typing import NamedTuple


class Member(NamedTuple):
    name: str
    stats: str
    awake: str


class Sample(NamedTuple):
    ruleset: str
    campaign: str
    # One for each player. Someone must be tired enough to roll within the first eight hours.
    party: tuple[Member, ...]
    npc: Member
    # A second advance, long enough that someone is likely to collapse or pass out.
    long_advance: str


SAMPLES = (
    Sample(
        "dark-heresy",
        "The Long Vigil",
        (
            Member("Mira", "T32 WP35 Int30", "14h"),
            Member("John", "T45 WP28 Int34", "14h"),
            Member("Voss", "T41 WP44 Int38", "14h"),
        ),
        Member("Cultist", "T35 WP30 Int25", "6h"),
        long_advance="2d",
    ),
    Sample(
        "other-suns",
        "The Far Crossing",
        (
            Member("Renée", "Human CON12 END24", "14h"),
            Member("Tsai", "H'Reli CON10 END30", "24h"),
            Member("Oru", "Korli CON11 END22", "14h"),
        ),
        Member("Stowaway", "Auuri CON10 END18", "6h"),
        long_advance="14h",
    ),
    Sample(
        "dnd-5e-2014",
        "The Sleepless Road",
        (
            Member("Brann", "CON3", "20h"),
            Member("Lirael", "CON0 REST4", "20h"),
            Member("Pip", "CON-1", "20h"),
        ),
        Member("Spy", "CON1", "6h"),
        long_advance="6d",
    ),
)

"""The Other Suns rules in words, for `/rules`."""

from rules.engine.ruleset import Authority, Passage, by_topic
from rules.other_suns.options import Options
from rules.other_suns.species import SPECIES, ZONE_STARTS

_UNDER_ANY_OPTIONS: dict[str, tuple[tuple[Authority, str], ...]] = {
    "At a glance": (
        ("Source", "Hours without sleep and your species give a stage. Sleep takes hours off."),
        ("Source", "Stage 1: rest regains END at the normal rate."),
        ("Source", "Stage 2: rest regains 1D6 END per 30m."),
        ("Source", "Stage 3: rest regains 1D6 END an hour."),
        ("Source", "Stage 4: rest regains no END."),
        ("Source", "Stage 5: each hour awake costs 1 END."),
        ("Source", "Stage 6: each hour costs 1D4 END."),
        ("Source", "Stage 7: each hour costs 1D6 END."),
    ),
    "Sleep debt": (
        ("Source", "Hours without sleep give a zone; zone and species give a stage."),
        ("Source", "Zone 1 ends at CON × 1 hours, yet zone 2 starts at CON × 1.5."),
        ("Ruling", "CON runs from 1 to 100. A boundary belongs to the higher zone."),
        ("Ruling", "The debt is exact, never below 0, and does not rise in sleep."),
        ("Ruling", "Until rested is the shortest sleep, of at least a period, that clears it."),
        ("Source", "Bjora, Humans and Uquoi sleep in one long stretch."),
        ("Source", "Altani, H'Reli, L'Drey, Sanchenzii and Skiltaire catnap."),
        (
            "Ruling",
            "In the catnap routine, long sleepers stay up 16 hours (less if stage 2 comes sooner) "
            "and the others for as long as one period repays. Each then sleeps until rested.",
        ),
    ),
    "Species: stages in zones 0 to 9": tuple(
        (
            "Source",
            f"{name}: {' '.join(kind.stage_by_zone)} · CON/{kind.divisor} h per {kind.period}m",
        )
        for name, kind in SPECIES.items()
    ),
    "END": (
        (
            "Ruling",
            "END is spent after each 60 waking minutes at stage 5 or worse,"
            " by the stage in the 60th.",
        ),
        ("Ruling", "That count carries over a nap, and is dropped below stage 5."),
        ("Ruling", "Players roll END spent, with no Fate. The bot rolls END regained."),
        ("Ruling", "END returns only at rest or asleep, per unbroken interval, up to the maximum."),
        ("Ruling", "Sleep regains END at the normal rate at any stage."),
        ("Ruling", "END stops at 0, where no die is asked for and the GM judges the effect."),
    ),
    "Changes to a character": (
        ("Ruling", "Maximum END runs from 1 to 999. Joining N hours awake costs no END."),
        ("Ruling", "A change of CON or species keeps the sleep debt."),
        ("Ruling", "Full END follows a new maximum. Otherwise END stays, up to that maximum."),
        ("Ruling", "An effect's modifier is taken off each die of END spent, down to 0."),
    ),
}
# The ruling on sleep, by whether the GM has chosen to count only whole periods.
_RECOVERY = {
    False: "Less than a period of sleep earns nothing; more counts minute by minute.",
    True: "Only whole periods of sleep count.",
}


def describe_rules(options: Options) -> list[Passage]:
    """The statements that `/rules` shows, including those that depend on the GM's options."""
    starts = ", ".join(f"{half_hours / 2:g}" for half_hours in ZONE_STARTS[options.zone_gap])
    return [
        *by_topic(_UNDER_ANY_OPTIONS),
        Passage("Sleep debt", "Option", f"Zones start at CON × {starts} hours."),
        Passage("Sleep debt", "Option", _RECOVERY[options.whole_periods]),
        Passage(
            "At a glance", "Option", f"The normal rate is 1D6 per {options.rest_minutes} minutes."
        ),
    ]

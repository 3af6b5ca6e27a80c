"""Bugs to put into the bot, each with the promise that it breaks and a short game that shows it."""

from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from bot.services.advance import between_advances
from bot.services.core.commit import announcements
from bot.services.core.stored.outbox_items import DrawUpdate, WithdrawCard
from bot.services.history import undo
from rules.engine import advance, upcoming
from rules.engine.text.narrator import Narrator
from tests.play.promises.games.moves import DEPUTY, GM, Command, Fill, Tap, User, Wait
from tests.play.promises.games.samples import LURKER, SCOUT, SECRET_EFFECT
from tests.play.promises.properties.channel import TrueChannel
from tests.play.promises.properties.dice import Dice
from tests.play.promises.properties.foresight import Foresight
from tests.play.promises.properties.secrets import HiddenNpcs, SecretRolls
from tests.play.promises.properties.undo import Undo

STATS = {"dark-heresy": "T32 WP35 Int30", "dnd-5e-2014": "CON+2"}


class Bug(NamedTuple):
    plant: object
    promise: type
    # How the promise's complaint begins.
    complaint: str
    ruleset: str
    script: list


BUGS = {}


def bug(promise, complaint, *moves, ruleset="dark-heresy"):
    """The moves start on line 3, once Ann has added Mira."""
    opening = (
        gm("campaign create", name="Vigil", ruleset=ruleset),
        Command("Ann", "character add", {"name": "Mira", "stats": STATS[ruleset]}),
    )
    script = [replace(move, line=line) for line, move in enumerate((*opening, *moves), 1)]

    def register(plant):
        BUGS[plant.__name__] = Bug(plant, promise, complaint, ruleset, script)
        return plant

    return register


def gm(command, /, **options):
    return Command(GM, command, options)


def lurkers(**options):
    npc = {"name": LURKER, "stats": STATS["dark-heresy"], "npc": True}
    return Command(GM, "character add", npc | options, secret=True)


@bug(HiddenNpcs, "a player who looks can tell", Command("Ann", "sleep"), lurkers())
def a_secret_change_blocks_a_players_undo(patch):
    read_step = undo.read_step
    patch(undo, "read_step", lambda row: structs.replace(read_step(row), secret=False))


@bug(
    HiddenNpcs,
    "players can read a secret",
    gm("character add", name=SCOUT, stats=STATS["dark-heresy"], npc=True),
    gm("effect", who=SCOUT, name=SECRET_EFFECT, duration="3d", crash=1),
    gm("character edit", who=SCOUT, hidden=False),
)
def an_effect_taken_while_hidden_shows_once_revealed(patch):
    patch(Narrator, "known_effects", lambda self, timeline: timeline.effects)


@bug(HiddenNpcs, "players can read a secret", lurkers(), gm("sleep", who=f"Mira, {LURKER}"))
def a_public_reply_stands_under_a_secret_name(patch):
    patch("bot.services.core.campaigns.names_a_secret", lambda work: False)


@bug(
    SecretRolls,
    "players can tell",
    gm("campaign settings", secret_rolls=True),
    gm("effect", who="Mira", name="Stimm", duration="3d", modifier=10),
)
def the_next_test_shows_its_secret_target(patch):
    patch(Narrator, "describe_test", lambda self, test: self.rules.presentation.challenge(test))


@bug(
    Undo,
    "a former GM undoes",
    gm("character edit", who="Mira", player=User("Ben")),
    gm("campaign gm", user=User(DEPUTY), only=True),
    gm("undo"),
)
def a_former_gm_can_still_undo(patch):
    patch(undo, "_require_player_rights", lambda *_: None)


@bug(Undo, "an undo starts a clock", gm("clock", rate="60"), gm("clock", action="pause"))
def undoing_a_pause_starts_the_clock(patch):
    patch(
        "bot.services.history.restoring._choose_running_clock",
        lambda _, other, *__, **___: other.stopped_clock,
    )


@bug(
    Undo,
    "an undo does not put things back",
    gm("routine", who="Mira", pattern="nightly", at="07:00"),
    gm("adjust", who="Mira", awake="20h"),
    gm("advance", time="3d"),
    gm("campaign calendar", day_length="20h"),
    gm("undo"),
)
def undoing_a_day_length_leaves_the_open_advance_changed(patch):
    patch("bot.services.history.restoring._restore_runs", lambda work, *_: work)


@bug(
    Dice,
    "a test is asked again",
    gm("adjust", who="Mira", fatigue=2),
    gm("advance", time="50h"),
    Command("Ann", "roll", {"dice": "1 20 19"}),
    Tap(GM, "Gm", "GM", 4),
    Tap(GM, "CorrectDie", "Correct a die", 6),
    Fill(GM, (1, "20")),
    ruleset="dnd-5e-2014",
)
def a_test_is_asked_again_if_it_takes_other_dice(patch):
    def still_to_roll(test, earlier):
        return None if earlier and len(earlier.faces) == test.dice.needed else test

    patch(advance, "still_to_roll", still_to_roll)
    patch(advance, "with_kept_faces", lambda test, earlier: test)


@bug(
    Dice,
    "a test is asked again",
    Command("Ben", "character add", {"name": "John", "stats": STATS["dark-heresy"]}),
    gm("advance", time="30h"),
    Command("Ann", "roll", {"dice": "1 1"}),
    Tap(GM, "Gm", "GM", 4),
    Tap(GM, "StopHere", "Stop here: Day 2 05:00", 6),
    gm("advance", time="9h"),
)
def a_stop_throws_later_dice_away(patch):
    patch(advance.Run, "rolls_after", lambda run, minute: {})


@bug(
    Dice,
    "an undo makes the bot roll",
    lurkers(awake="20h"),
    gm("clock", rate="60"),
    Wait(1),
    gm("effect", who=LURKER, name="Stasis", duration="9d", suspend=True),
    Wait(180),
    gm("undo"),
)
def an_undo_rolls_for_the_time_that_the_clock_has_run(patch):
    patch(between_advances, "catch_up_without_dice", between_advances.pass_new_time)


@bug(Foresight, "it does not happen", gm("routine", who="Mira", pattern="nightly"))
def the_next_test_ignores_bedtime(patch):
    def sleepless(timeline):
        return upcoming.BeforeBed(list(upcoming._next_tests(timeline)), None)

    patch("rules.engine.text.narrator.foresee_tests", sleepless)


@bug(
    Foresight,
    "it does not happen",
    gm("adjust", who="Mira", awake="15h"),
    gm("routine", who="Mira", pattern="nightly", at="09:00"),
    gm("sleep", who="Mira", duration="2h"),
)
def a_nap_is_said_to_end_although_the_night_follows(patch):
    patch("rules.engine.text.narrator.end_of_activity", lambda timeline: timeline.activity.until)


def _never_sent(patch, kind):
    caused_by = announcements.caused_by

    def others(*arguments):
        return [item for item in caused_by(*arguments) if not isinstance(item, kind)]

    patch(announcements, "caused_by", others)


@bug(
    TrueChannel,
    "the newest word on time is false",
    gm("advance", time="30h"),
    Command("Ann", "roll", {"dice": "1"}),
    Tap("Ann", "RollMine", "Roll mine", 3),
)
def an_update_still_calls_for_rolls_that_are_in(patch):
    _never_sent(patch, DrawUpdate)


@bug(
    TrueChannel,
    "a result is shown",
    gm("advance", time="22h"),
    Tap("Ann", "RollMine", "Roll mine", 3),
    gm("undo"),
)
def an_undone_advance_keeps_its_card(patch):
    _never_sent(patch, WithdrawCard)

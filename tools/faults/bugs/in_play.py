"""Bugs in the game, and in how much work it may take."""

from math import inf

from bot.services.advance import catching_up, rolling, size
from bot.services.characters import rota_advice
from bot.services.core import workers
from bot.services.core.commit import timers
from rules.engine import best_rota

from .planting import overwrite, shows_as


@shows_as("effects of a double tap")
def stale_taps_count() -> None:
    overwrite(rolling, "require_fresh_tap", lambda work, seen: None)


@shows_as("every reminder that is due is dealt with")
def deadline_rolls_nothing() -> None:
    overwrite(rolling, "roll_at_deadline", lambda work: work)


@shows_as("a card a week")
def clock_cards_are_not_merged() -> None:
    overwrite(catching_up, "_card_to_add_to", lambda *_: None)


@shows_as("the clock pauses")
def idle_clocks_run_on() -> None:
    overwrite(timers, "IDLE_REAL_DAYS", 10_000)
    overwrite(timers, "IDLE_GAME_DAYS", 10_000)


@shows_as("no wait behind")
def heavy_work_runs_on_the_loop() -> None:
    overwrite(workers, "STEPS_ON_THE_LOOP", 10**9)


@shows_as("a quick answer")
def sleeps_are_not_counted() -> None:
    overwrite(size.limits, "MAX_ROUTINE_SLEEPS", inf)


@shows_as("a quick answer")
def watches_are_played_to_their_end() -> None:
    overwrite(best_rota, "WEEK", inf)
    overwrite(rota_advice, "ADVICE_STEPS", inf)

"""The slowdowns and leaks that `--planted` patches into the bot, one for each row to catch."""

from collections.abc import Callable
from importlib import import_module
from math import inf
from time import thread_time

from bot.cogs.responder import Responder
from bot.services.core import campaigns, workers
from bot.services.core.commit import rows

_kept: list[object] = []


def _before(owner: object, name: str, waste: Callable[[], object]) -> None:
    """Make every call of this method run `waste` first."""
    original = getattr(owner, name)

    def wasteful(*arguments: object, **options: object) -> object:
        waste()
        return original(*arguments, **options)

    setattr(owner, name, wasteful)


def _set(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # If the name has gone, this fails, where setting it would do nothing.
    setattr(owner, name, value)


def _compute(milliseconds: float) -> None:
    until = thread_time() + milliseconds / 1000
    while thread_time() < until:
        pass


def each_commit_takes_3_ms_more() -> None:
    _before(campaigns.Campaigns, "execute", lambda: _compute(3))


def each_answer_takes_20_ms_more() -> None:
    _before(Responder, "answer", lambda: _compute(20))


def each_answer_leaks_20_kb() -> None:
    _before(Responder, "answer", lambda: _kept.append(bytearray(b"x") * 20_000))


def charts_load_at_start() -> None:
    import_module("bot.views.pictures.chart_strips")


def heavy_work_stays_on_the_loop() -> None:
    _set(workers, "STEPS_ON_THE_LOOP", inf)


def heavy_work_never_gives_way() -> None:
    _set(workers, "LONGEST_PAUSE_MS", 0)


def log_entries_get_a_row_each() -> None:
    _set(rows, "ENTRIES_PER_ROW", 1)

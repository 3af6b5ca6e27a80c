"""Imported into the bot's process, where it logs each stall and plants any fault.

A stall is the CPU time of one turn of the event loop, or of one garbage collection in any thread.
"""

import gc
import os
from pkgutil import resolve_name
from selectors import DefaultSelector
from time import monotonic, thread_time

SHORTEST_SECONDS = 0.002


class _Stall:
    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        self._began, self._cpu = monotonic(), thread_time()

    def end(self) -> None:
        if (seconds := thread_time() - self._cpu) > SHORTEST_SECONDS:
            os.write(1, f"held {self._began} {monotonic()} {seconds};\n".encode())


_turn, _collection, _select = _Stall(), _Stall(), DefaultSelector.select


def _select_between_turns(selector: DefaultSelector, timeout: float | None = None) -> list:
    _turn.end()
    ready = _select(selector, timeout)
    _turn.begin()
    return ready


DefaultSelector.select = _select_between_turns
gc.callbacks.append(lambda phase, _: _collection.begin() if phase == "start" else _collection.end())

if _fault := os.environ.get("BENCH_PLANTED"):
    resolve_name(f"{__package__}.planted:{_fault}")()

"""Serves each sample campaign on a page of its own, until the user stops the demo."""

import asyncio
import os
import signal
import sys
import time
import webbrowser
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Event, Thread
from typing import Any

from bot.demo.live_page import LivePage
from bot.demo.samples import SAMPLES, Sample
from bot.demo.table import Table, simulation
from rules.registry import ruleset

TICK_SECONDS = 1

_FIRST_STEPS = """\
Try this first:
  1. You are the GM. Under the party's status, tap GM, and then +8h.
  2. Under "Viewing as", become a player whom the card waits for. Tap Roll mine, and then More.
  3. As the GM again, tap GM, and then Roll the rest. Party sleeps and Undo are there too.
  4. Type /advance for any other time, /forecast for the odds, and /help for the rest.
Leave a test unrolled, and a nudge comes after five minutes.
Nothing is kept. Ctrl+C stops the demo."""


def serve() -> int:
    """Serve every sample campaign until the user stops the demo, and return the exit status."""
    stop, urls = Event(), []
    # Make both signals raise KeyboardInterrupt, so that one handler below stops the demo.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    tables: list[Future[None]] = []
    # SimCord allows only one page in an event loop, so each campaign has its own thread and bot.
    with ThreadPoolExecutor(len(SAMPLES)) as pool:
        try:
            for sample in SAMPLES:
                url: Future[str] = Future()
                tables.append(pool.submit(asyncio.run, host(sample, url.set_result, stop)))
                _wait_for_any([url, tables[-1]])
                if not url.done():
                    break
                urls.append(url.result())
            else:
                _welcome(urls)
                _wait_for_any(tables)
        except KeyboardInterrupt:
            pass
        finally:
            stop.set()
    for table in tables:
        table.result()
    return 0


async def host(sample: Sample, announce: Callable[[str], object], stop: Event) -> None:
    """Serve one sample campaign until `stop` is set or its page is closed.

    `announce` gets its URL.
    """
    async with simulation() as env:
        table = Table(env, sample)
        await table.set_up()
        await table.command(table.gm, "status")
        async with env.preview(table.channel, viewers=table.people, layout="channel") as preview:
            page = LivePage(preview)
            announce(preview.url)
            closed = asyncio.create_task(preview.wait_closed())
            then = time.monotonic()
            while not (stop.is_set() or closed.done()):
                now = time.monotonic()
                await page.pass_time(now - then)
                then = now
                await asyncio.wait([closed], timeout=TICK_SECONDS)


def _wait_for_any(futures: Sequence[Future[Any]]) -> None:
    # On Windows, Ctrl+C can't end a wait that has no timeout.
    while not wait(futures, TICK_SECONDS, FIRST_COMPLETED).done:
        pass


def _welcome(urls: Sequence[str]) -> None:
    print("Longwatch is running on this machine only, with a table for each ruleset:")
    titles = [ruleset(sample.ruleset).title for sample in SAMPLES]
    for title, url in zip(titles, urls, strict=True):
        print(f"  {title:<{max(map(len, titles))}}  {url}")
    print(_FIRST_STEPS, flush=True)
    # With no display, Linux would offer a text browser, which takes over the terminal.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        Thread(target=webbrowser.open, args=[urls[0]], daemon=True).start()

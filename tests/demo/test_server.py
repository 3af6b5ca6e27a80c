import http.client
import os
import re
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from bot.demo.samples import SAMPLES
from bot.demo.table import Table, offered, simulation
from rules.registry import ruleset


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_a_page_for_each_ruleset_and_stops_cleanly(tmp_path, stop):
    headless = {"TMPDIR": str(tmp_path), "BROWSER": "true"}
    command = [sys.executable, "-c", "import sys, bot.cli; sys.exit(bot.cli.main(['demo']))"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | headless, **pipes) as demo:
        try:
            welcome = ""
            while "Ctrl+C" not in welcome and (line := demo.stdout.readline()):
                welcome += line
            for sample in SAMPLES:
                title = ruleset(sample.ruleset).title
                port = int(
                    re.search(rf"{re.escape(title)} +http://127\.0\.0\.1:(\d+)/#\S+", welcome)[1]
                )
                with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                    connection.request("GET", "/")
                    assert b"Viewing as" in connection.getresponse().read()
            assert len(list(tmp_path.glob("*/longwatch.db"))) == len(SAMPLES)
            demo.send_signal(stop)
            assert demo.communicate(timeout=60) == ("", "")
        finally:
            demo.kill()
    assert demo.returncode == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.ruleset)
async def test_the_first_steps_lead_to_a_roll_at_every_table(sample):
    async with simulation() as env:
        table = Table(env, sample)
        await table.set_up()
        panel = await table.tap(table.gm, await table.command(table.gm, "status"), "GM")
        card = await table.tap(table.gm, panel, "+8h")
        assert table.awaited(card), "nobody in this sample is tired enough"
        assert offered(panel, "Roll the rest")

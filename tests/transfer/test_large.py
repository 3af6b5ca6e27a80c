"""Long logs: compressed to fit Discord, and cut only where an import would refuse them."""

import gzip
import json
from itertools import cycle, islice

import pytest

from bot.services.transfer import export_parts, exporting
from tests.table import text
from tests.transfer.play import carried, exported, importing, with_everything


@pytest.fixture
async def sample(table, dice):
    await with_everything(table, dice, "dark-heresy")
    return json.loads(await exported(table))


async def test_a_hundred_thousand_entries_go_out_compressed_and_come_in_again(table, sample):
    log = [e | {"clock": n} for n, e in enumerate(islice(cycle(sample["log"]), 100_000))]
    packed = gzip.compress(json.dumps(sample | {"log": log}).encode(), 1)
    assert not table.is_refusal(reply := await importing(table, packed)), text(reply)

    reply = await table.do(table.gm, "export")

    (file,) = reply.attachments
    data = await file.read()
    assert file.filename == "vigil.json.gz" and len(data) < 10 * 2**20
    assert "didn't fit" not in reply.content
    assert json.loads(gzip.decompress(data))["log"][:-1] == log
    copy = await table.campaign(await carried(table, data))
    assert copy.log_size == len(log) + 3
    assert copy.game.world.characters == (await table.game()).world.characters


@pytest.mark.parametrize("limit", ["MAX_EXPORT_BYTES", "MAX_EXPORT_PUNCTUATION", "MAX_LOG_ENTRIES"])
async def test_a_log_past_a_limit_loses_only_its_oldest_entries(table, sample, monkeypatch, limit):
    whole = await exported(table)
    sizes = {
        "MAX_EXPORT_BYTES": len(whole) - 300,
        "MAX_EXPORT_PUNCTUATION": export_parts.count_punctuation(whole) - 50,
        "MAX_LOG_ENTRIES": len(sample["log"]) - 2,
    }
    for module in (export_parts, exporting):
        monkeypatch.setattr(module, limit, sizes[limit])
    await table.refused(importing(table, whole))

    reply = await table.do(table.gm, "export")

    data = await reply.attachments[0].read()
    assert "oldest log entries" in reply.content
    assert json.loads(data)["log"] in (sample["log"][1:], sample["log"][2:])
    await carried(table, data)

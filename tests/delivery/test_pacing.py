"""The bot's own requests keep under Discord's limit, in a fair order."""

import time
from collections import Counter

import pytest

from bot.app import create_bot
from bot.delivery import pacing
from bot.delivery.pacing import Pacer
from bot.settings import Settings
from tests.delivery.sending import sends
from tests.table import text

TABLES = 12
RATE = 4


@pytest.fixture
def clock(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    return now


@pytest.fixture
def simcord_bot(settings, monkeypatch):
    monkeypatch.setattr("bot.app.PER_SECOND", RATE)
    return create_bot(settings)


@pytest.fixture
async def channels(table):
    """Each has an advance that waits for Ann, and whose nudge is a second away."""
    channels = [table.guild.create_text_channel(f"t{number}") for number in range(TABLES)]
    for table.channel in channels:
        await table.start(characters={"Mira": "T30 WP30 Int30"})
        await table.advance("30h")
    await table.wait(299)
    return channels


def posts_by_channel(table):
    return Counter(int(request.path.split("/")[2]) for request in sends(table))


def reserved(pacer, tables):
    return sum(pacer.reserve(table) for table in tables)


async def test_a_slot_is_free_a_second_after_its_answer(clock):
    pacer = Pacer(2)
    assert reserved(pacer, range(3)) == 2
    async with pacer.request(0):
        clock[0] = 0.5
    clock[0] = 1.25
    assert (pacer.has_room(), pacer.seconds_to_wait()) == (False, 0.25)
    clock[0] = 1.5
    assert reserved(pacer, range(2, 9)) == 1


def test_an_unused_reservation_comes_back_at_once_and_a_forgotten_one_in_the_end(clock):
    pacer = Pacer(2)
    reserved(pacer, range(2))
    pacer.release(0)
    assert reserved(pacer, range(2, 9)) == 1
    clock[0] = pacing.RESERVED_SECONDS
    assert reserved(pacer, range(9, 19)) == 2


@pytest.mark.parametrize("delay", [7, 59, 3600])
async def test_a_request_keeps_its_slot_however_long_its_answer_takes(clock, delay):
    pacer = Pacer(1)
    async with pacer.request(0):
        clock[0] = delay
        assert not pacer.has_room()
    clock[0] = delay + 0.5
    assert not pacer.has_room()
    clock[0] = delay + 1
    assert pacer.has_room()


async def test_after_time_outs_one_request_goes_at_a_time_until_one_is_answered(clock):
    pacer = Pacer(3)
    for _ in range(3):
        with pytest.raises(TimeoutError):
            async with pacer.request(0):
                raise TimeoutError
        clock[0] += 60
    assert reserved(pacer, range(9)) == 1
    async with pacer.request(0):
        pass
    assert not pacer.has_room()
    clock[0] += 1
    assert reserved(pacer, range(9)) == 3


async def test_a_share_of_less_than_one_a_second_is_kept(clock):
    pacer = Pacer(0.25)
    async with pacer.request(0):
        pass
    clock[0] = 3.5
    assert not pacer.has_room()
    clock[0] = 4
    assert pacer.has_room()


async def test_a_lone_table_is_held_to_the_rate_too(clock):
    """Its direct messages each go to another channel, so nothing else slows them."""
    pacer = Pacer(2)
    for _ in range(2):
        async with pacer.request(0):
            pass
    assert not pacer.reserve(0)


@pytest.mark.parametrize(("ids", "slots"), [(None, RATE), ([0, 1], RATE // 2), ([3], RATE // 4)])
def test_a_process_has_its_shards_share(simcord_bot, ids, slots):
    bot = create_bot(Settings(shard_count=4, shard_ids=ids, _env_file=None))
    assert reserved(bot.coordinator.pacer, range(100)) == slots


async def test_a_backlog_goes_out_at_the_rate(table, channels):
    counts = []
    for _ in range(4):
        await table.wait(1)
        counts.append(len(sends(table)))
    assert counts == [RATE, 2 * RATE, TABLES, TABLES]


async def test_live_play_goes_first_and_an_answered_nudge_is_never_sent(table, channels):
    await table.wait(1)
    last = [channel for channel in channels if channel.id not in posts_by_channel(table)][-1]
    await table.do(table.ann, "roll", channel=last)
    before = len(table.env.http_requests)
    await table.wait(1)
    requests = [(r.method, r.path.split("/")[2]) for r in table.env.http_requests[before:]]
    assert (len(requests), ("PATCH", str(last.id)) in requests) == (RATE, True)
    await table.wait(10)
    assert posts_by_channel(table).keys() == {channel.id for channel in channels} - {last.id}


async def test_a_table_with_much_to_say_takes_turns_with_the_rest(table, channels):
    table.channel = table.guild.create_text_channel("chatty")
    await table.start()
    for number in range(60):
        await table.do(table.gm, "remind", time="1m", note=f"{number:03}" * 100)
    await table.env.bot.dispatcher.stop(grace=0)
    await table.advance("1h")
    await table.wait(60)
    await table.restart()
    await table.wait(3)
    posted = posts_by_channel(table)
    assert len(posted) == TABLES + 1
    assert posted[table.channel.id] < 5
    await table.wait(10)
    assert "".join(map(text, table.public())).count("⏰") == 60


async def test_closed_direct_messages_are_tried_once_however_the_turns_fall(table, channels):
    route = f"/channels/{table.ann.user.dm_channel.id}/messages"
    table.env.inject_error("POST", route, status=403, code=50007, times=None)
    for channel in channels:
        await table.do(table.ann, "me", dm=True, channel=channel)
    await table.wait(30)
    posted = posts_by_channel(table)
    assert posted.pop(table.ann.user.dm_channel.id) == TABLES
    assert list(posted.values()) == [1] * TABLES

"""Stored reminders: when they go out, how often they are tried, and what an outage leaves."""

import asyncio

import pytest

from bot.delivery import command_results, discord_io, dispatcher
from bot.services.core.commit import transaction
from bot.services.core.stored.outbox_items import Note, Ping
from bot.services.notifications import outbox
from bot.store import queries
from bot.store.database import Database
from bot.store.errors import StorageError
from tests.delivery.sending import SEND, sends
from tests.table import text


@pytest.fixture
async def vigil(table):
    await table.start(characters={"Mira": "T30 WP30 Int30"})
    return table


def saying(table, words):
    return [message for message in table.public() if words in text(message)]


async def pass_time(table, seconds, step):
    for _ in range(seconds // step):
        await table.wait(step)


async def test_an_idle_hour_makes_no_query(vigil, monkeypatch):
    calls = []

    def spy_on(name):
        method = getattr(Database, name)
        monkeypatch.setattr(Database, name, lambda *a, **k: calls.append(name) or method(*a, **k))

    spy_on("read")
    spy_on("commit")
    await vigil.restart()
    await vigil.do(vigil.gm, "campaign settings", pace="post")
    await vigil.advance("30h")
    # The dispatcher looks once more, in case the command's reply never went out.
    await vigil.wait(transaction.REPLY_SECONDS)
    calls.clear()

    await pass_time(vigil, 3600, step=60)
    assert calls == []
    await vigil.wait(23 * 3600)
    assert set(calls) == {"read", "commit"}


async def test_a_start_posts_at_once_what_the_last_process_never_showed(vigil, monkeypatch):
    async def die(_coordinator, _interaction, reply, *_):
        reply.abandon()

    with monkeypatch.context() as patch:
        patch.setattr("bot.cogs.responder.show_result", die)
        await vigil.gm.slash(vigil.channel, "advance", time="30h")
    assert not saying(vigil, "to roll")
    await vigil.restart()
    assert len(saying(vigil, "to roll")) == 1
    assert vigil.pings() == [[vigil.ann.id]]


async def test_a_running_clock_outlives_a_step_back_of_the_hosts_clock(vigil, monkeypatch):
    await vigil.do(vigil.gm, "remind", every="1h", note="The bell")
    await vigil.do(vigil.gm, "clock", rate="60")
    now = discord_io.now
    monkeypatch.setattr(discord_io, "now", lambda: now() - 1)
    await vigil.wait(3 * 60 + 2)
    assert len(saying(vigil, "The bell")) == 3


async def test_reminders_catch_up_after_the_host_has_slept(vigil, monkeypatch):
    await vigil.do(vigil.gm, "campaign settings", pace="post")
    await vigil.advance("30h")
    await vigil.wait(60)
    now = discord_io.now
    monkeypatch.setattr(discord_io, "now", lambda: now() + 3 * 24 * 3600)
    monkeypatch.setattr(dispatcher, "CLOCK_CHECK_SECONDS", 0)
    watch = asyncio.create_task(vigil.env.bot.dispatcher.watch_clock())
    for _ in range(3):
        await asyncio.sleep(0)
    watch.cancel()
    await vigil.env.settle()
    assert len(saying(vigil, "deadline passed")) == 1


async def test_more_than_a_page_of_overdue_items_all_go(table, monkeypatch):
    monkeypatch.setattr(queries, "DUE_AT_ONCE", 2)
    monkeypatch.setattr(dispatcher, "DUE_AT_ONCE", 2)
    await table.restart()
    for table.channel in [table.guild.create_text_channel(name) for name in "abcde"]:
        await table.start(characters={"Mira": "T30 WP30 Int30"})
        await table.advance("30h")
    await table.wait(300)
    assert len(sends(table)) == 5


async def test_a_start_does_not_bring_a_timer_forward(vigil):
    await vigil.advance("30h")
    await vigil.wait(290)
    await vigil.restart()
    assert not saying(vigil, "Still waiting")
    await vigil.wait(11)
    assert len(saying(vigil, "Still waiting")) == 1


async def test_a_reply_slower_than_its_reminders_is_not_repeated(vigil, monkeypatch):
    monkeypatch.setattr(transaction, "REPLY_SECONDS", 0)
    send = command_results.Reply.send

    async def send_once_the_dispatcher_has_looked(reply, message):
        for _ in range(5):
            await vigil.rows("outbox")
        return await send(reply, message)

    monkeypatch.setattr(command_results.Reply, "send", send_once_the_dispatcher_has_looked)
    await vigil.advance("30h")
    assert vigil.pings() == [[vigil.ann.id]]


async def test_retries_back_off_and_keep_their_nonce(vigil):
    await vigil.do(vigil.gm, "remind", time="1h", note="The gates open")
    vigil.env.inject_error(*SEND, status=503, times=3)
    await vigil.advance("2h")
    tries = []
    for _ in range(15):
        tries.append(len(sends(vigil)))
        await vigil.wait(1.01)
    assert [tries.index(number) for number in (1, 2, 3, 4)] == [0, 2, 6, 14]
    assert len({request.json["nonce"] for request in sends(vigil)}) == 1
    assert len(saying(vigil, "The gates open")) == 1


async def test_an_outage_ends_in_one_message(vigil):
    await vigil.do(vigil.gm, "remind", every="1h", note="The bell")
    vigil.env.inject_error(*SEND, status=503, times=None)
    for _ in range(4):
        await vigil.advance("1h")
        await pass_time(vigil, 70, step=10)
    vigil.env.backend.faults.clear()
    await pass_time(vigil, 600, step=60)
    [message] = saying(vigil, "The bell")
    assert text(message).count("The bell") == 4


async def test_a_sent_nudge_that_cannot_be_recorded_is_not_sent_again(vigil, monkeypatch):
    async def full(_writes):
        raise StorageError("the disk is full")

    await vigil.advance("30h")
    with monkeypatch.context() as patch:
        patch.setattr(vigil.env.bot.database, "commit", full)
        await pass_time(vigil, 1200, step=60)
    await vigil.wait(outbox.STORAGE_RETRY_SECONDS)
    assert len(sends(vigil)) == 1
    assert await vigil.rows("outbox") == []


async def test_a_refused_repeating_note_leaves_one_notice(vigil):
    await vigil.do(vigil.gm, "remind", every="1h", note="The bell")
    await vigil.do(vigil.gm, "clock", action="start", rate="60")
    vigil.env.inject_error(*SEND, status=403, code=50013, times=None)
    await pass_time(vigil, 300, step=30)
    assert sum("The bell" in row.text for row in await vigil.rows("notices")) == 1
    result = await vigil.slash(vigil.gm, "status")
    assert "Undelivered note: The bell" in text(result.followups[-1])


async def test_a_new_card_and_its_pings_are_retried_together(vigil):
    vigil.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    vigil.env.inject_error(*SEND, status=503)
    await vigil.gm.slash(vigil.channel, "advance", time="30h")
    await vigil.wait(3)
    assert len({request.json["nonce"] for request in sends(vigil)}) == 1
    assert len(saying(vigil, "Waiting for")) == 1


def test_notes_keep_to_their_own_message_until_there_is_an_outage():
    def note(revision, attempts):
        return outbox.Due(Note(f"note {revision} 0", "x", revision=revision), attempts)

    notes = [note(8, 0), note(7, 1), note(3, outbox.OUTAGE), note(4, outbox.OUTAGE)]
    batches = [[note.revision for note in batch] for batch in outbox.notes_in_batches(notes)]
    assert batches == [[3, 4], [7], [8]]


@pytest.mark.parametrize(("attempts", "wait"), [(0, 2), (3, 16), (9, 600), (10_000, 600)])
def test_the_back_off_doubles_up_to_ten_minutes(attempts, wait):
    failed = [outbox.Due(Ping("ping 1 1", 1, 1), attempts)]
    assert outbox.next_try(failed, None, now=1000) == (1000 + wait, attempts + 1)

"""How much, how fast and how late the loopback Discord lets a bot act."""

import asyncio
import json

import pytest

from tools.loopback import BotProcess, rates

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.fixture
def clock(monkeypatch):
    """The global limit's time, which stands still until it is set."""
    now = [0.0]
    monkeypatch.setattr(rates, "monotonic", lambda: now[0])
    return now


async def test_fifty_requests_fit_in_any_second(toy, clock):
    async def statuses(at, count):
        clock[0] = at
        return [(await toy.request("GET", "/users/@me"))[0] for _ in range(count)]

    toy.fake.limit_requests()
    assert await statuses(0, 20) + await statuses(0.75, 30) == [200] * 50
    status, refusal = await toy.request("GET", "/users/@me")
    assert (status, refusal["global"], refusal["retry_after"]) == (429, True, 0.25)
    assert await statuses(1, 21) == [200] * 20 + [429]

    toy.fake.limit_requests(None)
    assert await statuses(1, 1) == [200]
    await toy.request("GET", "/users/@me", token="wrong")
    assert toy.fake.invalid_requests() == {429: 2, 401: 1}


async def test_a_block_refuses_every_request_until_it_ends(toy):
    toy.fake.block_requests(64.57)
    status, refusal = await toy.request("GET", "/users/@me")
    assert (status, refusal["global"]) == (429, True) and 0 < refusal["retry_after"] <= 64.57
    toy.fake.block_requests(0)
    assert (await toy.request("GET", "/users/@me"))[0] == 200


async def test_stalled_requests_are_counted_when_they_arrive(toy, clock):
    toy.fake.limit_requests(2)
    sent, before = [], len(toy.fake.requests())
    with toy.fake.stalled():
        for clock[0] in (0, 10, 20):
            sent.append(asyncio.create_task(toy.request("GET", "/users/@me")))
            await toy.fake.until(lambda: len(toy.fake.requests()) == before + len(sent))
    assert sorted(status for status, _ in await asyncio.gather(*sent)) == [200, 200, 429]


async def test_processes_share_the_limit_and_replies_are_exempt(toy, clock, forks, tmp_path):
    fake, guild = toy.fake, toy.fake.add_guild()
    await toy.bot.kill()
    tables = [(toy.user, toy.channel), (fake.add_user(guild), fake.add_channel(guild))]
    first, second = (
        BotProcess(
            fake, tmp_path, env={"SHARD_COUNT": "2", "SHARD_IDS": n}, entry=toy.entry, forks=forks
        )
        for n in "01"
    )
    async with first, second:
        fake.limit_requests(10)
        floods = [fake.slash(*table, "toy flood", count=8) for table in tables]
        await fake.until(fake.invalid_requests)
        assert sum(request.status == 200 for request in fake.requests("send")) == 10
        assert await fake.click(toy.user, toy.card, "Tap").acknowledged()

        clock[0] = 1
        assert [(await flood.reply()).text for flood in floods] == ["done", "done"]
        assert "Global rate limit" in first.log + second.log


async def test_an_outage_holds_interactions_back_until_the_resume(toy):
    with toy.fake.gateway.outage():
        tap = toy.fake.click(toy.user, toy.card, "Tap")
        await asyncio.sleep(0.2)
        assert (tap.response, toy.fake.gateway.resumes) == (None, 0)
    assert await tap.acknowledged()


@pytest.mark.parametrize(("age", "code"), [(100, 10015), (1000, 50027)])
async def test_a_replayed_interaction_has_expired(toy, age, code):
    tap = toy.fake.prepare.click(toy.user, toy.card, "Tap")

    toy.fake.replay(tap, age=age)

    await toy.fake.until(lambda: tap.late)
    assert (toy.fake.requests("callback")[-1].code, toy.card.edits) == (10062, 0)
    assert toy.fake.gateway.resumes
    _, refusal = await toy.request("POST", f"/webhooks/1/{tap.id}", {"content": "late"})
    assert refusal["code"] == code


async def test_an_interactions_id_tells_its_age_by_discords_clock(toy):
    toy.fake.ack_seconds = 5000
    asking = toy.fake.prepare.slash(toy.user, toy.channel, "toy where")
    toy.fake.replay(asking, age=600)
    assert json.loads((await asking.reply()).text)["age"] == pytest.approx(600, abs=60)

    toy.fake.skip(3600)
    assert (await toy.where(toy.channel))["age"] == pytest.approx(-3600, abs=60)


async def test_on_a_slow_uplink_only_a_deferred_file_arrives(toy):
    fake = toy.fake
    fake.ack_seconds = 1
    fake.limit_uploads(100_000)
    hasty, patient = (
        fake.slash(toy.user, toy.channel, "toy upload", size=110_000, defer=defer)
        for defer in (False, True)
    )

    assert len((await patient.reply()).attachments[0].data) == 110_000
    await fake.until(lambda: hasty.late)
    assert hasty.original is None


async def test_an_edit_rebuilds_the_mentions_and_notifies_nobody(toy):
    other = toy.fake.add_user(toy.guild)
    text = f"<@{toy.user.id}> <@{other.id}>"
    await toy.post(text=text, ping=other)
    message = toy.channel.messages[-1]
    path = f"/channels/{toy.channel.id}/messages/{message.id}"

    await toy.request("PATCH", path, {"embeds": [{"title": "The content stays"}]})
    assert message.mentioned_user_ids == {other.id}
    await toy.post(text=text, edit=message.id)
    assert message.mentioned_user_ids == set()
    await toy.post(text=text, edit=message.id, ping=toy.user)
    assert message.mentioned_user_ids == {toy.user.id}
    await toy.request("PATCH", path, {"content": text})
    assert message.mentioned_user_ids == {toy.user.id, other.id}
    assert message.pinged_user_ids == {other.id}


@pytest.mark.parametrize("method", ["POST", "PATCH"])
async def test_a_message_has_at_most_100_mentions_and_2000_characters(toy, method):
    path = f"/channels/{toy.channel.id}/messages" + (f"/{toy.card.id}" if method == "PATCH" else "")

    async def answer(length, **allowed):
        body = {"content": "x" * length, "allowed_mentions": allowed}
        status, answered = await toy.request(method, path, body)
        return status, answered.get("code")

    ids = [str(n) for n in range(101)]
    assert await answer(2000, users=ids[1:], roles=ids[1:]) == (200, None)
    assert await answer(2001) == (400, 50035)
    assert await answer(1, users=ids) == await answer(1, roles=ids) == (400, 50035)
    assert await answer(1, users=ids[:1], parse=["users"]) == (400, 50035)

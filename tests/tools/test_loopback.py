"""The loopback Discord keeps Discord's rules, as seen by a toy bot in a real process."""

import signal

import pytest

from tools.loopback import BotExited, BotProcess, FakeDiscord

pytestmark = pytest.mark.asyncio(loop_scope="module")
TOY = "tests.tools.toy_bot:main"


async def test_a_user_can_use_every_kind_of_interaction(toy):
    fake, user, card = toy.fake, toy.user, toy.card
    assert (card.text, card.private) == ("Card\nField\nValue", False)

    picked = fake.select(user, card, "Red")
    assert await picked.reply() is card
    assert card.content == "r"
    (note,) = await fake.until(lambda: picked.followups)
    assert note.only_for is user and picked.first_reply is card

    opened = fake.click(user, card, label="Form")
    assert await opened.acknowledged()
    submitted = fake.submit_modal(opened, {"Name": "Vex", "Owner": user})
    assert (await submitted.reply()).text == "Vex of gm"

    typing = fake.autocomplete(user, toy.channel, "toy post", "text", "ab")
    assert await typing.acknowledged()
    assert typing.choices == [{"name": "AB", "value": "ab"}]

    copied = fake.slash(user, toy.channel, "toy copy", file=fake.upload("a.txt", b"hi"), times=2)
    reply = await copied.reply()
    assert (reply.text, reply.attachments[0].data, copied.private) == ("copycopy", b"hi", True)
    assert "Traceback" not in toy.bot.log


async def test_an_interaction_is_acknowledged_once_and_only_in_time(toy):
    fake = toy.fake
    twice, slow, expired = (fake.prepare.click(toy.user, toy.card, "Tap") for _ in range(3))
    slow.delivered_at = -10.0
    expired.expire()
    fake.deliver(twice, twice, slow, expired)
    await fake.until(lambda: len(fake.requests("callback")) == 5)

    codes = [request.code for request in fake.requests("callback") if request.code]
    assert sorted(codes) == [10062, 10062, 40060]
    assert (await twice.acknowledged(), toy.card.edits) == (True, 1)
    assert (await slow.acknowledged(), slow.late) == (False, True)


async def test_only_allowed_mentions_ping_and_only_on_creation(toy):
    other = toy.fake.add_user(toy.guild)
    await toy.post(text=f"<@{toy.user.id}> <@{other.id}>", ping=other)
    message = toy.channel.messages[-1]
    await toy.post(text=f"<@{toy.user.id}>", edit=message.id)
    assert (message.edits, message.pinged_user_ids) == (1, {other.id})


async def test_lasting_faults_get_discords_codes(toy):
    fake, channel, post = toy.fake, toy.channel, toy.post
    assert await post(text="x" * 2001) == "400 50035"

    thread = fake.add_thread(channel)
    await post(thread)
    fake.archive(thread)
    assert await post(thread, edit=thread.messages[0].id) == "400 50083"
    assert (await post(thread), thread.archived) == ("done", False)
    fake.archive(thread)
    reopen = ("PATCH", f"/channels/{thread.id}", {"archived": False})
    assert ((await toy.request(*reopen))[0], thread.archived) == (200, False)
    fake.archive(thread, locked=True)
    assert (await toy.request(*reopen))[1]["code"] == 160005
    assert await post(thread) == "403 160005"

    assert (await post(direct=True), len(toy.user.dm.messages)) == ("done", 1)
    fake.close_dms(toy.user)
    assert await post(direct=True) == "403 50007"

    assert await post(edit=toy.card.id) == "done"
    fake.delete_message(toy.card)
    assert await post(edit=toy.card.id) == "404 10008"

    fake.deny(channel, "send_messages")
    assert await post() == "403 50013"
    fake.deny(channel, "view_channel")
    assert await post() == "403 50001"
    fake.deny(channel)
    assert await post() == "done"
    fake.remove_bot(toy.guild)
    assert await post() == "403 50001"
    fake.invite_bot(toy.guild)

    held = fake.inject("hang", route="send")
    fake.slash(toy.user, channel, "toy post", text="too late")
    await held.hit()
    fake.delete_channel(channel)
    held.clear()
    await fake.until(lambda: fake.requests("send")[-1].status)
    assert fake.requests("send")[-1].code == 10003


async def test_passing_faults_strike_only_what_they_name(toy):
    fake = toy.fake
    fake.inject(429, route="send", times=2, retry_after=0.01)
    assert await toy.post() == "done"
    assert [request.status for request in fake.requests("send")] == [429, 429, 200]

    fake.inject(503, route="send", channel=toy.channel)
    assert await toy.post() == "503 0"
    assert await toy.post(fake.add_channel(toy.guild)) == "done"
    fake.clear_faults()
    assert await toy.post() == "done"


async def test_a_nonce_keeps_a_send_cut_off_by_a_kill_from_repeating(toy):
    fake, bot = toy.fake, toy.bot
    fault = fake.inject("lose_answer", route="send", times=1)
    fake.slash(toy.user, toy.channel, "toy post", text="hello", nonce="n")
    await fault.hit()
    assert await bot.kill() == -signal.SIGKILL
    await bot.start()
    await bot.ready()

    assert await toy.post(nonce="n") == "done"
    assert [request.status for request in fake.requests("send")] == [None, 200]
    assert len(toy.channel.messages) == 2
    fake.forget_nonces()
    await toy.post(nonce="n")
    assert len(toy.channel.messages) == 3


async def test_a_dropped_gateway_resumes_with_what_it_missed(toy):
    gateway = toy.fake.gateway
    gateway.drop()
    assert await toy.fake.click(toy.user, toy.card, "Tap").acknowledged()
    await toy.fake.until(lambda: gateway.resumes == 2)
    assert gateway.identifies == 2

    gateway.drop(0, resumable=False)
    await toy.fake.until(lambda: gateway.identifies == 3)
    assert await toy.post() == "done"


async def test_each_process_gets_only_its_own_shards(forks, tmp_path):
    async with FakeDiscord() as fake:
        guilds = [fake.add_guild(), fake.add_guild()]
        settings = [{"SHARD_COUNT": "2", "SHARD_IDS": shard} for shard in "01"]
        async with (
            BotProcess(fake, tmp_path, env=settings[0], entry=TOY, forks=forks) as forked,
            BotProcess(fake, tmp_path, env=settings[1], entry=TOY) as fresh,
        ):
            for guild, bot in zip(guilds, (forked, fresh), strict=True):
                user = fake.add_user(guild)
                card = await fake.slash(user, fake.add_channel(guild), "toy card").reply()
                assert (await fake.click(user, card, "Tap").reply()).content.endswith(f" {bot.pid}")
            assert await fresh.terminate() == -signal.SIGTERM
        assert len(fake.requests("callback")) == 4


async def test_a_prelude_runs_first_and_a_wrong_token_is_refused(forks, tmp_path):
    (tmp_path / "spoil.py").write_text("import os\nos.environ['DISCORD_TOKEN'] = 'wrong'\n")
    async with FakeDiscord() as fake:
        bot = BotProcess(fake, tmp_path, forks=forks, prelude="spoil", entry=TOY)
        await bot.start()
        with pytest.raises(BotExited, match="LoginFailure"):
            await bot.ready()
        assert [request.status for request in fake.requests()] == [401]

"""Where the loopback Discord lets a bot speak, and what it tells the bot beforehand."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_an_app_without_its_bot_gets_commands_and_can_only_reply(toy):
    fake = toy.fake
    guild = fake.add_guild(has_bot=False)
    channel, stranger = fake.add_channel(guild), fake.add_user(guild)
    guild.members[toy.user] = []

    for _ in ("while running", "after a restart"):
        facts = await toy.where(channel)
        assert (facts["installed"], facts["member"]) == (True, False)
        assert await toy.post(channel) == "403 50001"
        await toy.bot.kill()
        await toy.bot.start()
        await toy.bot.ready()
    direct = fake.slash(stranger, channel, "toy post", text="hello", direct=True)
    assert (await direct.reply()).text == "403 50007"
    assert fake.invalid_requests() == {403: 3}

    fake.invite_bot(guild)
    assert ((await toy.where(channel))["member"], await toy.post(channel)) == (True, "done")


async def test_a_server_that_is_down_is_listed_at_a_start_without_its_channels(toy):
    toy.fake.set_unavailable(toy.guild)
    await toy.bot.kill()
    await toy.bot.start()
    await toy.bot.ready()
    facts = await toy.where(toy.channel)
    assert (facts["member"], facts["cached"]) == (True, False)

    toy.fake.set_unavailable(toy.guild, False)
    assert (await toy.where(toy.channel))["cached"]


async def test_a_private_channel_shows_in_the_apps_permissions(toy):
    channel = toy.fake.add_channel(toy.guild, private=True)
    for place in (channel, toy.fake.add_thread(channel)):
        assert (await toy.where(place))["lacks"] == ["view_channel"]
        assert await toy.post(place) == "403 50001"

    toy.fake.admit(channel)
    assert ((await toy.where(channel))["lacks"], await toy.post(channel)) == ([], "done")


async def test_a_private_thread_needs_membership_and_no_permission(toy):
    thread = toy.fake.add_thread(toy.channel, private=True)
    facts = await toy.where(thread)
    assert (facts["kind"], facts["lacks"], facts["cached"]) == ("private_thread", [], False)
    assert await toy.post(thread) == "403 50001"

    toy.fake.admit(thread)
    assert ((await toy.where(thread))["cached"], await toy.post(thread)) == (True, "done")


async def test_only_a_voice_channels_chat_needs_connect(toy):
    voice = toy.fake.add_channel(toy.guild, voice=True)
    assert await toy.post(voice) == "done"
    for channel in (voice, toy.channel):
        toy.fake.deny(channel, "connect")

    facts = await toy.where(voice)
    assert (facts["kind"], facts["lacks"]) == ("voice", ["connect"])
    assert (await toy.post(voice), await toy.post()) == ("403 50001", "done")


async def test_a_direct_message_can_be_tapped(toy):
    await toy.post(direct=True)
    (message,) = toy.user.dm.messages
    assert (await toy.fake.click(toy.user, message, "Tap").reply()).content.startswith("tapped")


async def test_an_endpoint_url_takes_the_interactions_away(toy):
    toy.fake.application["interactions_endpoint_url"] = "https://example.org/"
    lost = toy.fake.click(toy.user, toy.card, "Tap")
    toy.fake.application["interactions_endpoint_url"] = None
    assert await toy.fake.click(toy.user, toy.card, "Tap").acknowledged()
    assert (lost.response, toy.card.edits) == (None, 1)


async def test_members_are_found_by_the_start_of_a_name_or_nickname(toy):
    for name, nick in [("mira", None), ("ben", "Miriam"), ("amir", None)]:
        toy.fake.add_user(toy.guild, name, nick=nick)
    toy.fake.add_user(toy.fake.add_guild(), "mirko")

    reply = await toy.fake.slash(toy.user, toy.channel, "toy search", name="MIR").reply()
    assert reply.text == "['mira', 'ben']"


async def test_a_menu_of_users_takes_only_users_and_only_so_many(toy):
    fake, user = toy.fake, toy.user
    ben, role = fake.add_user(toy.guild, "ben", nick="Ben"), fake.add_role(toy.guild, "wardens")
    menus = await fake.slash(user, toy.channel, "toy menus").reply()

    users = await fake.select(user, menus, user, ben, placeholder="Users").reply()

    assert sorted(users.text.split()) == ["Ben", "gm"]
    for picks in ([role], [user, ben, ben]):
        with pytest.raises(LookupError):
            fake.select(user, menus, *picks, placeholder="Users")

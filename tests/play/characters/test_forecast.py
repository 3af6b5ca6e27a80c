"""`/forecast`, as a player asks it."""

from tests.table import text


async def test_it_gives_the_worked_odds_with_a_chart_and_changes_nothing(table):
    await table.start(characters={"Bob": "T32 WP35 Int30", "John": "T50 WP22 Int30"})
    before = await table.campaign()
    reply = await table.do(table.ann, "forecast", time="27h")
    assert "39.8%" in text(reply)
    assert "John" not in text(reply)
    (chart,) = reply.attachments
    assert (await chart.read()).startswith(b"\x89PNG")
    assert "Bob" in chart.description
    assert "12.1%" in text(await table.do(table.gm, "forecast", time="Day 3 03:00"))
    assert await table.campaign() == before


async def test_during_an_open_advance_it_starts_from_the_campaign_clock(table):
    await table.start(characters={"Bob": "T32 WP35 Int30"})
    await table.advance("3d")
    assert "39.8%" in text(await table.do(table.ann, "forecast", time="6h"))


async def test_without_attach_files_the_text_still_comes(table):
    await table.start("other-suns", {"Ada": "Human CON12 END20"})
    table.env.inject_error("POST", "/interactions/*/*/callback", status=403, code=50013)
    reply = await table.do(table.ann, "forecast", time="3d")
    assert "END 0" in text(reply)
    assert "Attach Files" in text(reply)
    assert not reply.attachments


async def test_it_says_what_sleep_would_do_before_and_after_an_advance(table):
    await table.start(characters={"Bob": "T32 WP35 Int30"})
    for _ in range(2):
        said = text(await table.do(table.ann, "forecast", time="30h"))
        assert "isk if they sleep now" in said and "already rolled" not in said
        await table.advance("8h")


async def test_it_speaks_of_rolled_dice_only_once_there_are_some(table):
    await table.start(characters={"Bob": "T32 WP35 Int30"})
    await table.advance("3d")
    assert "already rolled" not in text(await table.do(table.ann, "forecast", time="30h"))
    await table.do(table.ann, "roll", dice="99")
    assert "already rolled" in text(await table.do(table.ann, "forecast", time="30h"))

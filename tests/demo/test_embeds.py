from bot.demo.samples import SAMPLES
from bot.demo.table import Table, simulation


def words(token):
    return (
        token.get("label") or token.get("content") or "".join(map(words, token.get("children", ())))
    )


async def paragraphs(command, **options):
    """The reply's embed as the page draws it."""
    async with simulation() as env:
        table = Table(env, SAMPLES[0])
        await table.set_up()
        reply = await table.command(table.players[0], command, **options)
        async with env.preview(table.channel, viewers=table.players) as preview:
            (embed,) = (await preview.snapshot())["messages"][str(reply.id)]["embeds"]
    return [words(token) for token in embed["description_tokens"]]


async def test_a_mention_shows_as_a_name():
    log = "".join(await paragraphs("log"))
    assert "@Mira’s player" in log
    assert "<@" not in log


async def test_a_blank_line_is_kept_between_characters():
    assert [text[:4] for text in await paragraphs("status")] == [
        "Mira",
        "\u200b",
        "John",
        "\u200b",
        "Voss",
    ]

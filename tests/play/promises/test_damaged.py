"""One unreadable document locks neither its channel nor anyone's other campaigns."""

import pytest

from bot.services.core.stored.game import VERSION
from bot.store.writes import Op, Write
from tests.table import text

MIRA = {"Mira": "T32 WP35 Int30"}
DAMAGES = {
    "a wrong value": lambda document: document.replace('"toughness":32', '"toughness":"x"'),
    "cut short": lambda document: document[:40],
    "a later version": lambda document: document.replace(f'"version":{VERSION}', '"version":99'),
}


@pytest.fixture(params=DAMAGES)
async def export(request, table, caplog):
    """A copy of the campaign, from before its document was damaged."""
    await table.start(characters=MIRA)
    data, (row,) = await table.export(), await table.rows("campaigns")
    damaged = {"campaign": row.id, "document": DAMAGES[request.param](row.document)}
    await table.env.bot.database.commit([Write(Op.SAVE_CAMPAIGN, damaged)])
    assert "/campaign delete" in text(await table.slash(table.gm, "status"))
    yield data
    caplog.get_records("call").clear()


async def test_its_gm_can_delete_it(table, export):
    assert "Its GM" in text(await table.slash(table.ann, "campaign delete"))
    await table.tap(table.gm, await table.slash(table.gm, "campaign delete"), "Delete")
    await table.start()
    assert (await table.summary())["characters"] == {}


async def test_its_gm_can_import_over_it(table, export):
    assert "Its GM" in text(await table.slash(table.ann, "import", file=("v.json", export)))
    await table.slash(table.gm, "import", file=("v.json", b"{}"))
    assert len(await table.rows("campaigns")) == 1
    await table.do(table.gm, "import", file=("v.json", export))
    assert list((await table.summary())["characters"]) == ["Mira"]


async def test_forgetting_reaches_the_other_campaigns(table, export):
    table.channel = table.guild.create_text_channel("other")
    await table.start(characters=MIRA)
    question = await table.slash(table.ann, "me", forget=True)
    reply = text(await table.tap(table.ann, question, "Remove my data"))
    assert "removed from 1 campaign. 1 more is damaged" in reply
    assert (await table.character("Mira")).owner is None

"""Every button's id, sent by the GM, the owner, another player and an outsider."""

import discord
import pytest

from bot.views import buttons, custom_ids
from tests.play.cast import ANYONE, GM, OWNER, PLAYERS, STATS, Cast, was_refused
from tests.table import button, controls, text

ROSTER = ("r.csv", b"Name,Player,T,WP,Int\nAsh,Zed,40,30,30\n")

# By tag: the state that offers it, the taps that lead to it, and who may use it. A last tap of
# None is a menu, or a form.
BUTTONS = {
    "mine": ("open", ["Roll mine"], {"owner"}),
    "one": ("open", ["More", "Roll one"], {"owner"}),
    "dice": ("open", ["Enter dice"], {"owner"}),
    "entered": ("open", ["Enter dice", None], {"owner"}),
    "rest": ("open", ["GM", "Roll the rest"], GM),
    "here": ("open", ["GM", "Stop here"], GM),
    "details": ("open", ["More", "Details"], PLAYERS),
    "secrets": ("open", ["GM", "GM details"], GM),
    "more": ("open", ["More"], PLAYERS),
    "gm": ("open", ["GM"], GM),
    "odds": ("open", ["More", "Forecast"], PLAYERS),
    "correct": ("entered", ["GM", "Correct a die"], GM),
    "corrected": ("entered", ["GM", "Correct a die", None], GM),
    "page": ("long", ["More", "Details", "Next"], PLAYERS),
    "fate": ("arrived", ["Spend Fate"], OWNER),
    "there": ("arrived", ["GM", "Stop there"], GM),
    "continue": ("stopped", ["GM", "Continue"], GM),
    "sleep": ("fresh", ["Sleep"], OWNER),
    "relax": ("fresh", ["More", "Rest"], OWNER),
    "advance": ("fresh", ["GM", "+1h"], GM),
    "bedtime": ("fresh", ["GM", "Party sleeps"], OWNER),
    "wake": ("busy", ["More", "Wake"], OWNER),
    "rouse": ("busy", ["GM", "Wake party"], OWNER),
    "take": ("busy", ["More", None], OWNER),
    "endrotas": ("busy", ["GM", "End rotas"], GM),
    "endtests": ("busy", ["GM", "End tests"], GM),
    "undo": ("busy", ["GM", "Undo"], GM),
    "back": ("woken", ["GM", "Back to sleep"], GM),
    "stayup": ("nightly", ["GM", "Stay up"], GM),
    "camp": ("pair", ["GM", "Set a watch"], GM),
    "again": ("sleepless", ["Sleep nightly, and play it again"], GM),
    "mend": ("warned", ["Sleep until rested"], OWNER),
    "rota": ("offered", ["Take that rota"], OWNER),
    "player": ("unmatched", [None], GM),
    "redo": ("undone", ["Redo"], GM),
    "log": ("log", ["Older"], PLAYERS),
    "timeline": ("log", ["Timeline"], PLAYERS),
    "download": ("log", ["Download"], PLAYERS),
    "confirm": ("imported", ["Confirm players"], GM),
    "delete": ("doomed", ["Delete"], GM),
    "forget": ("leaving", ["Remove my data"], ANYONE),
    "later": ("picker", [None], {"owner"}),
    "help": ("help", [None], ANYONE),
    "topic": ("rules", [None], ANYONE),
}
# These need no campaign, and have tests of their own.
OPEN_TO_ALL = {"rules", "rulefile"}
# They act on the tapper's own campaign, whichever message they were on.
OF_NO_CAMPAIGN = {"more", "gm", "odds", "log", "timeline", "download", "advance"}


async def in_state(table, state):
    """Play until the state is reached, and return the message to start from."""
    gm, ann = table.gm, table.ann
    if state in ("open", "entered"):
        card = await table.advance("3d")
        if state == "entered":
            await table.do(ann, "roll", dice="10")
        return card
    if state in ("arrived", "stopped", "long", "log", "undone"):
        card = await table.advance("30d" if state in ("long", "log") else "3d", mode="auto")
        if state == "stopped":
            await table.tap(gm, card, "Stop there")
        return await table.do(gm, state[:4]) if state in ("log", "undone") else card
    if state in ("picker", "offered", "pair"):
        await table.do(ann, "character add", name="Kell", stats=STATS)
    if state == "woken":
        await table.do(ann, "sleep")
        await table.do(ann, "wake")
    if state == "nightly":
        await table.do(ann, "routine", pattern="nightly")
    if state == "busy":
        await table.do(
            gm, "effect", name="Recaf", duration="1h", modifier=5, save=True, players=True
        )
        await table.do(gm, "watch", who="Mira", every="1d")
        await table.do(gm, "test", who="Mira", every="1h")
        await table.do(gm, "rest", who="Mira")
    user, command, options = {
        "sleepless": (gm, "advance", {"time": "3d"}),
        "warned": (ann, "rest", {"duration": "5m"}),
        "offered": (ann, "watch", {"who": "party"}),
        "unmatched": (gm, "character import", {"file": ROSTER}),
        "imported": (gm, "import", {"file": ("e.json", await table.export())}),
        "doomed": (gm, "campaign delete", {}),
        "leaving": (gm, "me", {"forget": True}),
        "picker": (ann, "sleep", {}),
        "help": (ann, "help", {}),
        "rules": (ann, "rules", {}),
    }.get(state, (gm, "status", {}))
    result = await table.slash(user, command, **options)
    return [result.response, *result.followups][-1]


async def id_of(table, tag):
    state, (*taps, last), _ = BUTTONS[tag]
    holder, user = await in_state(table, state), table.gm if "GM" in taps else table.ann
    for label in taps:
        holder = await table.tap(user, holder, label)
    if last:
        return button(holder, last)
    form = getattr(holder, "modal", None)
    return (form or next(c for c in controls(holder) if "label" not in c))["custom_id"]


async def send(table, user, channel, custom_id):
    """The id, from a message where this user can reach it. A menu's choice goes with it."""
    value = {"take": "Recaf", "player": str(table.cat.id)}.get(custom_id.split(":")[1])
    control = discord.ui.Button(label="Go", custom_id=custom_id)
    if value:
        control = discord.ui.Select(
            custom_id=custom_id, options=[discord.SelectOption(label=value)]
        )
    view = discord.ui.View(timeout=None).add_item(control)
    view.stop()
    copy = await table.env.bot.get_channel(channel.id).send(view=view)
    return await (table.pick(user, copy, value) if value else table.tap(user, copy, "Go"))


def test_the_list_holds_every_button():
    assert set(buttons.KINDS) == set(BUTTONS) | OPEN_TO_ALL


@pytest.mark.parametrize("tag", BUTTONS)
async def test_a_button_checks_its_rights_whoever_sends_its_id(table, dice, tag):
    (_, _, allowed), cast, dice.always = BUTTONS[tag], Cast(table), 100
    for role, user in cast.users.items():
        await cast.fresh()
        custom_id = await id_of(table, tag)
        assert custom_id.split(":")[1] == tag
        before, channel = await table.campaign(), cast.channel_of(role)
        if role == "outsider":
            await table.do(
                user, "campaign create", channel=channel, name="Own", ruleset="dark-heresy"
            )

        result = await send(table, user, channel, custom_id)
        shown = "" if result.modal else text(result)
        if role == "outsider" and tag in OF_NO_CAMPAIGN:
            assert "Mira" not in shown
        elif tag in ("entered", "corrected", "later") and role in allowed:
            assert any(words in shown for words in ("No dice", "no longer be", "Which character"))
        else:
            assert was_refused(result) == (role not in allowed), (role, shown)
        if role not in allowed:
            assert await table.campaign() == before


@pytest.mark.parametrize(
    "custom_id", ["lw:mine:7:3:1", "lw:there:7:3:0", "lw:here:7", "lw:fate:7:3:1"]
)
def test_an_id_from_an_earlier_card_keeps_its_meaning(custom_id):
    _, tag, *numbers = custom_id.split(":")
    assert custom_ids.read_button(custom_id) == buttons.KINDS[tag](*map(int, numbers))


@pytest.mark.parametrize("kind", [buttons.StopHere, buttons.StopThere])
@pytest.mark.parametrize("minute", [None, 0, 480])
def test_a_custom_id_tells_minute_0_from_no_minute(kind, minute):
    assert custom_ids.read_button(kind(7, 3, buttons.Place.GM, minute).custom_id).minute == minute


def test_a_crowd_fits_a_custom_id():
    ids = (*range(1000, 1250, 2), 1249)
    mend = buttons.ApplyRemedy("nightly", custom_ids.pack_character_ids(ids))
    assert len(mend.custom_id) <= custom_ids.MAX_CUSTOM_ID
    assert (
        custom_ids.unpack_character_ids(
            custom_ids.read_button(custom_ids.add_stamp(mend.custom_id, "abcdef")).who
        )
        == ids
    )

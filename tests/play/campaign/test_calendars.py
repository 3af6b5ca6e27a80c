"""A campaign's own dates, on every screen and in every option."""

import json

import pytest

from tests.table import text

MIRA = {"Mira": "T32 WP35 Int30"}
MONTHS = {"months": "Frost 30, Thaw 31, Midyear 1", "date": "29 Frost 1492"}


async def test_every_heading_shows_the_campaigns_dates_and_one_undo_takes_them_back(table, dice):
    dice.always = 100
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign calendar", **MONTHS)
    assert (await table.summary())["clock"] == 480
    card = await table.advance("Thaw 1st 08:00")
    assert "29 Frost 1492 08:00 → 1 Thaw 08:00" in text(card)
    await table.tap(table.ann, card, "Roll mine")
    assert "30 Frost 11:00 · ⚠️ collapses" in text(card)
    for command in ("status", "forecast"):
        assert "Thaw 1492" in text(await table.do(table.ann, command))
    assert "30 Frost 1492 05:00" in text(await table.do(table.ann, "log"))
    await table.do(table.gm, "undo")
    await table.do(table.gm, "undo")
    assert "Day 1 08:00" in text(await table.do(table.ann, "status"))


async def test_a_calendar_given_during_an_open_advance_redraws_its_card(table):
    await table.start(characters=MIRA)
    card = await table.advance("22h")
    await table.do(table.gm, "campaign calendar", kind="gregorian", date="2024-03-05")
    assert "5 Mar" in text(card)
    await table.tap(table.ann, card, "Roll mine")
    assert (await table.summary())["clock"] == 480 + 22 * 60


async def test_an_imperial_date_is_this_very_minute(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign calendar", kind="imperial", date="3.412.815.M41")
    assert "3.412.815.M41 08:00" in text(await table.do(table.ann, "status"))
    assert "Now 3.413.815.M41" in text(await table.advance("3.413.815.M41"))


async def test_a_31_hour_day_has_a_28_00_and_the_rules_keep_their_hours(table, dice):
    dice.always = 1
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign calendar", day_length="31h")
    card = await table.advance("Day 2 02:00", mode="auto")
    assert "Day 2 01:00 · Willpower" in text(card)
    await table.do(table.ann, "routine", pattern="nightly", at="28:00")
    assert "Now Day 2 28:00" in text(await table.advance("28:00", mode="auto"))
    assert (await table.character("Mira")).activity.since == 31 * 60 + 28 * 60


async def test_a_month_a_reminder_and_a_running_clock_follow_the_calendar(table):
    await table.start()
    await table.do(table.gm, "campaign calendar", **MONTHS)
    await table.do(table.ann, "remind", time="Midyear", note="The feast")
    assert "Now 29 Thaw 1492 08:00" in text(await table.advance("1 month", mode="downtime"))
    await table.do(table.gm, "clock", rate="1440")
    await table.wait(200)
    assert any("Midyear 1492" in text(m) and "The feast" in text(m) for m in table.public()[-2:])


@pytest.mark.parametrize(("typed", "days_later"), [("3 Thaw", 5), ("4d", 0)])
async def test_a_reminder_set_by_a_suggestions_label_moves_as_if_typed(table, typed, days_later):
    """Discord may send the whole label, whose date must not be read again under a new calendar."""
    await table.start()
    await table.do(table.gm, "campaign calendar", **MONTHS)
    label = (await table.gm.autocomplete(table.channel, "remind", "time", typed))[0]["name"]
    assert label.startswith(f"{typed} → 3 Thaw")
    await table.do(table.gm, "remind", time=label, note="The feast")
    (before,) = (await table.game()).table.reminders
    await table.do(table.gm, "campaign calendar", date="24 Frost 1492")
    (after,) = (await table.game()).table.reminders
    assert after.at == before.at + days_later * 24 * 60


async def test_the_calendar_travels_with_an_export(table):
    await table.start(characters=MIRA)
    await table.do(table.gm, "campaign calendar", day_length="31h", **MONTHS)
    export = await table.export()
    assert json.loads(export)["summary"]["clock"] == 480
    elsewhere = table.guild.create_text_channel("elsewhere")
    reply = await table.do(table.gm, "import", channel=elsewhere, file=("vigil.json", export))
    assert "29 Frost 1492 08:00" in text(reply)


async def test_options_complete_in_the_campaigns_dates(table):
    await table.start()
    await table.do(table.gm, "campaign calendar", **MONTHS)
    offers = await table.gm.autocomplete(table.channel, "advance", "time", "3 Th")
    assert any("3 Thaw" in offer["name"] for offer in offers)


async def test_a_reminder_does_not_repeat_in_months_of_several_lengths(table):
    await table.start()
    await table.do(table.gm, "campaign calendar", **MONTHS)
    monthly = table.slash(table.gm, "remind", note="Rent", every="1 month")
    assert "Use days or weeks, such as 30d." in await table.refused(monthly)


async def test_daily_reminders_follow_a_length_of_day_that_begins_tomorrow(table):
    await table.start(start="22:00")
    for time in ("23:30", "09:30"):
        await table.do(table.gm, "remind", time=time, note="Bell", every="1d")
    for hours in (20, 21, 31):
        await table.do(table.gm, "campaign calendar", day_length=f"{hours}h")
        late, early = (await table.game()).table.reminders
        assert (late.every, early.every) == (hours * 60, hours * 60)
        assert late.at == 23 * 60 + 30


async def test_the_calendars_own_date_completes(table):
    await table.start()
    await table.do(table.gm, "campaign calendar", **MONTHS)
    offers = await table.gm.autocomplete(table.channel, "campaign calendar", "date", "3 Th")
    assert [offer["name"] for offer in offers] == ["3 Thaw → 3 Thaw 1492 08:00"]
    offers = await table.gm.autocomplete(
        table.channel, "campaign calendar", "date", "3 Marc", kind="gregorian"
    )
    assert offers[-1]["value"] == "3 March"


async def test_a_start_on_a_date_is_pointed_to_the_calendar(table):
    options = {"name": "Vigil", "ruleset": "dark-heresy", "start": "2024-03-05"}
    refusal = await table.refused(table.slash(table.gm, "campaign create", **options))
    assert "create the campaign and then use /campaign calendar" in refusal


async def test_no_rota_or_called_test_repeats_by_months_of_different_lengths(table):
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    await table.do(table.gm, "campaign calendar", kind="gregorian", date="2024-03-05")
    for command in ("watch", "test"):
        asked = table.slash(table.gm, command, who="Mira", every="1 month")
        assert "Months differ in length" in await table.refused(asked)


async def test_a_files_weekdays_and_everyday_repeats_work_in_commands(table):
    calendar = {
        "currentDate": {"year": 12, "month": 0, "day": 0},
        "months": [{"name": "Rain", "numberOfDays": 30}],
        "weekdays": [{"name": name} for name in ("Wolfday", "Fairday", "Restday")],
    }
    await table.start()
    file = ("coast.json", json.dumps({"calendar": calendar}).encode())
    assert "today is Wolfday" in text(await table.do(table.gm, "campaign calendar", file=file))
    await table.advance("Restday")
    assert "3 Rain 12 06:00" in text(await table.do(table.ann, "status"))
    reminder = await table.do(table.gm, "remind", every="weekly", note="Tithe")
    assert "6 Rain 12 06:00 · every 3d" in text(reminder)
    offers = await table.gm.autocomplete(table.channel, "remind", "every", "dai")
    assert [offer["name"] for offer in offers] == ["daily → 24h"]

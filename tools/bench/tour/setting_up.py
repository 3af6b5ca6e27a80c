"""The tour before any time passes: the cast, files, settings and the manual."""

import io
import json
import zipfile
from collections.abc import Sequence

from bot.services.core.unit_of_work import rules_of
from rules.stats import usual_values, write_stats
from tools.bench.seat import Seat, offers
from tools.loopback import Attachment


def rule_file(seat: Seat) -> Attachment | None:
    """The file in force with a new title, if the game has one."""
    text = seat.game.table.rule_file.replace('title = "', 'title = "New ')
    return seat.fake.upload("rule.toml", text.encode()) if text else None


async def _cast(seat: Seat) -> None:
    fields, player = rules_of(seat.game.table).sheet.stats, seat.players[0]
    values = usual_values(fields)
    stats = write_stats(fields, values)
    warned = await seat.slash("character add", name="Guard", stats=stats, npc=True, copies=2)
    await seat.tap(warned, "Sleep nightly")
    form = await seat.open("character add", player, name="Vex")
    answers = {field.label: values[field.key] for field in fields if field.key in values}
    mistake = {label: "x" for label, value in answers.items() if isinstance(value, int)}
    refused = await seat.submit("stats", form, answers | mistake)
    await seat.submit("stats", await seat.tap(refused.original, "Try again"), answers)
    await seat.pick(await seat.slash("sleep", player), "Pick one or more", "Vex")
    await seat.open("character edit", who="Vex")
    await seat.slash("character edit", who="Vex", group="Scouts")
    await seat.slash("character remove", who="Vex")
    await seat.slash("lookup", stats=stats, awake="30h")


async def _rosters(seat: Seat) -> None:
    """The whole cast again with other stats, and a newcomer whose player isn't here."""
    values = usual_values(rules_of(seat.game.table).sheet.stats)
    changed = [str(value + 1 if isinstance(value, int) else value) for value in values.values()]
    rows = [["name", "player", *values], ["Moth", "Stranger", *changed]]
    rows += [[character.name, "", *changed] for character in seat.game.world.characters]
    await seat.slash("character import")
    csv = "\n".join(map(",".join, rows)).encode()
    await seat.slash("character import", file=seat.fake.upload("roster.csv", csv))
    workbook = seat.fake.upload("roster.ods", _workbook(rows))
    sent = seat.fake.prepare.slash(seat.gm, seat.channel, "character import", file=workbook)
    preview = await seat.time("/character import of a workbook", sent)
    notes = await seat.follow_up(await seat.tap(preview.original, "Update"), "Who plays")
    await seat.pick(notes, "Who plays", seat.players[0])
    for _ in range(2):
        await seat.slash("undo")


async def _actor(seat: Seat) -> None:
    if seat.game.table.ruleset != "dark-heresy":
        return
    stats = {"toughness": {}, "willpower": {"base": 30}, "intelligence": {"base": 30}}
    actor = json.dumps({"name": "Voss", "system": {"characteristics": stats}}).encode()
    question = await seat.slash("character import", file=seat.fake.upload("voss.json", actor))
    await seat.submit("totals", await seat.tap(question, "Enter the totals"), {"Toughness": 35})
    await seat.slash("undo")


async def _campaign(seat: Seat) -> None:
    if file := rule_file(seat):
        await seat.slash("campaign rules", file=file)
    months = [{"name": f"Moon {letter}", "numberOfDays": 30} for letter in "ABCDEFGHIJKL"]
    file = seat.fake.upload("calendar.json", json.dumps({"calendar": {"months": months}}).encode())
    await seat.slash("campaign calendar", file=file)
    await seat.slash("campaign calendar", months="Frost 30, Thaw 31", day_length="31h")
    await seat.slash("undo")
    await seat.slash("campaign settings", board=True)
    await seat.slash("campaign gm", role=seat.fake.add_role(seat.guild))
    await seat.slash("me", seat.players[0], quiet="23:00-07:00", timezone="Europe/Oslo")
    for command in ("campaign calendar", "campaign settings", "campaign gm", "me"):
        await seat.slash(command)


async def _manual(seat: Seat) -> None:
    await seat.pick(await seat.slash("help"), "I want to")
    rules = await seat.slash("rules")
    await seat.pick(rules, "Pick a topic")
    if offers(rules, "Download the rule file"):
        await seat.tap(rules, "Download the rule file")


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = (f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    sheet = f'<table:table table:name="Party">{"".join(lines)}</table:table>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f"<office:document-content>{sheet}</office:document-content>")
    return file.getvalue()


PARTS = (_cast, _rosters, _actor, _campaign, _manual)

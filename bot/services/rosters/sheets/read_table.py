"""One table: a header, then one character a row."""

from collections.abc import Iterable, Iterator, Sequence

from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets.cells import NO, NOTHING, read_row
from bot.services.rosters.sheets.columns import NAME, PROFILE, Columns
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header, refuse_repeats, refuse_scores
from bot.services.rosters.sheets.pc_or_npc import Mark, Owners, divider_marks
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.stats import read_stats
from rules.wording import listed

MAX_RECRUITS = 250
NAMES_PER_REMARK = 12

_SUMMARIES = ("total", "totals", "subtotal", "grand total", "sum", "average", "avg", "mean")


def read_table(columns: Columns, header: Header, rows: Iterable[Row], name: str = "") -> Roster:
    """`name` is that of a workbook's sheet."""
    rows = [row for row in rows if row.cells != header.row.cells]
    titles = [cell for row in rows if row.number < header.row.number for cell in row.cells.values()]
    below = [row for row in rows if row.number > header.row.number]
    header = _without_prose(columns, header, below)
    refuse_repeats(header)
    refuse_scores(header)
    telling = header.positions(NAME, PROFILE, *columns.required)
    characters = [row for row in below if any(at in row.cells for at in telling)]
    if characters[MAX_RECRUITS:]:
        raise Refusal(
            f"A file can hold {MAX_RECRUITS} characters at most, and row"
            f" {characters[MAX_RECRUITS].number} is one more. Import fewer."
        )
    owners = Owners(header, characters, name, titles)
    recruits: dict[int, Recruit] = {}
    dividers: list[Mark] = []
    notes = []
    for row in below:
        if any(at in row.cells for at in telling):
            _check_shape(header, row, needs_stats=bool(columns.required))
            recruits[row.number] = owners.assign(read_row(columns, header, row), row, dividers)
        elif words := [cell for cell in row.cells.values() if cell.casefold() not in NO + NOTHING]:
            dividers = dividers or divider_marks(row.number, words[0])
            notes.append(str(row.number))
    _refuse_namesakes(recruits)
    remarks = [*_column_remarks(header, characters, owners), *_row_remarks(recruits, notes)]
    return Roster(list(recruits.values()), remarks)


def naming(opening: str, noun: str, names: Sequence[str]) -> Iterator[str]:
    """Sentences of a readable length that, between them, give every name."""
    for start in range(0, len(names), NAMES_PER_REMARK):
        some = names[start : start + NAMES_PER_REMARK]
        yield f"{opening} {noun}{'s' if some[1:] else ''} {listed(some, most=len(some))}."


def _without_prose(columns: Columns, header: Header, rows: Sequence[Row]) -> Header:
    """Beside a column for each stat, a Profile column may hold a biography or a link."""
    if header.absent:
        return header
    prose = [
        at
        for at in header.positions(PROFILE)
        if not any(_is_stats(columns, row.cells.get(at, "")) for row in rows[:MAX_RECRUITS])
    ]
    return header._replace(columns={at: c for at, c in header.columns.items() if at not in prose})


def _is_stats(columns: Columns, cell: str) -> bool:
    try:
        read_stats(columns.rules.stats, cell)
    except Refusal:
        return False
    return True


def _check_shape(header: Header, row: Row, *, needs_stats: bool) -> None:
    name = row.cells.get(header.positions(NAME)[0], "")
    is_alone = needs_stats and len(row.cells) == 1
    if name and (is_alone or name.casefold().rstrip(":") in _SUMMARIES):
        raise Refusal(
            f"Row {row.number}, {quoted(name)}, looks like a note or a total. Remove it, or give"
            " it a character's name and stats."
        )
    last = max(row.cells)
    if last >= header.row.width:
        raise Refusal(
            f"Row {row.number} has more cells than the header: {quoted(row.cells[last])} is in no"
            " column. Put quotation marks around a value that has the file's separator in it."
        )


def _refuse_namesakes(recruits: dict[int, Recruit]) -> None:
    rows_by_name: dict[str, int] = {}
    for number, recruit in recruits.items():
        first = rows_by_name.setdefault(name_key(recruit.name), number)
        if first != number:
            raise Refusal(
                f"Rows {first} and {number} are both named {quoted(recruit.name)}."
                " Rename or remove one."
            )


def _column_remarks(header: Header, rows: Sequence[Row], owners: Owners) -> Iterator[str]:
    filled = {at for row in (header.row, *rows) for at in row.cells}
    others = sorted(filled - header.columns.keys())
    skipped = [header.label(at) for at in others if not owners.marked(at)]
    marking = [header.label(at) for at in others if owners.marked(at)]
    yield from naming("Skipped", "column", skipped)
    yield from naming("Read only who is an NPC from", "column", marking)


def _row_remarks(recruits: dict[int, Recruit], notes: Sequence[str]) -> Iterator[str]:
    if notes:
        yield f"Skipped {'rows' if notes[1:] else 'row'} {listed(notes)}, with no name or stats."
    if lost := [quoted(recruit.name) for recruit in recruits.values() if recruit.player_lost]:
        yield (
            f"The spreadsheet has rounded the player's id for {listed(lost)}. To keep ids whole,"
            " format their column as text before you paste them."
        )

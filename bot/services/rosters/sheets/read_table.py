"""One table: a header, then one character a row."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from bot.services.rosters.npc_words import names_characters
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets.cells import NO, NOTHING, read_row
from bot.services.rosters.sheets.columns import NAME, OWNER, PROFILE, Columns
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header, refuse_repeats
from bot.services.rosters.sheets.pc_or_npc import Owners
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.stats import ScoreOrBonus, read_stats
from rules.wording import listed

MAX_RECRUITS = 250
NAMES_PER_REMARK = 12

# Beside a row with this many filled cells, one with only a name stands out.
_WELL_FILLED = 3
_SUMMARIES = ("total", "totals", "subtotal", "grand total", "sum", "average", "avg", "mean")


def read_table(columns: Columns, header: Header, rows: Iterable[Row], sheet: str = "") -> Roster:
    """`rows` is the whole table, titles and header included. `sheet` is its name in a workbook."""
    rows = [row for row in rows if row.cells != header.row.cells]
    titles = [cell for row in rows if row.number < header.row.number for cell in row.cells.values()]
    below = [row for row in rows if row.number > header.row.number]
    header = _without_prose(columns, header, below)
    refuse_repeats(header)
    characters, note_rows = _characters_and_notes(columns, header, below)
    owners = Owners(header, characters, sheet, titles, note_rows)
    recruits: dict[int, Recruit] = {}
    for row in characters:
        _refuse_odd_row(header, row, needs_stats=bool(columns.required))
        recruits[row.number] = owners.assign(read_row(columns, header, row), row)
    _refuse_namesakes(recruits)
    remarks = [
        *_stat_remarks(recruits.values()),
        *_column_remarks(header, characters, owners),
        *_row_remarks(recruits.values(), note_rows),
    ]
    return Roster(list(recruits.values()), remarks, list(_doubts(header, characters, sheet)))


def sentences_naming(opening: str, noun: str, names: Sequence[str]) -> Iterator[str]:
    """`Skipped columns A and B.`, in as many short sentences as it takes to give every name."""
    for start in range(0, len(names), NAMES_PER_REMARK):
        some = names[start : start + NAMES_PER_REMARK]
        yield f"{opening} {noun}{'s' if some[1:] else ''} {listed(some, most=len(some))}."


def _characters_and_notes(
    columns: Columns, header: Header, rows: Sequence[Row]
) -> tuple[list[Row], dict[int, str]]:
    """The rows with a name or a stat, and the first words of each other row, by its number."""
    name_and_stats = header.positions(NAME, PROFILE) + header.positions_of_stats(*columns.required)
    characters, notes = [], {}
    for row in rows:
        if any(at in row.cells for at in name_and_stats):
            characters.append(row)
        elif words := [cell for cell in row.cells.values() if cell.casefold() not in NO + NOTHING]:
            notes[row.number] = words[0]
    if characters[MAX_RECRUITS:]:
        raise Refusal(
            f"A file can hold {MAX_RECRUITS} characters at most, and row"
            f" {characters[MAX_RECRUITS].number} is one more. Import fewer."
        )
    return characters, notes


def _without_prose(columns: Columns, header: Header, rows: Sequence[Row]) -> Header:
    """Drops a Profile column that holds no stats, such as a biography, if none are needed there."""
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
    except Refusal as refusal:
        return isinstance(refusal, ScoreOrBonus)
    return True


def _refuse_odd_row(header: Header, row: Row, *, needs_stats: bool) -> None:
    name = row.cells.get(header.positions(NAME)[0], "")
    is_alone = needs_stats and len(row.cells) == 1
    is_a_line = not name.strip("`-=_*~")  # Such as the ``` around a table copied from a chat.
    if name and (is_alone or is_a_line or name.casefold().rstrip(":") in _SUMMARIES):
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


def _doubts(header: Header, rows: Sequence[Row], sheet: str) -> Iterator[str]:
    """Where the rules need no stat, anything under a Name heading could pass for a character."""
    table = f"sheet {quoted(sheet)}" if sheet else "this table"
    has_other_headings = len(header.row.cells) > len(header.columns) or header.positions(OWNER)
    if has_other_headings and not (header.shows_characters or names_characters(sheet)):
        yield f"Nothing shows that the rows of {table} are characters, so check these names."
    bare = [quoted(*row.cells.values()) for row in rows if len(row.cells) == 1]
    if bare and any(len(row.cells) >= _WELL_FILLED for row in rows):
        yield f"There is nothing beside {listed(bare)} in {table}, so check that this is no note."


def _stat_remarks(recruits: Iterable[Recruit]) -> Iterator[str]:
    names_by_note = defaultdict(list)
    for recruit in recruits:
        for note in recruit.notes:
            names_by_note[note].append(recruit.name)
    return (f"For {listed(names)}: {note}" for note, names in names_by_note.items())


def _column_remarks(header: Header, rows: Sequence[Row], owners: Owners) -> Iterator[str]:
    filled = {at for row in (header.row, *rows) for at in row.cells}
    others = sorted(filled - {at for at, column in header.columns.items() if not column.is_unused})
    skipped = [header.label(at) for at in others if not owners.has_clues_in(at)]
    marking = [header.label(at) for at in others if owners.has_clues_in(at)]
    yield from sentences_naming("Skipped", "column", skipped)
    yield from sentences_naming("Read only who is an NPC from", "column", marking)


def _row_remarks(recruits: Iterable[Recruit], note_rows: Collection[int]) -> Iterator[str]:
    if numbers := [str(number) for number in note_rows]:
        noun = "rows" if numbers[1:] else "row"
        yield f"Skipped {noun} {listed(numbers)}, with no name or stats."
    if lost := [quoted(recruit.name) for recruit in recruits if recruit.player_lost]:
        yield (
            f"The spreadsheet has rounded the player's id for {listed(lost)}. To keep ids whole,"
            " format their column as text before you paste them."
        )

"""Reads one table of characters: a header, and then one character in each row."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from bot.services.rosters.npc_words import sheet_lists_characters
from bot.services.rosters.recruit import Recruit, Roster
from bot.services.rosters.sheets.cells import NO, NOTHING, has_scores, read_row
from bot.services.rosters.sheets.columns import NAME, OWNER, PROFILE, Columns
from bot.services.rosters.sheets.csv_rows import Row
from bot.services.rosters.sheets.header import Header, refuse_repeated_columns
from bot.services.rosters.sheets.pc_or_npc import Owners
from rules.errors import Refusal, quoted
from rules.names import name_key
from rules.stats import ScoreOrBonus, read_stats
from rules.wording import listed

MAX_RECRUITS = 250
NAMES_PER_REMARK = 12

# If some row has this many filled cells, then a row with only a name may be a note.
_WELL_FILLED = 3
_SUMMARIES = ("total", "totals", "subtotal", "grand total", "sum", "average", "avg", "mean")


def read_table(columns: Columns, header: Header, rows: Iterable[Row], sheet: str = "") -> Roster:
    """Read the characters in a table, or raise a `Refusal` that names the row at fault.

    `rows` is the whole table, with its titles and its header. `sheet` is its name in a workbook.
    """
    rows = [row for row in rows if row.cells != header.row.cells]
    titles = [cell for row in rows if row.number < header.row.number for cell in row.cells.values()]
    below = [row for row in rows if row.number > header.row.number]
    header = _without_prose(columns, header, below)
    refuse_repeated_columns(header)
    characters, note_rows = _separate_notes(columns, header, below)
    owners = Owners(header, characters, sheet, titles, note_rows)
    column_has_scores = has_scores(header, characters)
    recruits: dict[int, Recruit] = {}
    for row in characters:
        _refuse_odd_row(header, row, needs_stats=bool(columns.required))
        recruit = read_row(columns, header, row, column_has_scores=column_has_scores)
        recruits[row.number] = owners.assign(recruit, row)
    _refuse_duplicate_names(recruits)
    remarks = [
        *_stat_remarks(recruits.values()),
        *_column_remarks(header, characters, owners),
        *_row_remarks(recruits.values(), note_rows),
    ]
    return Roster(
        list(recruits.values()), remarks, list(_reasons_for_preview(header, characters, sheet))
    )


def list_in_sentences(opening: str, noun: str, names: Sequence[str]) -> Iterator[str]:
    """Yield sentences like `Skipped columns A and B.`, as many as it takes to give every name."""
    for start in range(0, len(names), NAMES_PER_REMARK):
        some = names[start : start + NAMES_PER_REMARK]
        yield f"{opening} {noun}{'s' if some[1:] else ''} {listed(some, most=len(some))}."


def _separate_notes(
    columns: Columns, header: Header, rows: Sequence[Row]
) -> tuple[list[Row], dict[int, str]]:
    """Separate the characters' rows, which have a name or a stat, from rows of notes.

    Returns the characters' rows, and the first words of each note by its row's number.
    """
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
    """Drop any Profile column that holds no stats, such as a biography, from the header.

    It is kept if a required stat has no column of its own.
    """
    if header.absent:
        return header
    prose = [
        at
        for at in header.positions(PROFILE)
        if not any(_holds_stats(columns, row.cells.get(at, "")) for row in rows[:MAX_RECRUITS])
    ]
    return header._replace(columns={at: c for at, c in header.columns.items() if at not in prose})


def _holds_stats(columns: Columns, cell: str) -> bool:
    try:
        read_stats(columns.rules.stats, cell)
    except Refusal as refusal:
        return isinstance(refusal, ScoreOrBonus)
    return True


def _refuse_odd_row(header: Header, row: Row, *, needs_stats: bool) -> None:
    """Refuse a row that looks like a note or a total, or that has more cells than the header."""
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


def _refuse_duplicate_names(recruits: dict[int, Recruit]) -> None:
    rows_by_name: dict[str, int] = {}
    for number, recruit in recruits.items():
        first = rows_by_name.setdefault(name_key(recruit.name), number)
        if first != number:
            raise Refusal(
                f"Rows {first} and {number} are both named {quoted(recruit.name)}."
                " Rename or remove one."
            )


def _reasons_for_preview(header: Header, rows: Sequence[Row], sheet: str) -> Iterator[str]:
    """Yield reasons to suspect that the rows are not characters.

    Under rules that require no stat, any list with a Name heading could be read as characters.
    """
    table = f"sheet {quoted(sheet)}" if sheet else "this table"
    has_other_headings = len(header.row.cells) > len(header.columns) or header.positions(OWNER)
    if has_other_headings and not (header.shows_characters or sheet_lists_characters(sheet)):
        yield f"Nothing shows that the rows of {table} are characters, so check these names."
    bare = [quoted(*row.cells.values()) for row in rows if len(row.cells) == 1]
    if bare and any(len(row.cells) >= _WELL_FILLED for row in rows):
        yield f"There is nothing beside {listed(bare)} in {table}, so check that this is no note."


def _stat_remarks(recruits: Iterable[Recruit]) -> Iterator[str]:
    """Say how stats were understood, naming together all the characters that share a note."""
    names_by_note = defaultdict(list)
    for recruit in recruits:
        for note in recruit.notes:
            names_by_note[note].append(recruit.name)
    return (f"For {listed(names)}: {note}" for note, names in names_by_note.items())


def _column_remarks(header: Header, rows: Sequence[Row], owners: Owners) -> Iterator[str]:
    """Say which columns were skipped, and which were read only to tell who is an NPC."""
    filled = {at for row in (header.row, *rows) for at in row.cells}
    others = sorted(filled - {at for at, column in header.columns.items() if not column.is_unused})
    skipped = [header.label(at) for at in others if not owners.has_clues_in(at)]
    marking = [header.label(at) for at in others if owners.has_clues_in(at)]
    yield from list_in_sentences("Skipped", "column", skipped)
    yield from list_in_sentences("Read only who is an NPC from", "column", marking)


def _row_remarks(recruits: Iterable[Recruit], note_rows: Collection[int]) -> Iterator[str]:
    """Say which rows were skipped, and whose player's id the spreadsheet has spoiled."""
    if numbers := [str(number) for number in note_rows]:
        noun = "rows" if numbers[1:] else "row"
        yield f"Skipped {noun} {listed(numbers)}, with no name or stats."
    if lost := [quoted(recruit.name) for recruit in recruits if recruit.player_lost]:
        yield (
            f"The spreadsheet has rounded the player's id for {listed(lost)}. To keep ids whole,"
            " format their column as text before you paste them."
        )

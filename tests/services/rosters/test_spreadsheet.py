import csv
import io
from pathlib import Path

import pytest

from bot.services.rosters import Recruit, read_roster
from rules.errors import Refusal
from rules.registry import ruleset

SAMPLES = Path(__file__).parent / "samples"
CLEAN = (SAMPLES / "dark-heresy.csv").read_text("utf-8")
HEADER = "Name,T,WP,Int"


def stats(toughness, willpower, intelligence, **bonuses):
    return {"toughness": toughness, "willpower": willpower, "intelligence": intelligence, **bonuses}


PARTY = [
    Recruit("Mira", stats(32, 35, 30), 27 * 60, group="Cell A", changes={"fatigue": 1}),
    Recruit("Voss, the Elder", stats(45, 30, 28, toughness_bonus=8), 90, group="Cell A"),
    Recruit("Zoë O'Hara", stats(28, 41, 44), npc=True, group="Cultists"),
]


def read(text, key="dark-heresy", encoding="utf-8"):
    return read_roster(ruleset(key), text.encode(encoding))


def saved(change=list, **dialect):
    sheet = io.StringIO()
    csv.writer(sheet, **dialect).writerows(map(change, csv.reader(io.StringIO(CLEAN))))
    return sheet.getvalue()


WAYS_OF_SAVING = {
    "clean": CLEAN,
    "quoted": saved(quoting=csv.QUOTE_ALL, delimiter=";"),
    "decimal commas": saved(delimiter=";").replace("1.5", "1,5").replace("32", "32,00"),
    "tabs": saved(delimiter="\t"),
    "old Mac": saved(lineterminator="\r"),
    "no last newline": CLEAN.rstrip(),
    "sep line": "sep=|\r\n" + saved(delimiter="|"),
    "title": '[Draft] Our party, session 4\nName;"The Long Dark"\n\n' + saved(delimiter=";"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "margins": saved(lambda row: ["", *row, "", ""]),
    "reordered": saved(lambda row: row[::-1]),
    "padded": saved(lambda row: [f" {cell}\xa0" for cell in row]),
    "short headings": CLEAN.replace("Name,Toughness,Willpower,Intelligence", "CHARACTER,t,Wp,INT"),
    "both headings": CLEAN.replace("Toughness", "Toughness (T)").replace("Awake", "Hours awake"),
    "header repeated": CLEAN + CLEAN.splitlines()[0],
    "tick boxes": CLEAN.replace(",no,", ",FALSE,").replace(",yes,", ",TRUE,") + ",,,,,,,FALSE,,\n",
    "clock cells": CLEAN.replace(",27,", ",27:00:00,").replace("1.5", "1h30"),
    "placeholders": CLEAN.replace("44,,,", "44,-,N/A,–"),
}


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_each_way_of_saving_gives_the_same_party(way):
    assert read(WAYS_OF_SAVING[way]) == PARTY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_gives_the_encoding(encoding):
    assert read("\ufeff" + CLEAN, encoding=encoding) == PARTY


def test_end_is_the_stat_and_not_an_adjustment():
    assert read((SAMPLES / "other-suns.csv").read_text("utf-8"), "other-suns") == [
        Recruit("Renée", {"species": "Human", "con": 12, "max_end": 20}),
        Recruit("Tsai", {"species": "H'Reli", "con": 9, "max_end": 14}, 390),
        Recruit("Brund", {"species": "Bjora", "con": 18, "max_end": 120}, 1800),
    ]


def test_a_qualified_heading_is_another_column():
    [spacer] = read("Name,Race,CON,END (current),END\nTsai,h’reli,9,3,14", "other-suns")
    assert spacer.stats == {"species": "H'Reli", "con": 9, "max_end": 14}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"Party\n\n{HEADER}\n\nA,3x,1,1", "Row 5, column “T”: Toughness must .* not “3x”"),
        (f'{HEADER},Notes\nA,1,1,1,"two\nlines"\nB,1,201,1', "Row 3, column “WP”: .* “201”"),
        (f"sep=,\n{HEADER}\nA,1,1,1.5", "Row 2, column “Int”: .* “1.5”"),
        (f"{HEADER}\nA,1,1", "Row 2, column “Int”: The cell is empty"),
        (f"{HEADER}\n,1,1,1", "Row 2, column “Name”: The cell is empty"),
        (f"{HEADER}\nParty,1,1,1", "Row 2, column “Name”: “Party” can't be a name"),
        (f"{HEADER},NPC\nA,1,1,1,maybe", "Row 2, column “NPC”: .* yes or no, not “maybe”"),
        (f"{HEADER},Awake\nA,1,1,1,-3", "Row 2, column “Awake”: “-3” is negative"),
        (f"{HEADER},Fatigue\nA,1,1,1,-1", "Row 2, column “Fatigue”: .* not “-1”"),
        (f"{HEADER},Awake\nA,1,1,1,1,5", "Row 2 has more cells than the header: “5”"),
        (f"{HEADER}\nO'Hara,1,1,1\n\no’hara,2,2,2", "Rows 2 and 4 are both named “o’hara”"),
        (f"{HEADER}\nA,1,1,1\nTotal:,1,1,1", "Row 3, “Total:”, looks like a note or a total"),
        (f"{HEADER}\nA,1,1,1\nSaved on Friday", "Row 3, “Saved on Friday”, looks like a note"),
        (f'{HEADER}\nA,1,1,1\n"B,1,1,1\nC,1,1,1', "Row 3 has a stray quotation mark"),
        (f"{HEADER},Toughness\nA,1,1,1,2", "“T” and “Toughness” both mean Toughness"),
        ("Name,Ours\nName;T;Int\nA;1;1", "header in row 2 has no Willpower column"),
        ("Name,Species,CON,END\nA,Human,1,1", "A roster for Dark Heresy.* needs the headings"),
        ("Mira,32,35,30", "no Name heading"),
        (HEADER, "no characters below the header in row 1"),
    ],
)
def test_a_refusal_says_where_and_why(text, message):
    with pytest.raises(Refusal, match=message):
        read(text)


def test_a_file_holds_250_characters():
    full = HEADER + "".join(f"\nGuard {number},30,30,30" for number in range(250))
    assert len(read(full)) == 250
    with pytest.raises(Refusal, match="250 characters at most, and row 252"):
        read(full + "\nOne more,30,30,30")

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
    return read_roster(ruleset(key), text.encode(encoding)).recruits


def remarks(text):
    return read_roster(ruleset("dark-heresy"), text.encode()).remarks


def saved(change=list, **dialect):
    sheet = io.StringIO()
    csv.writer(sheet, **dialect).writerows(map(change, csv.reader(io.StringIO(CLEAN))))
    return sheet.getvalue()


WAYS_OF_SAVING = {
    "clean": CLEAN,
    "quoted": saved(quoting=csv.QUOTE_ALL, delimiter=";"),
    "decimal commas": saved(delimiter=";").replace("1.5", "1,5").replace("32", "32,00"),
    "wide digits": CLEAN.replace("35", "\uff13\uff15"),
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
    "long headings": CLEAN.replace("Fatigue,Awake,NPC", "Fatigue Levels,Hours without sleep,NPC?"),
    "asides": CLEAN.replace("Awake,NPC,Group", "Awake (hours),NPC (y/n),Group (optional)"),
    "bracketed bonus": CLEAN.replace("45,30,28,8", "45 (8),30 ,28 (2),"),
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
        (HEADER, "no characters below the header"),
        ("Name,Stats\nA,T1 WP1", "Row 2: Intelligence is missing"),
        ("Name,Stats\nA,T1 WP1 Itn1", "Row 2, column “Stats”: I don't know “Itn1”"),
        (f"{HEADER},Stats\nA,1,1,1,T2", "Toughness is given twice, as 1 and as 2"),
        (f"{HEADER},TB\nA,42 (8),1,1,6", "Toughness Bonus is given twice, as 8 and as 6"),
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


@pytest.mark.parametrize(
    ("cell", "bonus"),
    [
        *((cell, "x2") for cell in ("x2", "×2", "(x2)", "X 2", "2x")),
        *((cell, 8) for cell in ("+4", "4", "(4)", "4.0")),
        *(("x3", "x3"), ("+2", 6), ("(2)", 6), ("5", 9)),
        *((cell, None) for cell in ("", "no", "FALSE", "0", "-", "x1")),
    ],
)
def test_an_unnatural_bonus_is_read_where_it_is_plain(cell, bonus):
    [brute] = read(f"Name,Unnatural Toughness,T,WP,Int\nBrute,{cell},45,30,28")
    assert ruleset("dark-heresy").sheet.create(brute.stats, 0).sheet.toughness_bonus == bonus


@pytest.mark.parametrize(
    ("cell", "bonus"), [("2", "x2"), ("1", "x2"), ("8", "x2"), ("yes", 8), ("TRUE", 8), ("x", 8)]
)
def test_an_unclear_unnatural_bonus_is_refused_unless_the_bonus_is_given(cell, bonus):
    sheet = f"{HEADER},Unnatural Toughness,TB\nBrute,45,30,28,{cell},"
    with pytest.raises(Refusal, match=f"Row 2: I can't tell what Unnatural Toughness “{cell}”"):
        read(sheet)
    assert read(sheet + "8") == [Recruit("Brute", stats(45, 30, 28, toughness_bonus=bonus))]


def test_a_profile_in_a_cell_stands_in_for_the_columns():
    profile = "WS BS S T Ag Int Per WP Fel\n30 28 35 42 31 27 33 36 22"
    assert read(f'Name,Profile,Unnatural T\nBrute,"{profile}",x2') == [
        Recruit("Brute", stats(42, 36, 27, toughness_bonus="x2"))
    ]
    assert read(f"{HEADER},Stats\nA,1,2,3,\nB,,,,T4 WP5 Int6") == [
        Recruit("A", stats(1, 2, 3)),
        Recruit("B", stats(4, 5, 6)),
    ]


def test_all_that_is_skipped_is_named():
    assert remarks(f"{HEADER}\nA,1,1,1") == []
    assert remarks(f"WS,{HEADER},Profile,,,T (now)\n3,A,1,1,1,A hiver,,odd,\nask Bel,,,,") == [
        "Skipped columns “WS”, “Profile”, H and “T (now)”.",
        "Skipped row 3, with no name or stats.",
    ]
    extras = [f"Skill {number}" for number in range(196)]
    told = remarks(f"{HEADER},{','.join(extras)}\nA,1,1,1")
    assert all(f"“{extra}”" in "".join(told) for extra in extras)
    assert max(map(len, told)) < 200

"""Campaigns made from a seed by the real use cases, and quick ways to store very many."""

import gc
import sqlite3
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing
from itertools import cycle
from pathlib import Path
from random import Random
from time import time

from msgspec.structs import replace

from bot.services.advance import advancing
from bot.services.campaign.settings import with_pace
from bot.services.characters import joining
from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns
from bot.services.core.commit.transaction import prepare
from bot.services.core.consequences import Acted
from bot.services.core.stored.codec import unpack_entries
from bot.services.core.stored.game import Campaign, Game, Pace, People, Settings, Table, World
from bot.services.core.unit_of_work import UnitOfWork
from bot.services.wiring import campaigns_in
from bot.store import tables
from bot.store.database import Database
from bot.store.writes import Op, Write
from rules import registry
from rules.engine.ruleset import Ruleset
from rules.gametime import HOUR
from rules.registry import RULESETS
from rules.stats import Values

PARTY = 6
LARGE = 200
LONG_LOG = 100_000
USUAL_ADVANCE = "3d"
DATABASE = "longwatch.db"


class Sample:
    """A campaign played in memory, with the rows that its commands would have stored."""

    def __init__(
        self,
        chance: Random,
        ruleset: str,
        size: int = PARTY,
        pace: Pace = "live",
        stats: Values | None = None,
    ) -> None:
        """Everyone has the `stats` that are given, and random ones for the rest."""
        self._chance, self._stats = chance, stats or {}
        self.gm, *self.players = (chance.getrandbits(60) for _ in range(size + 1))
        rule_file = registry.ruleset(ruleset).rule_file
        table = Table("Vigil", ruleset, settings=with_pace(Settings(), pace), rule_file=rule_file)
        game = Game(table, People((self.gm,)), World(8 * HOUR))
        self.campaign = Campaign(*(chance.getrandbits(60) for _ in range(3)), game)
        self.writes: list[Write] = []
        self.play(self.gm, self._recruit)

    def caller(self, user: int) -> Caller:
        place = self.campaign.guild_id, self.campaign.channel_id
        return Caller(user, time(), *place, interaction_id=self._chance.getrandbits(62))

    def play(self, user: int, act: Act) -> None:
        """Run a use case. Its announcements are not stored, as if its reply had shown them."""
        work, _ = act(UnitOfWork.on(self.campaign, self.caller(user)))
        commit = prepare(work)
        self.campaign = commit.campaign
        shown = {item.key for item in commit.announcements}
        self.writes += [write for write in commit.writes if write.row.get("key") not in shown]

    def _recruit(self, work: UnitOfWork) -> tuple[UnitOfWork, None]:
        for number, player in enumerate(self.players, 1):
            new = joining.NewCharacter(f"Hero {number}", player)
            stats = random_stats(self._chance, work.rules) | self._stats
            work, _ = joining.add.act(work, new, stats)
        return work, None


def random_stats(chance: Random, rules: Ruleset) -> Values:
    """Any species, and each number from two thirds to five thirds of its usual value."""
    return {
        field.key: chance.choice(field.choices)
        if field.choices
        else chance.randint(2 * field.usual // 3, 5 * field.usual // 3)
        for field in rules.sheet.stats
        if field.required
    }


def awaiting_rolls(
    chance: Random, count: int, pace: Pace = "live", players: int = 1
) -> list[Sample]:
    """Parties whose advance waits for at least this many players. The rulesets take turns."""
    samples: list[Sample] = []
    keys = cycle(RULESETS)
    while len(samples) < count:
        sample = Sample(chance, next(keys), pace=pace)
        sample.play(sample.gm, lambda work: advancing.advance.act(work, USUAL_ADVANCE))
        if len(sample.campaign.game.world.awaited) >= players:
            samples.append(sample)
    return samples


def small_and_large(chance: Random) -> list[Sample]:
    return [Sample(chance, key, size) for key in RULESETS for size in (PARTY, LARGE)]


def under_way(chance: Random, ruleset: str) -> Sample:
    """A party that has played one short advance."""
    table = Sample(chance, ruleset)
    table.play(table.gm, lambda work: advancing.advance.act(work, "12h", "auto"))
    return table


def lengthen_log(table: Sample) -> None:
    """Repeat its entries until there are 100,000."""
    rows = cycle([row for op, row in table.writes if op is Op.ADD_LOG])
    size = table.campaign.log_size
    while size < LONG_LOG:
        row = next(rows)
        table.writes.append(Write(Op.ADD_LOG, row | {"position": size}))
        size += len(unpack_entries(row["entries"]))
    table.campaign = replace(table.campaign, log_size=size)
    # One more commit saves the log's new size in the campaign's document.
    table.play(table.gm, lambda work: (work.plus(Acted("")), None))


@asynccontextmanager
async def opened(file: Path) -> AsyncIterator[Campaigns]:
    database = Database(f"sqlite:///{file}")
    await database.open()
    try:
        yield campaigns_in(database)
    finally:
        await database.close()


async def store(file: Path, samples: Iterable[Sample]) -> None:
    async with opened(file) as campaigns:
        await campaigns.database.commit([write for each in samples for write in each.writes])
    # The samples stay in memory, and would slow every garbage collection during the measurement.
    gc.collect()
    gc.freeze()


def multiply(file: Path, times: int) -> None:
    """Copy every campaign with all of its rows, adding 1, 2, 3… to its id and its channel."""
    moved = ("id", "channel_id")
    changes = {name: f"{name} + n" for name in (*moved, "campaign_id", "interaction_id")}
    paths = ", ".join(f"'$.{name}', {name} + n" for name in moved)
    changes["document"] = f"json_set(document, {paths})"
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000;"
            "CREATE TEMP TABLE copies (n INTEGER PRIMARY KEY)"
        )
        connection.executemany("INSERT INTO copies VALUES (?)", zip(range(1, times)))
        for table in tables.metadata.sorted_tables:
            names = [f'"{column.name}"' for column in table.columns]
            values = [changes.get(name.strip('"'), name) for name in names]
            connection.executescript(
                f"CREATE TEMP TABLE originals AS SELECT * FROM {table.name};"
                f"INSERT INTO {table.name} ({', '.join(names)}) "
                f"SELECT {', '.join(values)} FROM copies CROSS JOIN originals;"
                "DROP TABLE originals"
            )
        connection.execute("PRAGMA journal_mode=WAL")

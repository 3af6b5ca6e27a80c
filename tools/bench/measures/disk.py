"""How much the database's file grows with an ordinary advance, and with the largest one."""

from bot.services.advance import advancing
from rules.registry import RULESETS
from tools.bench import heavy, samples
from tools.bench.figures import Figure, Trial, at_most
from tools.bench.samples import Sample

# A fifth of the 31 MB that its log and its campaign take as plain JSON.
LARGEST_MEGABYTES = 31 / 5
ADVANCES = 30


async def growth(trial: Trial) -> list[Figure]:
    largest = await _bytes_added(trial, heavy.largest_party(trial.chance), [heavy.LONGEST_ADVANCE])
    usual = [
        await _bytes_added(trial, Sample(trial.chance, key), [samples.USUAL_ADVANCE] * ADVANCES)
        for key in RULESETS
    ]
    return [
        Figure("stored by the largest advance", largest / 1e6, "MB", at_most(LARGEST_MEGABYTES)),
        Figure("stored by a three-day advance for six", max(usual) / ADVANCES / 1e3, "KB"),
    ]


async def _bytes_added(trial: Trial, table: Sample, advances: list[str]) -> int:
    """Closing the database folds its write-ahead log into the file, so the file's size is all."""
    file = trial.directory / f"{table.campaign.id}.db"
    await samples.store(file, [table])
    before = file.stat().st_size
    async with samples.opened(file) as campaigns:
        for time in advances:
            await advancing.advance(time, "auto")(campaigns, table.caller(table.gm))
    return file.stat().st_size - before

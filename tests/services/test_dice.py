"""The bot's own dice are fair, however much work they make."""

from collections import Counter
from random import Random

from bot.services.core import dice, workers
from bot.services.core.dice import BotDice
from rules.engine.dice import Dice
from rules.engine.dice import Test as Due

REAL_FACE = BotDice.face


def test_every_face_comes_about_equally_often(monkeypatch):
    monkeypatch.setattr(dice, "token_bytes", Random(1).randbytes)
    bot = BotDice()
    counts = Counter(bot.face(6) for _ in range(6000))
    assert sorted(counts) == [1, 2, 3, 4, 5, 6]
    assert all(900 < count < 1100 for count in counts.values())


def test_thousands_of_dice_take_a_few_calls_to_the_system(monkeypatch):
    calls = []
    monkeypatch.setattr(dice, "token_bytes", lambda size: calls.append(size) or bytes(size))
    bot, test = BotDice(), Due("grind", "Grind", Dice(100, 10, "worst"))
    assert {bot.roll(minute, test).faces for minute in range(500)} == {(1,) * 20}
    assert len(calls) <= 12


async def test_a_command_that_outgrows_its_allowance_keeps_its_dice(table, monkeypatch):
    """Bad luck ends a run early, so fresh dice would keep more of it than of good luck."""
    await table.start(characters={"Mira": "T32 WP35 Int30"})
    tries, rewind = [], BotDice.rewind

    def face(self, sides):
        tries[-1].append(REAL_FACE(self, sides))
        return tries[-1][-1]

    monkeypatch.setattr(BotDice, "face", face)
    monkeypatch.setattr(BotDice, "rewind", lambda self: tries.append([]) or rewind(self))
    monkeypatch.setattr(workers, "STEPS_ON_THE_LOOP", 15)
    await table.do(table.gm, "advance", time="14d", mode="auto")

    cut_short, whole = filter(None, tries)
    assert len(cut_short) < len(whole)
    assert whole[: len(cut_short)] == cut_short

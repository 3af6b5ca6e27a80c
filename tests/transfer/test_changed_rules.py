"""An advance that earlier rules played. Format 1 gave Int back on each side of midnight."""

from tests.table import labels, text
from tests.transfer.play import carried

SHEET = {"toughness": 32, "willpower": 100, "intelligence": 30}


def played_in_format_1(table, *, finished):
    """Mira sleeps 2 hours in every 4 from 20:00, and is back at Int 30 by 02:00. John is tested."""

    def character(key, name, owner, **state):
        return {"identity": {"id": key, "name": name, "owner": owner.id}, **state}

    def mira(loss, activity, bedtime):
        body = {"sheet": SHEET, "ladder": {"due": 1260}, "intelligence_loss": loss}
        routine = {"pattern": "cycle", "bedtime": bedtime, "awake": 120, "asleep": 120}
        return character(1, "Mira", table.ann, body=body, activity=activity, routine=routine)

    def john(awake, ladder):
        body = {"sheet": SHEET, "ladder": ladder, "awake": awake}
        return character(2, "John", table.ben, body=body)

    asleep = {"posture": "asleep", "since": 1200, "until": 1320}
    end = john(1260, {"due": 1440, "step": 2, "last_taken": 1} if finished else {"due": 1260})
    runs = [
        {"start": mira(20, asleep, 1320)},
        {"start": john(900, {"due": 1260}), "tally": "1 passed"}
        | ({"dice": {"1560 toughness": [7]}} if finished else {"waiting_at": 1560}),
    ]
    told = {"minute": 1560, "kind": "note", "text": "full sleep: clocks reset · Int 20 → 30"}
    entry = {"at": 1, "clock": 1200, "action": "rolled", "character_id": 1, "events": [told]}
    game = {"name": "Vigil", "ruleset": "dark-heresy", "clock": 1560, "gms": []}
    game["characters"] = [mira(0, {"since": 1560}, 1680), end]
    game["advance"] = {"start": 1200, "destination": 1560, "mode": "play", "runs": runs}
    if finished:
        game["advance"] |= {"destination": 2000, "stopped_at": 1560}
    return {"format": 1, "game": game, "log": [entry] if finished else []}


async def test_a_finished_one_is_history(table):
    table.channel = await carried(table, played_in_format_1(table, finished=True))
    assert (await table.summary())["characters"]["Mira"]["intelligence_loss"] == 0
    details = await table.tap(table.ann, table.public()[-1], "Details")
    assert "full sleep: clocks reset · Int 20 → 30" in text(details)
    assert "first test = 42 · rolled 7" in text(details)
    await table.tap(table.gm, table.public()[-1], "Continue")
    assert (await table.game()).world.advance.destination == 2000


async def test_an_open_one_is_run_again_for_all_to_see(table):
    table.channel = await carried(table, played_in_format_1(table, finished=False))
    assert any("ran the open advance again" in text(message) for message in table.public())
    assert "Roll mine" in labels(table.public()[-1])
    await table.tap(table.ben, table.public()[-1], "Roll mine")
    assert (await table.summary())["characters"]["Mira"]["intelligence_loss"] == 10

"""A property that can't fail holds nothing, so each is shown some bugs."""

from itertools import count, islice

import pytest

from rules.registry import RULESETS
from tests.play.promises.games.running import SEARCH, Broken, Promise, report
from tests.play.promises.properties.planted_bugs import BUGS

MOST_GAMES = 60


@pytest.mark.parametrize("name", BUGS)
async def test_a_planted_bug_is_caught(club, monkeypatch, name):
    bug = BUGS[name]
    # In so short a game, every move must be looked into.
    monkeypatch.setattr(Promise, "chance", lambda *_: True)
    await club.replay(bug.promise, name, bug.script)
    bug.plant(monkeypatch.setattr)
    with pytest.raises(Broken) as caught:
        await club.replay(bug.promise, name, bug.script)
    assert caught.value.reason.startswith(bug.complaint), report(caught.value)
    assert "  1. Gil: /campaign create name: Vigil" in report(caught.value)


@pytest.mark.skipif(SEARCH == 1, reason="it takes minutes, so it needs SEARCH=2 or more")
@pytest.mark.parametrize("name", BUGS)
async def test_random_games_find_a_planted_bug_by_themselves(club, monkeypatch, name):
    bug = BUGS[name]
    bug.plant(monkeypatch.setattr)
    rulesets = RULESETS if bug.ruleset == "dark-heresy" else [bug.ruleset]
    with pytest.raises(Broken):
        for seed, ruleset in islice(((n, key) for n in count() for key in rulesets), MOST_GAMES):
            await club.play(bug.promise, ruleset, seed)

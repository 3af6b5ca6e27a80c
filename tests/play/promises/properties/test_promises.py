import pytest

from tests.play.promises.games.running import games
from tests.play.promises.properties.channel import TrueChannel
from tests.play.promises.properties.dice import Dice
from tests.play.promises.properties.foresight import Foresight
from tests.play.promises.properties.secrets import HiddenNpcs, SecretRolls
from tests.play.promises.properties.undo import Undo


@games()
@pytest.mark.parametrize("promise", [HiddenNpcs, SecretRolls, Undo, Dice, Foresight, TrueChannel])
async def test_a_random_game_keeps_the_promise(club, promise, ruleset, seed):
    await club.hold(promise, ruleset, seed)

"""A true channel: once the bot is idle, what it has said in public is still so."""

import re

from tests.play.promises.games import stored
from tests.play.promises.games.running import Promise

_MOMENT = r"(?:[A-Z0-9]\w* )*?\d\d:\d\d"
# How a card, an update and a status say what time it is.
_NOW = re.compile(rf"^(?:Now|It is|Stopped at|At|(?:Vigil|Long Dark) ·) ({_MOMENT})", re.MULTILINE)
_WAITING_FOR = re.compile(r"(?:W|Still w)aiting for ([^·\n]*)")
_ROLL = re.compile(r"(\d\d:\d\d) · .*\b(?:rolled|entered) (\d+(?:, \d+)*)")
ROLLING = {"RollMine", "RollOne", "EnterDice"}


class TrueChannel(Promise):
    def __init__(self, club, game):
        super().__init__(club, game)
        # The dice that stand, by character id and the roll's key, as the log has told them.
        self.standing = {}
        # Messages up to this one are about another campaign, or one that an import has replaced.
        self.other_history_ends = 0

    async def after(self, turn):
        if not turn.after.campaign:
            return
        await self._follow_the_log(turn)
        channel = self.game.table.channel
        public = [one for one in self.game.screen.visible_to(None) if one.channel_id == channel.id]
        public = [one for one in public if one.id > self.other_history_ends]
        self._check_the_time(public)
        for message in public:
            self._check_who_is_awaited(message)
            self._check_results(message)

    async def _follow_the_log(self, turn):
        campaign, since = turn.after.campaign, 0
        if not turn.is_in_one_campaign or _log_of(turn.before) != _log_of(turn.after):
            self.standing, self.other_history_ends = {}, turn.newest_before
        elif turn.before is turn.after:
            return
        else:
            since = turn.before.campaign.log_size
        time = campaign.game.table.calendar.time
        for entry in await stored.log_entries(self.game.table, campaign, since):
            for event in (event for event in entry.events if event.roll_key):
                faces = ", ".join(map(str, event.facts[0].roll.faces))
                key = entry.character_id, event.roll_key, event.facts[0].test.reason
                self.standing[key] = None if event.withdrawn else (time(event.minute), faces)

    def _check_the_time(self, public):
        """A running clock moves on without a word, so then a time may only lie in the past."""
        state = self.game.stored
        said = [(one, found) for one in public if (found := _NOW.findall(one.text))]
        if said and not state.world.running:
            (message, times), calendar = said[-1], state.game.table.calendar
            now = calendar.moment(state.world.clock), calendar.near_moment(state.world.clock)
            assert times[0] in now, f"the newest word on time is false: it is {now[0]}\n{message}"

    def _check_who_is_awaited(self, message):
        awaited = {self.game.name_of(user) for user in self.game.stored.world.awaited}
        named = re.findall(r"<@(\w+)>", " ".join(_WAITING_FOR.findall(message.text)))
        assert set(named) <= awaited, f"a player is shown as awaited: only {awaited} are\n{message}"
        if message.kinds & ROLLING:
            assert self.game.stored.world.is_waiting, f"a roll is offered:\n{message}"

    def _check_results(self, message):
        for line in message.text.splitlines():
            if (roll := _ROLL.search(line)) and "withdrawn" not in line:
                assert roll.groups() in self.standing.values(), f"a result is shown:\n{message}"


def _log_of(state):
    return state.game.table.log_epoch

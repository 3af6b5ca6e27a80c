"""A campaign's GM and players, who keep a record of all they did and were promised."""

import asyncio
import re
from functools import cache
from typing import Self, get_args

from bot.delivery.command_results import OPTIONS_ARE_SECRET
from bot.services.core.stored.game import Campaign
from bot.services.core.stored.outbox_items import Timer
from tools.loopback import Channel, Interaction, Message, User

from .stage import Stage, together

NAMES = ("Ash", "Bel", "Cyr")
STATS = "T30 WP30 Int30"
ADVANCE_HOURS = 8
# The tags of an advance's buttons, which work from any message, whether it shows them or not.
ROLL_MINE, ROLL_ONE, SPEND_FATE, ROLL_THE_REST = "mine", "one", "fate", "rest"
TIMERS = [kind.__struct_config__.tag for kind in get_args(Timer)]
# The routes by which a reply to an interaction can be sent.
REPLY = ("callback", "edit_reply", "followup")
# The custom id of a button on a card, with the card's id and the revision that it shows.
_ON_A_CARD = re.compile(r"lw:\w+:(\d+):(\d+):1")


def answers(interaction: Interaction) -> list[Message]:
    """What the bot has said, without the "Done." that ends a deferral before a public answer."""
    said = dict.fromkeys([interaction.first_reply, *interaction.followups])
    return [message for message in said if message and message.text != "Done."]


def was_accepted(interaction: Interaction) -> bool:
    """Whether the answer was a result. A refusal or an apology is private, and has no embed."""
    # Each of these stands in for a result that is posted as a message of its own.
    if interaction.reply_text in ("Done.", OPTIONS_ARE_SECRET):
        return True
    return any(message.embeds or not message.private for message in answers(interaction)[:1])


def custom_ids(controls: list[dict]) -> list[str]:
    return [control["custom_id"] for control in controls if "custom_id" in control]


def offers_rolls(message: Message) -> bool:
    return any(each.startswith(f"lw:{ROLL_MINE}:") for each in custom_ids(message.controls))


def drawing(controls: list[dict]) -> tuple[int, int] | None:
    """The card that has these controls, and the revision at which it was drawn."""
    match = next(filter(None, map(_ON_A_CARD.fullmatch, custom_ids(controls))), None)
    return match and (int(match[1]), int(match[2]))


@cache
def arrival(message: Message) -> str | None:
    """The title of a card that had arrived when it was posted, and so may have no id on it."""
    titles = re.findall(r"^Now .*", message.first_text, re.MULTILINE)
    has_sleep = any(each.endswith(":sleep:0") for each in custom_ids(message.first_controls))
    return titles[0] if titles and has_sleep else None


@cache
def _buttons_at_first(message: Message) -> str:
    return " ".join(custom_ids(message.first_controls))


class Table:
    def __init__(self, stage: Stage, channel: Channel | None = None, players: int = 3) -> None:
        fake = self.fake = stage.fake
        self.channel = channel or fake.add_channel(fake.add_guild())
        self.stage, self.guild = stage, self.channel.guild
        self.gm = fake.add_user(self.guild, "GM")
        names = [*NAMES, *(f"Extra {number}" for number in range(players))][:players]
        self.players = [fake.add_user(self.guild, name) for name in names]
        self.id = self.start = 0
        # Every interaction that asked for a change, and those that asked for an advance or note.
        self.changes: list[Interaction] = []
        self.advances: list[Interaction] = []
        self.notes: dict[str, Interaction] = {}
        # Whom each card was seen to wait for.
        self.asked: dict[int, tuple[int, ...]] = {}
        # The title that each card has on arrival.
        self.titles: dict[int, str] = {}
        # The cards that may have gone out as a reply just before a kill, with no record made.
        self.unrecorded: set[int] = set()

    @classmethod
    async def seated(
        cls,
        stage: Stage,
        channel: Channel | None = None,
        *,
        players: int = 3,
        ruleset: str = "dark-heresy",
        rule_file: bytes | None = None,
        **settings: object,
    ) -> Self:
        """A new campaign, whose characters are so tired that the next advance calls for tests."""
        table = cls(stage, channel, players)
        rules = rule_file and stage.fake.upload("rule.toml", rule_file)
        await table.do(table.gm, "campaign create", name="Vigil", ruleset=ruleset, rules=rules)
        await table.do(table.gm, "campaign settings", **{"nudge": "off"} | settings)
        for player in table.players:
            await table.do(player, "character add", name=player.name, stats=STATS, awake="22h")
        campaign = await table.campaign()
        table.id, table.start = campaign.id, campaign.game.world.clock
        return table

    async def campaign(self) -> Campaign:
        campaign = await self.stage.stored.campaign(self.channel)
        if campaign and (card := (game := campaign.game).world.card):
            self.titles[card.id] = f"Now {game.table.calendar.moment(game.world.advance.end)}"
        return campaign

    def command(self, user: User, command: str, /, **options: object) -> Interaction:
        """Prepare a command that changes something, and note it down. It is not sent yet."""
        self.changes.append(self.fake.prepare.slash(user, self.channel, command, **options))
        return self.changes[-1]

    def tap(self, user: User, card: Message, tag: str) -> Interaction:
        card_id, seen = drawing(card.controls) or drawing(card.first_controls)
        custom_id = f"lw:{tag}:{card_id}:{seen}:1"
        self.changes.append(self.fake.prepare.click(user, card, custom_id=custom_id))
        return self.changes[-1]

    def advance(self, gm: User | None = None) -> Interaction:
        self.advances.append(self.command(gm or self.gm, "advance", time=f"{ADVANCE_HOURS}h"))
        return self.advances[-1]

    def remind(self) -> Interaction:
        """Prepare a note that falls due in the next advance. Only the dispatcher posts notes."""
        text = f"bell{len(self.notes)}rings"
        self.notes[text] = self.command(self.gm, "remind", time="1m", note=text)
        return self.notes[text]

    async def answered(self, interaction: Interaction) -> Message:
        said = await self.stage.eventually(lambda: answers(interaction), "a reply", "wrong")
        return said[0]

    async def send(self, *interactions: Interaction) -> list[Message]:
        """Deliver these in the same instant, and wait for each one's answer."""
        self.fake.deliver(*interactions)
        return [await self.answered(interaction) for interaction in interactions]

    async def must(self, interaction: Interaction) -> Message:
        """Send it, and count a refusal as a finding."""
        [answer] = await self.send(interaction)
        self.stage.tally.expect(was_accepted(interaction), f"no refusal, but: {answer.text}")
        return answer

    async def do(self, user: User, command: str, /, **options: object) -> Message:
        return await self.must(self.command(user, command, **options))

    async def open_advance(self) -> Message:
        card = await self.must(self.advance())
        await self.settle()
        return card

    async def status(self, user: User, channel: Channel | None = None) -> Interaction:
        asking = self.fake.prepare.slash(user, channel or self.channel, "status")
        await self.send(asking)
        return asking

    async def outbox(self, *kinds: str) -> list[dict]:
        return [item for item in await self.stage.stored.outbox(self.id) if item["kind"] in kinds]

    async def settle(self) -> None:
        """Wait until nothing that is due is left undelivered."""

        async def delivered() -> bool:
            left = await self.stage.stored.outbox(self.id)
            return all(item["kind"] in TIMERS and item["due"] > self.stage.now for item in left)

        await self.stage.eventually(delivered, "every reminder that is due is dealt with")

    def cards(self, card_id: int | None = None) -> list[Message]:
        """Every message that was posted as this card, or as any, oldest first."""
        messages = self._about(card_id) if card_id else self.channel.messages
        return [
            message for message in messages if drawing(message.first_controls) or arrival(message)
        ]

    def pings(self, card_id: int, user_id: int) -> list[Message]:
        """The news of a deadline is left out, since it asks for no roll."""
        asking = (m for m in self._about(card_id) if "deadline passed" not in m.first_text)
        return [message for message in asking if user_id in message.pinged_user_ids]

    def saying(self, text: str) -> list[Message]:
        """The public messages that were posted with these words."""
        return [message for message in self.channel.messages if text in message.first_text]

    def private_words(self, text: str) -> list[Message]:
        """The private replies and follow-ups on this server that have these words."""
        said = (message for channel in self.guild.channels for message in channel.history)
        return [message for message in said if message.private and text in message.text]

    async def export(self) -> bytes:
        [answer] = await self.send(self.fake.prepare.slash(self.gm, self.channel, "export"))
        self.stage.tally.require(answer.attachments, f"a file, but: {answer.text}", "lost")
        return answer.attachments[0].data

    async def play(self) -> None:
        """Play as fast as the bot allows, from wherever the campaign stands, until cancelled."""
        while True:
            game = (await self.campaign()).game
            card = game.world.card and await self._recorded_card(game.world.card.id)
            if game.world.is_waiting:
                self.asked.setdefault(game.world.card.id, tuple(game.world.awaited))
                awaited = [player for player in self.players if player.id in game.world.awaited]
                tag = self.stage.random.choice([ROLL_MINE, ROLL_ONE])
                if offers_rolls(card):
                    await self.send(*(self.tap(player, card, tag) for player in awaited))
                else:
                    await asyncio.sleep(0.03)
            else:
                await self.must(self.remind())
                await self.must(self.advance())

    async def _recorded_card(self, card_id: int) -> Message:
        """Wait for the message that the bot has recorded as this card."""

        async def posted() -> list[Message]:
            places = await self.stage.stored.of(self.id, "messages", "message_id")
            return [card for card in self.cards(card_id) if (card.id,) in places]

        return (await self.stage.eventually(posted, "the advance has a card"))[0]

    def _about(self, card_id: int) -> list[Message]:
        """The messages that were posted as this card, or with its buttons."""
        in_custom_id, title = f":{card_id}:", self.titles.get(card_id, "")
        return [
            message
            for message in self.channel.messages
            if in_custom_id in _buttons_at_first(message) or arrival(message) == title
        ]


async def seat_tables(stage: Stage, number: int, **settings: str) -> list[Table]:
    return await together(*(Table.seated(stage, **settings) for _ in range(number)))

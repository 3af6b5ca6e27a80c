"""A table to play at: the real bot and a real database behind SimCord."""

import json
import re
from types import SimpleNamespace

from sqlalchemy import select

from bot.app import create_bot
from bot.delivery.command_results import OPTIONS_ARE_SECRET
from bot.services.core.caller import Caller
from bot.store import tables

ON_MORE = (
    "Roll mine",
    "Roll one",
    "Enter dice",
    "Spend Fate",
    "Sleep",
    "Wake",
    "Rest",
    "Forecast",
    "Details",
)
# The answer to a tap that edits its message.
UPDATE_MESSAGE = 7


def text(message):
    """Everything a message shows, as its reader sees it: without markdown or escapes."""
    return re.sub(r"\\(.)|\*\*|\u200b", lambda match: match[1] or "", markdown(message))


def markdown(message):
    message = getattr(message, "response", message)
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.title, embed.description]
        parts += [f"{field.name}\n{field.value}" for field in embed.fields]
        parts.append(embed.footer.text)
    return "\n".join(filter(None, parts)).replace("\N{NO-BREAK SPACE}", " ")


def controls(message):
    """A message's buttons and menus, as dictionaries."""
    rows = getattr(message, "response", message).components
    rows = [row if isinstance(row, dict) else row.to_dict() for row in rows]
    return [control for row in rows for control in row["components"]]


def labels(message):
    return [control["label"] for control in controls(message) if "label" in control]


def button(message, label):
    """The custom id of the button that has this label, or one that goes on after it."""
    named = {
        control["label"]: control.get("custom_id")
        for control in controls(message)
        if "label" in control
    }
    longer = (key for name, key in named.items() if re.match(rf"{re.escape(label)}(:| to )", name))
    return named.get(label) or next(longer, None)


def entries(message):
    return [entry["label"] for menu in controls(message) for entry in menu.get("options", ())]


def past_its_panel(result):
    """If a tap was answered with its own panel and then a message, a result with that message."""
    panel = result.response
    is_redrawn = panel and panel.ephemeral and panel.embeds and panel.message.edited_at
    if is_redrawn and result.followups:
        return SimpleNamespace(response=result.followups[0], followups=[], modal=None)
    return result


class PostedApart:
    """A command that was answered privately. Its public part stands in as the response."""

    def __init__(self, result, public):
        self.response, self.followups, self.modal = public, result.followups, None


class Table:
    def __init__(self, env, settings):
        self.env, self.settings = env, settings
        self.guild = env.create_guild()
        self.channel = self.guild.create_text_channel("table")
        self.gm = self.join("Gil")
        self.players = [self.join(name) for name in ("Ann", "Ben", "Cat", "Dev", "Eve")]
        self.ann, self.ben, self.cat = self.players[:3]
        self.interactions = 0

    def join(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def slash(self, user, command, /, channel=None, **options):
        """Run a command, whatever comes of it."""
        result = self._counted(await user.slash(channel or self.channel, command, **options))
        if result.response and result.response.content == OPTIONS_ARE_SECRET:
            later = (m for m in self.public(channel) if m.id > result.response.id)
            return PostedApart(result, next(later))
        return result

    async def do(self, user, command, /, **options):
        """Run a command that must not be refused, and return its reply."""
        result = await self.slash(user, command, **options)
        assert not self.is_refusal(result), text(result)
        return result.response

    async def tap(self, user, message, label):
        """Tap the button whose label starts so: on the message, or else on its panel."""
        message = getattr(message, "response", message)
        if not button(message, label) and label not in ("More", "GM"):
            message = await self.panel(user, message, "More" if label in ON_MORE else "GM")
        assert button(message, label), f"no {label} among {labels(message)}: {text(message)}"
        return self._counted(await user.click(message, custom_id=button(message, label)))

    async def tap_if_offered(self, user, channel, label):
        """Tap it on the latest message that has it, or else on a panel opened from there."""
        holder = "More" if label in ON_MORE else "GM"
        messages = [m for m in self.public(channel) if button(m, label) or button(m, holder)]
        if messages and not button(message := messages[-1], label):
            messages = [await self.panel(user, message, holder)]
        return (
            await self.tap(user, messages[-1], label)
            if messages and button(messages[-1], label)
            else None
        )

    async def panel(self, user, message, name):
        return (await self.tap(user, message, name)).response

    async def pick(self, user, message, label):
        """Choose the menu entry whose label has these words."""
        message = getattr(message, "response", message)
        menus = ((menu, entry) for menu in controls(message) for entry in menu.get("options", ()))
        menu, entry = min(
            ((m, e) for m, e in menus if label in e["label"]),
            key=lambda pair: len(pair[1]["label"]),
        )
        return self._counted(
            await user.select(message, [entry["value"]], custom_id=menu["custom_id"])
        )

    async def refused(self, action):
        """Await a command or tap that must be refused privately and change nothing."""
        before = await self.campaign()
        result = past_its_panel(await action)
        assert self.is_refusal(result), text(result)
        assert "went wrong" not in text(result)
        assert await self.campaign() == before
        return text(result)

    @staticmethod
    def is_refusal(result):
        reply = result.response
        return (
            not isinstance(result, PostedApart)
            and reply.ephemeral
            and not reply.embeds
            and not reply.attachments
        )

    async def start(self, ruleset="dark-heresy", characters=None, **options):
        """Create a campaign. `characters` maps names to stats; players own them in turn."""
        await self.do(self.gm, "campaign create", name="Vigil", ruleset=ruleset, **options)
        for index, (name, stats) in enumerate((characters or {}).items()):
            owner = self.players[index % len(self.players)]
            await self.do(owner, "character add", name=name, stats=stats)
        self.interactions = 0

    async def advance(self, time, **options):
        return await self.do(self.gm, "advance", time=time, **options)

    async def restart(self):
        """Stop the bot without warning, and start another on the same database."""
        old = self.env.bot
        await self.env.restart_bot(create_bot(self.settings))
        await old.database.close()

    async def wait(self, seconds):
        await self.env.advance_time(seconds)

    async def campaign(self, channel=None):
        """The campaign as stored."""
        caller = Caller(None, 0, self.guild.id, (channel or self.channel).id)
        return await self.env.bot.campaigns.find(caller)

    async def game(self):
        return (await self.campaign()).game

    async def character(self, name):
        return next(c for c in (await self.game()).world.characters if c.name == name)

    async def export(self):
        reply = (await self.gm.slash(self.channel, "export")).response
        return await reply.attachments[0].read()

    async def summary(self):
        return json.loads(await self.export())["summary"]

    async def rows(self, table):
        await self.env.bot.database.flush()
        return await self.env.bot.database.read(select(getattr(tables, table)))

    def public(self, channel=None):
        """The messages that everyone in the channel can see, oldest first."""
        return [m for m in (channel or self.channel).history() if not m.flags.ephemeral]

    def pings(self):
        """The ids of those whom each new message was allowed to notify, in order."""
        pings = []
        for request in self.env.http_requests:
            body = request.json if isinstance(request.json, dict) else {}
            allowed = body.get("data", body).get("allowed_mentions") or {}
            assert not allowed.get("parse"), "a message may ping whomever its text names"
            is_edit = request.method != "POST" or body.get("type") == UPDATE_MESSAGE
            if allowed.get("users") and not is_edit:
                pings.append([int(user) for user in allowed["users"]])
        return pings

    def _counted(self, result):
        assert result.acknowledged
        self.interactions += 1
        return result

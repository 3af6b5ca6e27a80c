"""The messages of one game, as their readers see them."""

import re
from typing import NamedTuple

from simcord import ResponseMessage

from bot.views import custom_ids

USER_MENU = 5
SLASH_COMMAND = 2


class Control(NamedTuple):
    # The name of its class in `bot.views.buttons`.
    kind: str
    label: str
    custom_id: str
    # A menu's values, by label. None for a button.
    entries: dict | None = None
    most_picks: int = 1
    picks_a_user: bool = False


class Shown(NamedTuple):
    id: int
    channel_id: int
    # The line of the move that caused it.
    line: int
    # The one user who can see it, if it is private or a direct message.
    reader: str | None
    content: str
    embed: str
    controls: tuple[Control, ...]
    files: tuple[str, ...]
    pings: tuple[str, ...]
    # It stands under "used /command", where anyone can read the options.
    shows_options: bool

    @property
    def text(self):
        return "\n".join(filter(None, [self.content, self.embed]))

    @property
    def kinds(self):
        return {control.kind for control in self.controls}

    def is_visible_to(self, user):
        return self.reader in (None, user)

    def __str__(self):
        labels = [f"[{one.label}{list(one.entries or ()) or ''}]" for one in self.controls]
        heading = f"(to {self.reader or 'all'}{''.join(f', pings {n}' for n in self.pings)})"
        return "\n".join(filter(None, [heading, self.text, " ".join(labels), *self.files]))


class Screen:
    """Reads SimCord's own records, since `history()` would take most of a game's time."""

    def __init__(self, env, channels, users):
        self.messages = {}
        self._env, self._backend = env, env.backend
        self._started = int(env.now().timestamp())
        self._channel_ids = [channel.id for channel in channels]
        self._names = {user.id: name for name, user in users.items()}
        self._as_last_read, self._requests_read = {}, len(env.backend.http_requests)

    def refresh(self, line):
        """Gives the messages that are new or edited."""
        changed, present = [], set()
        for message, reader in self._stored():
            present.add(message.id)
            parts = (message.content, message.embeds, message.components, message.attachments)
            if self._as_last_read.get(message.id) != parts:
                self._as_last_read[message.id] = parts
                changed.append(self._read(message, reader, line))
        self.messages = {key: one for key, one in self.messages.items() if key in present}
        self.messages |= {one.id: one for one in changed}
        return changed

    @property
    def seconds_played(self):
        return int(self._env.now().timestamp()) - self._started

    def edits(self):
        """How many edits and deletions the channels have had since this was last asked."""
        requests, since = self._backend.http_requests, self._requests_read
        routes = tuple(f"/channels/{key}/" for key in self._channel_ids)
        self._requests_read = len(requests)
        return sum(r.method != "POST" and r.path.startswith(routes) for r in requests[since:])

    def visible_to(self, user):
        """Oldest first."""
        return [one for _, one in sorted(self.messages.items()) if one.is_visible_to(user)]

    def to_tap(self, shown):
        """The message, in the form that SimCord's users take."""
        return ResponseMessage(self._env, self._backend.get_message(shown.channel_id, shown.id))

    def neutral(self, text):
        """Without markdown, and without the ids and real times that differ from game to game."""
        text = re.sub(r"\\(.)|\*\*|\u200b", lambda match: match[1] or "", text)
        text = re.sub(r"\d{15,}", lambda match: self._names.get(int(match[0]), "id"), text)
        text = re.sub(r"<t:(\d+)", lambda match: f"<t:{int(match[1]) - self._started}", text)
        return text.replace("\N{NO-BREAK SPACE}", " ")

    def _stored(self):
        direct = {self._backend.dm_channels.get(key): name for key, name in self._names.items()}
        for channel_id in (*self._channel_ids, *direct):
            for message in self._backend.messages.get(channel_id, {}).values():
                user = message.interaction_metadata["user"] if message.is_ephemeral else None
                yield message, self._names[int(user["id"])] if user else direct.get(channel_id)

    def _read(self, message, reader, line):
        earlier = self.messages.get(message.id)
        controls = (control for row in message.components for control in row["components"])
        pings = tuple(self._names[user_id] for user_id in message.ping_user_ids)
        return Shown(
            message.id,
            message.channel_id,
            earlier.line if earlier else line,
            reader,
            self.neutral(message.content),
            self.neutral("\n".join(map(_embed_text, message.embeds))),
            tuple(_control(control) for control in controls if "custom_id" in control),
            tuple(f"{file['filename']} {file['description']}" for file in message.attachments),
            earlier.pings if earlier else pings,
            (message.interaction_metadata or {}).get("type") == SLASH_COMMAND,
        )


def kind_of(custom_id):
    return type(custom_ids.read_button(custom_id)).__name__


def _embed_text(embed):
    fields = (f"{field['name']}\n{field['value']}" for field in embed.get("fields", ()))
    footer = embed.get("footer", {}).get("text")
    return "\n".join(filter(None, [embed.get("title"), embed.get("description"), *fields, footer]))


def _control(data):
    kind, custom_id = kind_of(data["custom_id"]), data["custom_id"]
    if "label" in data:
        return Control(kind, data["label"], custom_id)
    entries = {
        " · ".join(filter(None, [entry["label"], entry.get("description")])): entry["value"]
        for entry in data.get("options", ())
    }
    label, most = data.get("placeholder", ""), data.get("max_values", 1)
    return Control(kind, label, custom_id, entries, most, data["type"] == USER_MENU)

"""The record of one interaction, and Discord's rules for answering it."""

import asyncio
import json
from contextlib import suppress
from time import monotonic

from discord import InteractionResponseType as Response
from discord import InteractionType

from .application import GUILD_INSTALL
from .basics import Json, snowflake
from .content import Attachment
from .errors import ApiError, Code
from .limits import UPLOAD_BYTES, check_choices, check_modal
from .model import BOT, EPHEMERAL, Channel, Message, User

ACK_SECONDS = 3.0
TOKEN_SECONDS = 15 * 60

_NEW_MESSAGE = {Response.channel_message, Response.deferred_channel_message}
_UPDATE = {Response.message_update, Response.deferred_message_update}


class Interaction:
    """One thing that a user did, and all that the bot has answered.

    ack_latency   seconds from the user's act to the bot's first callback, accepted or not
    response      the accepted callback's type, or None
    late          a callback came after the three seconds and got 10062
    original      the message that "@original" means
    first_reply   the first message that was shown or updated in answer
    reply_text    that message's text when it arrived, whatever edits came later
    followups     the messages sent after the original
    modal         the modal's JSON, once acknowledged with one
    choices       the autocomplete choices, once acknowledged with them
    """

    def __init__(
        self,
        kind: InteractionType,
        user: User,
        channel: Channel,
        data: Json,
        source: Message | None = None,
    ) -> None:
        self.id = snowflake()
        self.kind, self.user, self.channel, self.source = kind, user, channel, source
        self.ack_seconds = ACK_SECONDS
        self.delivered_at: float | None = None
        self.ack_latency: float | None = None
        self.response: Response | None = None
        self.late = False
        self.original: Message | None = None
        self.reply_text: str | None = None
        self.followups: list[Message] = []
        self.modal: Json | None = None
        self.choices: list[Json] | None = None
        self.event = json.dumps(self._payload(data))
        self._expired = False
        self.first_reply: Message | None = None
        self._acknowledged = asyncio.Event()
        self._replied = asyncio.Event()

    async def acknowledged(self) -> bool:
        """Wait for the acknowledgement; False once its three seconds have passed without one."""
        if self.response is None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._acknowledged.wait(), self.ack_seconds - self._age)
        return self.response is not None

    async def reply(self, within: float = 10) -> Message:
        """Wait for the first message shown or updated in answer, past any defer.

        Raises TimeoutError if the acknowledgement is missed, or no message follows in time.
        """
        if not await self.acknowledged():
            raise TimeoutError("The interaction was not acknowledged")
        if self.first_reply is None:
            await asyncio.wait_for(self._replied.wait(), within)
        return self.first_reply

    @property
    def private(self) -> bool:
        """Whether only the user can see the reply, or the defer that stands for it."""
        shown = self.first_reply or self.original
        return shown is not None and shown.private

    def renew_id(self, seconds_ahead: float) -> None:
        """Give a prepared interaction a new id on delivery, since an id says when it was made."""
        draft, self.id = self.id, snowflake(seconds_ahead - self._age)
        self.event = self.event.replace(f'"{draft}"', f'"{self.id}"')

    def expire(self) -> None:
        """Refuse the callback (10062) and the token (50027) from now on, even before delivery."""
        self._expired = True

    def on_callback(self, body: Json, files: list[Attachment]) -> Json:
        """Take the bot's first answer, and give what Discord says back."""
        if self.response is not None:
            raise ApiError(Code.ALREADY_ACKNOWLEDGED)
        age = self._age
        if self.ack_latency is None:
            self.ack_latency = age
        self.late = age > self.ack_seconds
        if self.late or self._expired:
            raise ApiError(Code.UNKNOWN_INTERACTION)
        response = Response(body["type"])
        if response not in self._allowed_responses():
            raise ApiError(Code.INVALID_FORM_BODY, f"{response.name} can't answer this")
        self._respond(response, body.get("data") or {}, files)
        self.response = response
        self._acknowledged.set()

        summary: Json = {"id": str(self.id), "type": self.kind.value}
        resource: Json = {"type": response.value}
        if self.original and response is not Response.deferred_message_update:
            summary["response_message_id"] = str(self.original.id)
            summary["response_message_loading"] = self.original.loading
            summary["response_message_ephemeral"] = self.original.private
            resource["message"] = self.original.payload()
        return {"interaction": summary, "resource": resource}

    def on_followup(self, body: Json, files: list[Attachment]) -> Message:
        self._require_token()
        # The first follow-up fills a "thinking…" message, and so keeps the defer's privacy.
        if self.original and self.original.loading and not self.original.deleted:
            return self.on_edit(self.original, body, files)
        message = self._post(body, files)
        self.followups.append(message)
        return message

    def on_edit(self, message: Message, body: Json, files: list[Attachment]) -> Message:
        message.edit(body, files)
        self._note_reply(message)
        return message

    def find_message(self, name: str) -> Message:
        """The message that a webhook route names, by id or as "@original"."""
        self._require_token()
        for message in filter(None, [self.original, *self.followups]):
            if name == str(message.id) or (name == "@original" and message is self.original):
                message.require_existing()
                return message
        raise ApiError(Code.UNKNOWN_MESSAGE)

    @property
    def _age(self) -> float:
        if self.delivered_at is None:
            raise RuntimeError("Deliver the interaction first")
        return monotonic() - self.delivered_at

    def _allowed_responses(self) -> set[Response]:
        if self.kind is InteractionType.autocomplete:
            return {Response.autocomplete_result}
        allowed = _NEW_MESSAGE | _UPDATE if self.source else _NEW_MESSAGE
        return allowed if self.kind is InteractionType.modal_submit else allowed | {Response.modal}

    def _respond(self, response: Response, data: Json, files: list[Attachment]) -> None:
        match response:
            case Response.channel_message:
                self.original = self._post(data, files)
            case Response.deferred_channel_message:
                self.original = self._blank_message(data)
                self.original.loading = True
                self.channel.history.append(self.original)
            case Response.message_update:
                self.original = self.on_edit(self.source, data, files)
            case Response.deferred_message_update:
                self.original = self.source
            case Response.modal:
                check_modal(data)
                self.modal = data
            case Response.autocomplete_result:
                check_choices(data["choices"])
                self.choices = data["choices"]

    def _blank_message(self, body: Json) -> Message:
        if self.channel.deleted:
            raise ApiError(Code.UNKNOWN_CHANNEL)
        return Message(self.channel, self.user if body.get("flags", 0) & EPHEMERAL else None)

    def _post(self, body: Json, files: list[Attachment]) -> Message:
        message = self._blank_message(body)
        # Unlike a channel message, a reply pings only users unless it says otherwise.
        message.post({"allowed_mentions": {"parse": ["users"]}} | body, files)
        self._note_reply(message)
        return message

    def _note_reply(self, message: Message) -> None:
        if self.first_reply is None:
            self.first_reply, self.reply_text = message, message.text
            self._replied.set()

    def _require_token(self) -> None:
        if self._expired or self._age > TOKEN_SECONDS:
            raise ApiError(Code.INVALID_WEBHOOK_TOKEN)
        if self.response is None:
            raise ApiError(Code.UNKNOWN_WEBHOOK)

    def _payload(self, data: Json) -> Json:
        payload = {
            "id": str(self.id),
            "token": str(self.id),
            "application_id": str(BOT.id),
            "version": 1,
            "type": self.kind.value,
            "data": data,
            "channel_id": str(self.channel.id),
            "channel": self.channel.payload(),
            # Neither a missing bot user nor a private thread shows here.
            "app_permissions": str(self.channel.bot_permissions.value),
            "attachment_size_limit": UPLOAD_BYTES,
        }
        if self.source:
            payload["message"] = self.source.payload()
        if guild := self.channel.guild:
            return payload | {
                "context": 0,
                "guild_id": str(guild.id),
                "guild": {"id": str(guild.id), "locale": "en-US", "features": []},
                "member": guild.member_payload(self.user),
                "authorizing_integration_owners": {GUILD_INSTALL: str(guild.id)},
            }
        return payload | {
            "context": 1,
            "user": self.user.payload(),
            "authorizing_integration_owners": {GUILD_INSTALL: "0"},
        }

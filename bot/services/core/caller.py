"""Who is asking, from where and when."""

from collections.abc import Mapping

from msgspec import Struct

from bot.services.core.stored.game import People


class Caller(Struct, frozen=True):
    # None is the bot itself, acting on a timer.
    user_id: int | None
    now: float
    guild_id: int = 0
    channel_id: int = 0
    # In a thread, the channel that the thread belongs to.
    parent_id: int | None = None
    role_ids: frozenset[int] = frozenset()
    manages_server: bool = False
    interaction_id: int | None = None
    # The characters chosen in a picker, which stand in for a missing `who`.
    picked: tuple[int, ...] = ()
    in_private_thread: bool = False
    # A slash command's options, as text.
    options: Mapping[str, str] = {}
    # For a button: the short id of the campaign that it was made for. See `Campaign.stamp`.
    stamp: str = ""
    # The `about` of the `AreYouSure` question to which the caller has just said yes, if any.
    sure_about: str | None = None

    @property
    def is_sure(self) -> bool:
        """Whether the caller has been asked "are you sure?", and has said yes."""
        return self.sure_about is not None

    def is_gm_of(self, people: People) -> bool:
        if people.importer is not None:
            return self.user_id == people.importer
        return self.user_id in people.gms or not self.role_ids.isdisjoint(people.gm_roles)

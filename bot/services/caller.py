"""Who is asking, from where and when."""

from dataclasses import dataclass

from bot.services.model import Game


@dataclass(frozen=True, slots=True)
class Caller:
    # None is the bot itself, acting on a timer.
    user_id: int | None
    now: float
    guild_id: int = 0
    channel_id: int = 0
    # The channel that a thread hangs from.
    parent_id: int | None = None
    role_ids: frozenset[int] = frozenset()
    manages_server: bool = False
    interaction_id: int | None = None
    # The characters chosen in a picker, which stand in for a missing `who`.
    picked: tuple[int, ...] = ()

    def is_gm_of(self, game: Game) -> bool:
        if game.importer is not None:
            return self.user_id == game.importer
        return self.user_id in game.gms or not self.role_ids.isdisjoint(game.gm_roles)

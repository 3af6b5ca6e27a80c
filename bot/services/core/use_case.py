"""Declares use cases. Calling one with its options gives a `Request`, for a cog to answer."""

from collections.abc import Awaitable, Callable
from typing import Concatenate, Generic, Literal, ParamSpec, TypeVar

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.unit_of_work import UnitOfWork

P = ParamSpec("P")
T = TypeVar("T")

Request = Callable[[Campaigns, Caller], Awaitable[T]]
# The changed unit of work, and what to tell the caller.
WorkAnd = tuple[UnitOfWork, T]


class UseCase(Generic[P, T]):
    """A pure function of the channel's campaign, once a running clock has caught up."""

    def __init__(
        self,
        act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]],
        kind: Literal["change", "slow change", "query"] = "change",
    ) -> None:
        self.act, self._kind = act, kind

    def __call__(self, *args: P.args, **options: P.kwargs) -> Request[Done[T]]:
        def act(work: UnitOfWork) -> WorkAnd[T]:
            return self.act(work, *args, **options)

        if self._kind == "query":
            return lambda campaigns, caller: campaigns.look(caller, act)
        return lambda campaigns, caller: campaigns.run(caller, act, slow=self._kind != "change")


def use_case(act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]]) -> UseCase[P, T]:
    return UseCase(act)


def slow_use_case(act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]]) -> UseCase[P, T]:
    """For work that `Effort` doesn't count, such as reading a file."""
    return UseCase(act, "slow change")


def query(look: Callable[Concatenate[UnitOfWork, P], T]) -> UseCase[P, T]:
    """A use case that changes nothing."""

    def act(work: UnitOfWork, /, *args: P.args, **options: P.kwargs) -> WorkAnd[T]:
        return work, look(work, *args, **options)

    return UseCase(act, "query")


def service(
    serve: Callable[Concatenate[Campaigns, Caller, P], Awaitable[T]],
) -> Callable[P, Request[T]]:
    """A use case with reading of its own to do, or with no campaign."""

    def request(*args: P.args, **options: P.kwargs) -> Request[T]:
        return lambda campaigns, caller: serve(campaigns, caller, *args, **options)

    return request

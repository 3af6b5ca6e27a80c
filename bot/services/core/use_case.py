"""Declares use cases. Calling one with its options gives a `Request`, for a cog to answer."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Concatenate, Generic, ParamSpec, TypeVar

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Act, Campaigns, Done
from bot.services.core.unit_of_work import UnitOfWork

P = ParamSpec("P")
T = TypeVar("T")

Request = Callable[[Campaigns, Caller], Awaitable[T]]
# The changed unit of work, and what to tell the caller.
Change = tuple[UnitOfWork, T]


Runner = Callable[[Campaigns, Caller, Act[T]], Awaitable[Done[T]]]


class UseCase(Generic[P, T]):
    """A pure function of the channel's campaign, once a running clock has caught up."""

    def __init__(self, act: Callable[Concatenate[UnitOfWork, P], Change[T]], run: Runner[T]):
        self.act, self._run = act, run

    def __call__(self, *args: P.args, **options: P.kwargs) -> Request[Done[T]]:
        def act(work: UnitOfWork) -> Change[T]:
            return self.act(work, *args, **options)

        return lambda campaigns, caller: self._run(campaigns, caller, act)


def use_case(act: Callable[Concatenate[UnitOfWork, P], Change[T]]) -> UseCase[P, T]:
    return UseCase(act, Campaigns.run)


def slow_use_case(act: Callable[Concatenate[UnitOfWork, P], Change[T]]) -> UseCase[P, T]:
    """For work that `Effort` doesn't count, such as reading a file."""
    return UseCase(act, partial(Campaigns.run, slow=True))


def query(look: Callable[Concatenate[UnitOfWork, P], T]) -> UseCase[P, T]:
    """A use case that changes nothing."""

    def act(work: UnitOfWork, /, *args: P.args, **options: P.kwargs) -> Change[T]:
        return work, look(work, *args, **options)

    return UseCase(act, Campaigns.look)


def service(
    serve: Callable[Concatenate[Campaigns, Caller, P], Awaitable[T]],
) -> Callable[P, Request[T]]:
    """A use case with reading of its own to do, or with no campaign."""

    def request(*args: P.args, **options: P.kwargs) -> Request[T]:
        return lambda campaigns, caller: serve(campaigns, caller, *args, **options)

    return request

"""Decorators that turn a function into a use case: one thing that a user can ask the bot to do.

Calling a use case with its options does nothing yet. It gives a `Request`, which the responder
carries out for whoever sent the command.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, Literal, ParamSpec, TypeVar

from bot.services.core.caller import Caller
from bot.services.core.campaigns import Campaigns, Done
from bot.services.core.unit_of_work import UnitOfWork

P = ParamSpec("P")
T = TypeVar("T")

Kind = Literal["change", "slow change", "query"]
Request = Callable[[Campaigns, Caller], Awaitable[T]]
# What a function that changes a campaign returns: the changed unit of work, and its result.
WorkAnd = tuple[UnitOfWork, T]


@dataclass
class UseCase(Generic[P, T]):
    """A function that takes a campaign and options, and returns the changed campaign and a result.

    It stores nothing and sends nothing, so it can safely be run again.
    """

    act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]]
    kind: Kind = "change"

    def __call__(self, *args: P.args, **options: P.kwargs) -> Request[Done[T]]:
        return _Call(self, args, options)


@dataclass(frozen=True)
class _Call(Generic[T]):
    """A `Request` that is a use case together with the options that the user gave."""

    use_case: UseCase[..., T]
    args: tuple[Any, ...]
    options: dict[str, Any]

    def __call__(self, campaigns: Campaigns, caller: Caller) -> Awaitable[Done[T]]:
        if self.use_case.kind == "query":
            return campaigns.look(caller, self.act)
        return campaigns.run(caller, self.act, slow=self.use_case.kind == "slow change")

    def act(self, work: UnitOfWork) -> WorkAnd[T]:
        return self.use_case.act(work, *self.args, **self.options)


def use_case(act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]]) -> UseCase[P, T]:
    """The usual kind, which may change the channel's campaign."""
    return UseCase(act)


def slow_use_case(act: Callable[Concatenate[UnitOfWork, P], WorkAnd[T]]) -> UseCase[P, T]:
    """A use case that always runs in a thread, for slow work such as reading a file."""
    return UseCase(act, "slow change")


def query(look: Callable[Concatenate[UnitOfWork, P], T]) -> UseCase[P, T]:
    """A use case that changes nothing."""

    def act(work: UnitOfWork, /, *args: P.args, **options: P.kwargs) -> WorkAnd[T]:
        return work, look(work, *args, **options)

    return UseCase(act, "query")


def service(
    serve: Callable[Concatenate[Campaigns, Caller, P], Awaitable[T]],
) -> Callable[P, Request[T]]:
    """An async use case, for one that must query the database itself or needs no campaign."""

    def request(*args: P.args, **options: P.kwargs) -> Request[T]:
        return lambda campaigns, caller: serve(campaigns, caller, *args, **options)

    return request

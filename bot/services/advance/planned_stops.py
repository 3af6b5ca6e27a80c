"""Reminders with `stop`, at which any advance or running clock comes to a halt."""

from typing import NamedTuple

from bot.services.core.unit_of_work import UnitOfWork


class PlannedStop(NamedTuple):
    minute: int
    secret: bool


def next_stop(work: UnitOfWork) -> PlannedStop | None:
    """The first that time has yet to reach. Of two in one minute, the open one counts."""
    after = work.world.reminded_until
    dues = ((one.next_due(after), one.secret) for one in work.table.reminders if one.stop)
    return min((PlannedStop(due, secret) for due, secret in dues if due is not None), default=None)

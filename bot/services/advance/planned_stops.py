"""Reminders with `stop`, at which any advance or running clock comes to a halt."""

from typing import NamedTuple

from bot.services.core.unit_of_work import UnitOfWork


class PlannedStop(NamedTuple):
    minute: int
    secret: bool


def next_stop(work: UnitOfWork) -> PlannedStop | None:
    """The next reminder that stops time. If two share a minute, the public one is returned."""
    after = work.world.reminded_until
    dues = ((one.next_due(after), one.secret) for one in work.table.reminders if one.stop)
    return min((PlannedStop(due, secret) for due, secret in dues if due is not None), default=None)

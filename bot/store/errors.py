"""What can go wrong with storage, in words that a user or an operator can act on."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import exc

_SQLITE_CAUSES = {
    "SQLITE_FULL": "the disk is full",
    "SQLITE_IOERR": "the disk is full or failing",
    "SQLITE_BUSY": "another program has locked the database",
    "SQLITE_LOCKED": "another program has locked the database",
    "SQLITE_CORRUPT": "the database file is corrupt",
    "SQLITE_NOTADB": "the database file is corrupt, or is not a database",
    "SQLITE_READONLY": "the database file is read-only",
    "SQLITE_CANTOPEN": "the database file can't be opened",
}
# The keys are PostgreSQL's SQLSTATE codes.
_POSTGRES_CAUSES = {
    "53100": "the disk is full",
    "55P03": "another program has locked the database",
    "XX001": "the database is corrupt",
    "XX002": "the database is corrupt",
    "25006": "the database is read-only",
    "28000": "PostgreSQL refused the user or password",
    "28P01": "PostgreSQL refused the user or password",
    "3D000": "PostgreSQL has no database of that name",
    "42501": "the PostgreSQL user lacks rights in the database",
    "53300": "PostgreSQL has too many connections",
}
_DEADLOCK = "40P01"
# These broken constraints mean that someone else wrote first: they stored the same revision or
# interaction, started a campaign in the same channel, or deleted the campaign. The first three are
# in SQLite's words, and the rest in PostgreSQL's.
_RACES = (
    "UNIQUE constraint failed: receipts.",
    "UNIQUE constraint failed: campaigns.channel_id",
    "FOREIGN KEY constraint failed",
    '"pk_receipts"',
    '"uq_receipts_interaction_id"',
    '"uq_campaigns_channel_id"',
)
_MISSING_PARENT = "23503"
# How sqlite3 refuses a value of a type that it can't store.
_UNSUPPORTED_VALUE = (sqlite3.ProgrammingError, sqlite3.InterfaceError)


class StorageError(Exception):
    """The database can't be used. The text is the cause, and is fit to show to any user."""

    def __init__(self, cause: str, driver_message: str = "") -> None:
        super().__init__(cause)
        # Only the person who runs the bot may see this, because it can name a machine or account.
        self.driver_message = driver_message


class AnswerLost(StorageError):
    """The connection broke during a commit, which may have been stored all the same."""


class Conflict(Exception):
    """Another command changed the campaign first, so these writes were not stored."""


class BrokenConstraint(Exception):
    """A bug: the writes break the schema, and would do so again. Nothing was stored."""


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn the database's errors into `Conflict`, `BrokenConstraint` or `StorageError`."""
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError, OSError) as error:
        cause = getattr(error, "orig", error)
        # A bad value is a bug in one caller's writes. It must not look like an outage to the rest.
        if isinstance(error, exc.DataError) or isinstance(cause, _UNSUPPORTED_VALUE):
            raise
        # Two processes can deadlock when each has a batch with the same two campaigns in it.
        if getattr(cause, "sqlstate", "") in (_DEADLOCK, _MISSING_PARENT):
            raise Conflict from error
        if isinstance(error, exc.IntegrityError):
            summary = str(cause).partition("\n")[0]
            if any(race in summary for race in _RACES):
                raise Conflict from error
            raise BrokenConstraint(summary) from error
        raise StorageError(cause_of(error)) from error


def cause_of(error: BaseException) -> str:
    """What went wrong, in words that are safe to show to any user."""
    error = getattr(error, "orig", error)
    # An extended name such as SQLITE_IOERR_WRITE is cut down to its first two words.
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    known = _SQLITE_CAUSES.get(code) or _POSTGRES_CAUSES.get(getattr(error, "sqlstate", ""))
    return known or f"the database can't be reached ({type(error).__name__})"

"""What can go wrong with storage, in words that a user or an operator can act on."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import IntegrityError, SQLAlchemyError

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
# By SQLSTATE.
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


class StorageError(Exception):
    """The database can't be used. The text is the cause, and holds no secret."""


class Conflict(Exception):
    """Someone else wrote first, and nothing was stored."""


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except IntegrityError as error:
        raise Conflict from error
    except (SQLAlchemyError, OSError) as error:
        cause = getattr(error, "orig", error)
        # Two processes' shared commits can each hold a key that the other wants.
        if getattr(cause, "sqlstate", "") == _DEADLOCK:
            raise Conflict from error
        raise StorageError(cause_of(cause)) from error


def cause_of(error: BaseException) -> str:
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    known = _SQLITE_CAUSES.get(code) or _POSTGRES_CAUSES.get(getattr(error, "sqlstate", ""))
    return known or f"the database can't be reached ({type(error).__name__})"

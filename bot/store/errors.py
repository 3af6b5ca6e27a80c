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
        raise StorageError(cause_of(getattr(error, "orig", error))) from error


def cause_of(error: BaseException) -> str:
    code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
    return _SQLITE_CAUSES.get(code, f"the database can't be reached ({type(error).__name__})")

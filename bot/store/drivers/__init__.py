"""How reads and transactions reach each kind of database."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from sqlalchemy import CompoundSelect, Row, Select, UpdateBase

AnyRow = Row[*tuple[Any, ...]]
Query = Select[*tuple[Any, ...]] | CompoundSelect[*tuple[Any, ...]]
Parameters = Mapping[str, Any]


class Batch(NamedTuple):
    """A statement, to be run for each of a few rows that have the same keys."""

    statement: UpdateBase
    rows: Sequence[Parameters]


class Driver(Protocol):
    async def read(self, query: Query, parameters: Parameters) -> Sequence[AnyRow]: ...

    async def write(self, batches: Iterable[Batch]) -> None:
        """Run these in one durable transaction."""

    async def close(self) -> None: ...

"""SQLAlchemy's statements as SQLite's text and values, and SQLite's tuples as SQLAlchemy's rows."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import Dialect, UpdateBase, result_tuple

from bot.store.drivers import AnyRow, Parameters, Query

# A statement, and the values for each time that it runs.
Sql = tuple[str, list[list[Any]]]

MOST_VALUES = 32_766 if sqlite3.sqlite_version_info >= (3, 32) else 999

_PLAIN_INSERT = re.compile(r"INSERT [^?]+ VALUES (\([?, ]+\))")


class Compiled:
    def __init__(self, statement: Query | UpdateBase, dialect: Dialect, *keys: str) -> None:
        self._compiled = compiled = statement.compile(dialect=dialect, column_keys=keys)
        self._encoders = {
            name: encode
            for bind, name in compiled.bind_names.items()
            if (encode := bind.type.dialect_impl(dialect).bind_processor(dialect))
        }

    def bind(self, parameters: Parameters) -> tuple[str, list[Any]]:
        """The text depends on the parameters, since `IN` takes a placeholder for each value."""
        state = self._compiled.construct_expanded_state(dict(parameters), escape_names=False)
        encoders = {**self._encoders, **state.processors}
        return state.statement, _values(state.parameters, state.positiontup or (), encoders)


class CompiledQuery(Compiled):
    def __init__(self, query: Query, dialect: Dialect) -> None:
        super().__init__(query, dialect)
        columns = query.selected_columns
        self._row = result_tuple(columns.keys())
        self._decoders = [
            column.type.dialect_impl(dialect).result_processor(dialect, None) for column in columns
        ]

    def rows(self, found: Sequence[Sequence[Any]]) -> list[AnyRow]:
        if any(self._decoders):
            found = [
                [decode(v) if decode else v for v, decode in zip(row, self._decoders, strict=True)]
                for row in found
            ]
        return list(map(self._row, found))


class CompiledWrite(Compiled):
    def for_rows(self, rows: Sequence[Parameters]) -> Iterator[Sql]:
        compiled = self._compiled
        if constants := self._constants:
            rows = [{**constants, **row} for row in rows]
        if compiled.post_compile_params or compiled.literal_execute_params:
            yield from ((text, [values]) for text, values in map(self.bind, rows))
            return
        values = [_values(row, compiled.positiontup or (), self._encoders) for row in rows]
        if insert := _PLAIN_INSERT.fullmatch(compiled.string):
            yield from _many_to_an_insert(insert, values)
        else:
            yield compiled.string, values

    @cached_property
    def _constants(self) -> Parameters:
        """The values that the statement itself holds, and the defaults of columns left out."""
        compiled: Any = self._compiled
        return (
            {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
            | {column.key: column.default.arg for column in compiled.insert_prefetch}
            | {column.key: column.onupdate.arg for column in compiled.update_prefetch}
        )


def _values(
    parameters: Parameters, names: Sequence[str], encoders: Mapping[str, Callable[[Any], Any]]
) -> list[Any]:
    return [encoders[n](parameters[n]) if n in encoders else parameters[n] for n in names]


def _many_to_an_insert(insert: re.Match[str], values: list[list[Any]]) -> Iterator[Sql]:
    """After each statement, sqlite3 queues for the GIL behind any thread that is computing."""
    while values:
        # Powers of two keep the texts few enough for sqlite3's cache of prepared statements.
        count = 1 << (min(len(values), MOST_VALUES // len(values[0])).bit_length() - 1)
        text = ", ".join([insert[0], *[insert[1]] * (count - 1)])
        yield text, [[value for row in values[:count] for value in row]]
        values = values[count:]

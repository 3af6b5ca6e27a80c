"""Lets a row of the log hold several compressed entries, in place of one entry as text.

It also renames the log's column `book` to `epoch`.
"""

import zlib

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ROWS_AT_ONCE = 200


def upgrade() -> None:
    # The new table's constraints have the same names as the old table's, so the two tables can't
    # exist together. The rows are kept in a temporary table meanwhile.
    waiting = op.create_table("packed_log", *_columns())
    _pack_into(waiting)
    op.drop_table("log")
    log = op.create_table(
        "log",
        *_columns(),
        sa.PrimaryKeyConstraint("campaign_id", "epoch", "position", name="pk_log"),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_log_campaign_id", ondelete="CASCADE"
        ),
    )
    op.execute(log.insert().from_select(waiting.c.keys(), waiting.select()))
    op.drop_table("packed_log")
    op.create_index("ix_log_character", "log", ["campaign_id", "epoch", "character_id", "position"])


def _columns() -> list[sa.Column[int] | sa.Column[bytes]]:
    return [
        sa.Column("campaign_id", sa.BigInteger, nullable=False),
        sa.Column("epoch", sa.BigInteger, nullable=False),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.Column("actor_id", sa.BigInteger),
        sa.Column("character_id", sa.Integer),
        sa.Column("audience", sa.SmallInteger, nullable=False),
        sa.Column("entries", sa.LargeBinary, nullable=False),
    ]


def _pack_into(target: sa.Table) -> None:
    """Copy each row of the old log into `target`, with its one entry compressed.

    The entry is not parsed, so a damaged entry does not stop the migration.
    """
    connection = op.get_bind()
    old = sa.Table("log", sa.MetaData(), autoload_with=connection, resolve_fks=False).c
    key = (old.campaign_id, old.book, old.position)
    first_page = sa.select(*key, old.actor_id, old.character_id, old.audience, old.entry)
    page = first_page = first_page.order_by(*key).limit(ROWS_AT_ONCE)
    while rows := connection.execute(page).all():
        packed = ((*row[:-1], zlib.compress(row.entry.encode())) for row in rows)
        values = [dict(zip(target.c.keys(), row, strict=True)) for row in packed]
        connection.execute(target.insert(), values)
        page = first_page.where(sa.tuple_(*key) > rows[-1][: len(key)])

"""Adds the table of posted nudges, and records whose words each notice quotes.

It also deletes the undo steps of commands that can no longer be undone.
"""

import json
import zlib
from contextlib import suppress
from itertools import chain
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

UNDELIVERED = "Undelivered note: "


def upgrade() -> None:
    op.add_column("notices", sa.Column("author_id", sa.BigInteger))
    op.create_table(
        "nudges",
        sa.Column("campaign_id", sa.BigInteger, nullable=False),
        sa.Column("message_id", sa.BigInteger, nullable=False),
        sa.Column("user_id", sa.BigInteger, nullable=False),
        sa.Column("channel_id", sa.BigInteger, nullable=False),
        sa.Column("direct", sa.Boolean, nullable=False),
        sa.Column("timer", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("campaign_id", "message_id", "user_id", name="pk_nudges"),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_nudges_campaign_id", ondelete="CASCADE"
        ),
    )
    connection = op.get_bind()
    _name_the_authors(connection)
    _drop_personal_steps(connection)


def _name_the_authors(connection: sa.Connection) -> None:
    """Fill in `author_id` for each notice that quotes a reminder that could not be delivered.

    The reminder, then called a note, is looked for in the game and in the game's undo snapshots.
    """
    for campaign, text in connection.execute(
        sa.text("SELECT campaign_id, text FROM notices")
    ).all():
        if not text.startswith(UNDELIVERED):
            continue
        snapshots = connection.scalars(
            sa.text("SELECT snapshot FROM steps WHERE campaign_id = :id ORDER BY depth DESC"),
            {"id": campaign},
        )
        games = chain([_game(connection, campaign)], map(_snapshot, snapshots))
        notes = (note for game in games for note in game.get("notes", ()))
        author = next((n["author"] for n in notes if UNDELIVERED + n["text"] == text), None)
        snapshots.close()
        connection.execute(
            sa.text(
                "UPDATE notices SET author_id = :author WHERE campaign_id = :id AND text = :text"
            ),
            {"author": author, "id": campaign, "text": text},
        )


def _drop_personal_steps(connection: sa.Connection) -> None:
    """Delete the undo steps of `/campaign gm`, `/me` and a player's `/remind`."""
    for action in ("/campaign gm", "/me"):
        pattern = f'%"action":"{action}",%'
        connection.execute(sa.text("DELETE FROM steps WHERE step LIKE :p"), {"p": pattern})
    query = sa.text("SELECT campaign_id, depth, step FROM steps WHERE step LIKE :p")
    for campaign, depth, step in connection.execute(query, {"p": '%"action":"/remind %'}).all():
        if json.loads(step)["actor"] not in _game(connection, campaign).get("gms", ()):
            connection.execute(
                sa.text("DELETE FROM steps WHERE campaign_id = :id AND depth = :depth"),
                {"id": campaign, "depth": depth},
            )


def _game(connection: sa.Connection, campaign: int) -> dict[str, Any]:
    """Read a campaign's game as plain JSON.

    A damaged game is returned as empty, so that it doesn't stop the migration of the others.
    """
    query = sa.text("SELECT document FROM campaigns WHERE id = :id")
    with suppress(ValueError, LookupError, TypeError):
        return dict(json.loads(connection.scalar(query, {"id": campaign}))["game"])
    return {}


def _snapshot(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, TypeError, zlib.error):
        return dict(json.loads(zlib.decompress(data)))
    return {}

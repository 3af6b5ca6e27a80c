"""In the bot's process: a later migration, and a SIGKILL after a chosen statement of one."""

import os
import shutil
import signal
from itertools import count
from pathlib import Path

from sqlalchemy import Engine, event

import migrations

KILL_AFTER = "FAULTS_KILL_AFTER"
LATER_RELEASE = "FAULTS_LATER_RELEASE"

# Rebuilding the table that every other one refers to is the riskiest thing a migration does.
_LATER = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", {latest!r}


def upgrade():
    with op.batch_alter_table("campaigns", recreate="always") as campaigns:
        campaigns.add_column(sa.Column("migrated", sa.Integer, server_default="0"))
    op.execute("UPDATE campaigns SET migrated = migrated + 1")
"""


def prepare() -> None:
    if os.environ.get(LATER_RELEASE):
        _add_revision()
    if statements := os.environ.get(KILL_AFTER):
        _die_after(int(statements))


def changes_schema(statement: str) -> bool:
    return statement.split()[0] in ("CREATE", "ALTER", "DROP", "INSERT", "UPDATE")


def _add_revision() -> None:
    folder = Path("later-migrations").resolve()
    shutil.copytree(Path(migrations.__file__).parent, folder, dirs_exist_ok=True)
    (folder / "versions" / "later.py").write_text(_LATER.format(latest=migrations.REVISIONS[-1]))
    migrations.__file__ = str(folder / "__init__.py")
    migrations.REVISIONS = (*migrations.REVISIONS, "later")


def _die_after(statements: int) -> None:
    done = count(1)

    @event.listens_for(Engine, "after_cursor_execute")
    def die(_connection, _cursor, statement, *_):
        if changes_schema(statement) and next(done) == statements:
            os.kill(os.getpid(), signal.SIGKILL)

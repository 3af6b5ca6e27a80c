import asyncio
import shutil
from pathlib import Path

import pytest

import migrations
from bot.cli import main
from bot.store.database import Database

LATER = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "later", "{latest}"


def upgrade():
    # On SQLite this drops and rebuilds the table that all the others hang from.
    with op.batch_alter_table("campaigns") as batch:
        batch.add_column(sa.Column("motto", sa.Text))
        batch.alter_column("ruleset", type_=sa.String(40))
    op.execute("{then}")
"""


@pytest.fixture
async def connect(database_url):
    """Opens the test's database, as often as asked, and closes each at the end."""
    databases = []

    async def opened(url=database_url):
        databases.append(database := Database(url))
        await database.open()
        return database

    yield opened
    for database in databases:
        await database.close()


@pytest.fixture
async def database(connect):
    return await connect()


@pytest.fixture
def longwatch(tmp_path, monkeypatch, capsys):
    """Runs a command on a database, and gives its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)

    async def run(url, *arguments):
        monkeypatch.setenv("DATABASE_URL", url)
        status = await asyncio.to_thread(main, arguments)
        return status, "".join(capsys.readouterr()).strip()

    return run


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Installs a later release, with one more migration."""

    def install(then="SELECT 1"):
        copy = shutil.copytree(Path(migrations.__file__).parent, tmp_path / "100% migrations")
        script = LATER.format(latest=migrations.REVISIONS[-1], then=then)
        (copy / "versions" / "later.py").write_text(script)
        monkeypatch.setattr(migrations, "__file__", str(copy / "__init__.py"))
        monkeypatch.setattr(migrations, "REVISIONS", (*migrations.REVISIONS, "later"))

    return install

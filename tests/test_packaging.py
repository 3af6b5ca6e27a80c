"""What ships works away from the checkout."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import migrations

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
START = """
import asyncio, sqlite3
from importlib.metadata import distribution

import migrations
from bot.store.database import Database

async def start():
    database = Database("sqlite:///longwatch.db")
    await database.open()
    await database.close()

asyncio.run(start())
print(migrations.__file__)
print(*sqlite3.connect("longwatch.db").execute("SELECT * FROM alembic_version").fetchone())
(command,) = distribution("longwatch").entry_points
raise SystemExit(command.load()(["backup", "copy.db"]))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, built from only what `.dockerignore` lets into an image, and unpacked."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for line in (ROOT / ".dockerignore").read_text().splitlines():
        if line.startswith("!"):
            copy = shutil.copytree if (ROOT / line[1:]).is_dir() else shutil.copy
            copy(ROOT / line[1:], source / line[1:])
    (wheel,) = WheelBuilder(str(source)).build(versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site)
    return site


def files(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("*"))
    return {p.relative_to(root) for p in paths if p.is_file() and "__pycache__" not in p.parts}


def test_the_wheel_has_every_file_of_the_packages_and_no_other(site):
    assert files(site) == files(ROOT)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == set(PACKAGES)


def test_the_wheel_migrates_a_database_and_runs_its_command(site, tmp_path):
    environment = os.environ | {"PYTHONPATH": str(site), "DATABASE_URL": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", START], cwd=tmp_path, env=environment, text=True
    )
    origin = str(site / "migrations" / "__init__.py")
    assert printed.splitlines() == [origin, migrations.REVISIONS[-1], "copy.db"]

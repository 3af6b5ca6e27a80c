import pytest

from bot.store.database import Database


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

import pytest

PAIR = {"Mira": "T32 WP35 Int30", "John": "T50 WP22 Int30"}


@pytest.fixture
async def pair(table):
    """Ann plays Mira and Ben plays John. An advance of 24 hours waits for both."""
    await table.start(characters=PAIR)
    return table

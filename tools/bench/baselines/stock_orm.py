"""The baseline for rolls: the same tables, documents and rules, in one ORM session a command."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Engine, event, select
from sqlalchemy.ext.asyncio import async_sessionmaker, create_async_engine
from sqlalchemy.orm import DeclarativeBase

from bot.services.core.caller import Caller
from bot.services.core.commit.transaction import prepare
from bot.services.core.stored.codec import read_campaign
from bot.services.core.unit_of_work import UnitOfWork
from bot.store import tables
from bot.store.writes import Op

# Long enough that no command fails while it queues for SQLite's one write lock.
BUSY_SECONDS = 60


class Base(DeclarativeBase):
    pass


class CampaignRow(Base):
    __table__ = tables.campaigns


class ReceiptRow(Base):
    __table__ = tables.receipts


class LogRow(Base):
    __table__ = tables.log


class OutboxRow(Base):
    __table__ = tables.outbox


_ADDED = {Op.ADD_RECEIPT: ReceiptRow, Op.ADD_LOG: LogRow, Op.ADD_OUTBOX_ITEM: OutboxRow}


class StockOrm:
    def __init__(self, file: Path) -> None:
        self.engine = create_async_engine(
            f"sqlite+aiosqlite:///{file}", connect_args={"timeout": BUSY_SECONDS}
        )
        make_durable(self.engine.sync_engine)
        self._sessions = async_sessionmaker(self.engine, expire_on_commit=False)

    async def play(
        self, caller: Caller, act: Callable[[UnitOfWork], tuple[UnitOfWork, object]]
    ) -> None:
        async with self._sessions.begin() as session:
            query = select(CampaignRow).where(CampaignRow.channel_id == caller.channel_id)
            stored = await session.scalar(query)
            work, _ = act(UnitOfWork.on(read_campaign(stored.ruleset, stored.document), caller))
            with session.no_autoflush:
                for op, row in prepare(work).writes:
                    if op is Op.SAVE_CAMPAIGN:
                        stored.document = row["document"]
                    elif op is Op.DROP_OUTBOX_ITEM:
                        await session.execute(op.value, row)
                    else:
                        session.add(_ADDED[op](**row))


def make_durable(engine: Engine) -> None:
    """SQLAlchemy's own recipe for SQLite transactions, with the bot's durability."""

    @event.listens_for(engine, "connect")
    def configure(connection, _record):
        connection.isolation_level = None
        cursor = connection.cursor()
        for setting in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            cursor.execute(f"PRAGMA {setting}")
        cursor.close()

    @event.listens_for(engine, "begin")
    def begin_immediately(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE")

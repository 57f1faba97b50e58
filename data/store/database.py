"""Opening the database and bringing it up to date."""

import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zlib import crc32

from filelock import FileLock
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    func,
    inspect,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DatabaseError

from data.errors import UnavailableError
from data.settings import Settings

Store = Engine | Connection

REVISION = "0002"
_WAIT_FOR_WRITER_SECONDS = 120
_ROWS_A_STATEMENT = 10_000


def open_database(settings: Settings) -> Engine:
    try:
        settings.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        engine = _engine(settings)
        with FileLock(settings.home / "migrations.lock"):
            migrate(engine)
    except (ArgumentError, DatabaseError, ImportError, OSError) as error:
        raise UnavailableError(
            "cannot open the database; check COPYLIFT_HOME, or COPYLIFT_DATABASE_URL and its driver"
        ) from error
    return engine


def migrate(engine: Engine, revision: str = REVISION) -> None:
    with engine.begin() as connection:
        if inspect(connection).has_table("alembic_version") and revision == connection.scalar(
            text("SELECT version_num FROM alembic_version")
        ):
            return  # Importing Alembic would slow every command.
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        if engine.dialect.name == "sqlite":
            # Readers keep answering during a long import.
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            # The driver opens no transaction for DDL, and half a migration would be fatal.
            connection.exec_driver_sql("BEGIN")
        take_turns(connection, "migrations")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")))
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise UnavailableError(
                "the database is from a newer copylift; upgrade this one"
            ) from error


def transaction(store: Store) -> AbstractContextManager[Connection]:
    """A new one, or the caller's own."""
    return store.begin() if isinstance(store, Engine) else nullcontext(store)


def take_turns(connection: Connection, name: str, idle_seconds: int = 30) -> None:
    """Wait for other transactions that took this name. Call it before reading anything."""
    if connection.dialect.name != "sqlite":
        # Or a machine that vanished would keep its turn until TCP gave up on it, hours later.
        limit = func.set_config("idle_in_transaction_session_timeout", f"{idle_seconds}s", True)
        connection.execute(select(limit, func.pg_advisory_xact_lock(crc32(name.encode()))))
    elif not connection.connection.driver_connection.in_transaction:  # type: ignore[union-attr]
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def _engine(settings: Settings) -> Engine:
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
        if url.drivername in {"postgres", "postgresql"}:
            url = url.set(drivername="postgresql+psycopg")
        patience = {"connect_timeout": 5} if url.get_backend_name() == "postgresql" else {}
        return create_engine(url, pool_pre_ping=True, hide_parameters=True, connect_args=patience)
    return create_engine(
        URL.create("sqlite", database=str(settings.home / "copylift.db")),
        connect_args={"timeout": _WAIT_FOR_WRITER_SECONDS},
        hide_parameters=True,
    )


def upsert(connection: Connection, table: Table, rows: Iterable[dict[str, Any]]) -> None:
    insert = (sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert)(table)
    statement = insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={
            column.name: insert.excluded[column.name]
            for column in table.c
            if not column.primary_key
        },
    )
    pending = iter(rows)
    while batch := list(islice(pending, _ROWS_A_STATEMENT)):
        connection.execute(statement, batch)


def new_id(kind: str) -> str:
    return f"{kind}_{secrets.token_hex(12)}"


def now() -> datetime:
    """UTC without a zone, as every time in the store is."""
    return datetime.now(UTC).replace(tzinfo=None)

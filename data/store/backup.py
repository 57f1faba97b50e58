"""The whole store, models included, as one SQLite file that restores into either database."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Engine, NullPool, Table, create_engine, func, insert, inspect, select
from sqlalchemy.exc import DatabaseError

from data.errors import ConflictError, InputError
from data.store import schema
from data.store.database import migrate


def back_up(engine: Engine, path: Path) -> None:
    if path.exists():
        raise ConflictError(f"{path} already exists")
    with _scratch(path.parent) as (file, copy):
        migrate(copy)
        _copy(engine, copy)
        file.chmod(0o600)  # It holds webhook secrets.
        file.rename(path)


def restore(engine: Engine, path: Path) -> None:
    with engine.connect() as connection:
        if any(connection.execute(select(1).select_from(t).limit(1)).first() for t in _tables()):
            raise ConflictError("restore needs an empty database; this one holds data")
    # A backup from an older release is migrated, on a copy.
    with _scratch(None) as (file, copy):
        shutil.copyfile(path, file)
        try:
            is_backup = inspect(copy).has_table("alembic_version")
        except DatabaseError:
            is_backup = False
        if not is_backup:
            raise InputError(f"{path} is not a copylift backup")
        migrate(copy)
        _copy(copy, engine)


def _tables() -> list[Table]:
    return schema.metadata.sorted_tables


@contextmanager
def _scratch(parent: Path | None) -> Iterator[tuple[Path, Engine]]:
    try:
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            file = Path(folder, "copy.db")
            yield file, create_engine(URL.create("sqlite", database=str(file)), poolclass=NullPool)
    except OSError as error:
        raise InputError(f"cannot use {error.filename}: {error.strerror}") from None


def _copy(source: Engine, target: Engine) -> None:
    with source.connect() as reading, target.begin() as writing:
        # One snapshot, so that the service may keep running.
        if source.dialect.name == "sqlite":
            reading.exec_driver_sql("BEGIN")
        else:
            reading.execution_options(isolation_level="REPEATABLE READ")
        for table in _tables():
            query = select(table).execution_options(
                yield_per=1 if table is schema.model_files else 5000
            )
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
            serial = table.autoincrement_column
            if serial is not None and target.dialect.name == "postgresql":
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(select(func.setval(sequence, func.max(serial))))

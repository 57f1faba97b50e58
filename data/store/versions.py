"""Which model versions a brand has, their files, and which one it serves."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import Connection, Engine, Select, delete, insert, select, update

from data.errors import ConflictError, NotFoundError
from data.store.database import Store, now, take_turns, transaction, upsert
from data.store.endpoints import Event
from data.store.outbox import announce
from data.store.schema import model_files, model_versions, promotions

STARTER = "starter"
KEPT_NEWEST, KEPT_SERVED = 5, 4


def record_version(store: Store, brand: str, version: str, manifest: dict[str, Any]) -> None:
    row = {"id": version, "brand": brand, "manifest": manifest, "created_at": now()}
    with transaction(store) as connection:
        connection.execute(insert(model_versions), row)


def save_files(store: Store, version: str, files: Iterable[tuple[str, bytes]]) -> None:
    with transaction(store) as connection:
        for path, content in files:
            upsert(
                connection, model_files, [{"version": version, "path": path, "content": content}]
            )


def load_files(
    engine: Engine, version: str, path: str | None = None
) -> Iterator[tuple[str, bytes]]:
    query = select(model_files.c.path, model_files.c.content).filter_by(version=version)
    with engine.connect() as connection:
        yield from connection.execute(query.filter_by(path=path) if path else query)


def all_versions(engine: Engine) -> dict[str, Literal["listed", "stored", "pruned"]]:
    """Of every brand. A listed one's files are only on the disk that it was trained on."""
    stored = model_versions.c.id.in_(select(model_files.c.version))
    with engine.connect() as connection:
        rows = connection.execute(select(model_versions.c.id, model_versions.c.pruned_at, stored))
        return {
            version: "pruned" if pruned else "stored" if has_files else "listed"
            for version, pruned, has_files in rows
        }


def list_versions(engine: Engine, brand: str) -> list[dict[str, Any]]:
    """Manifests, oldest first."""
    query = select(model_versions.c.manifest).filter_by(brand=brand, pruned_at=None)
    with engine.connect() as connection:
        return list(connection.scalars(query.order_by(model_versions.c.created_at)))


def owned(store: Store, brand: str, name: str) -> str | None:
    """The version that a user named; None is the starter."""
    if name == STARTER or name.startswith(f"{STARTER}-"):
        return None
    with transaction(store) as connection:
        if connection.scalar(_kept(brand).filter_by(id=name)) is None:
            raise NotFoundError(f"{brand} has no model {name!r}; see `copylift models list`")
    return name


def promote(store: Store, brand: str, name: str) -> None:
    """Serve this version from the next request on."""
    with transaction(store) as connection:
        take_turns(connection, f"models of {brand}")
        version, before = owned(connection, brand, name), served_version(connection, brand)
        if version != before:
            row = {"brand": brand, "version": version, "created_at": now()}
            connection.execute(insert(promotions), row)
            _announce(connection, brand, before)


def roll_back(engine: Engine, brand: str) -> str | None:
    """Undo the last promotion. Done again, it goes further back."""
    with engine.begin() as connection:
        take_turns(connection, f"models of {brand}")
        last = connection.execute(_standing(brand).limit(1)).first()
        if last is None:
            raise ConflictError(f"{brand} has no promotion to undo")
        connection.execute(update(promotions).filter_by(id=last.id).values(undone_at=now()))
        _announce(connection, brand, last.version)
        return served_version(connection, brand)


def served_version(store: Store, brand: str) -> str | None:
    with transaction(store) as connection:
        last = connection.execute(_standing(brand).limit(1)).first()
    return last.version if last else None


def served_since(engine: Engine) -> dict[str, datetime]:
    """When the model that each brand serves was trained, for those not on the starter."""
    with engine.connect() as connection:
        rows = connection.execute(select(*model_versions.c["id", "brand", "created_at"])).all()
        served = {row.brand: served_version(connection, row.brand) for row in rows}
    return {row.brand: row.created_at for row in rows if served[row.brand] == row.id}


def prune(engine: Engine, brand: str) -> None:
    """Keep the newest, the served one, and those that three rollbacks would reach."""
    with engine.begin() as connection:
        take_turns(connection, f"models of {brand}")
        newest = connection.scalars(_kept(brand).order_by(model_versions.c.created_at.desc())).all()
        served = {row.version for row in connection.execute(_standing(brand).limit(KEPT_SERVED))}
        old = [version for version in newest[KEPT_NEWEST:] if version not in served]
        for column in (promotions.c.version, model_files.c.version):
            connection.execute(delete(column.table).where(column.in_(old)))
        pruned = update(model_versions).where(model_versions.c.id.in_(old))
        connection.execute(pruned.values(pruned_at=now()))


def _kept(brand: str) -> Select[Any]:
    return select(model_versions.c.id).filter_by(brand=brand, pruned_at=None)


def _standing(brand: str) -> Select[Any, Any]:
    query = select(promotions.c.id, promotions.c.version).filter_by(brand=brand, undone_at=None)
    return query.order_by(promotions.c.id.desc())


def _announce(connection: Connection, brand: str, before: str | None) -> None:
    data = {"model": served_version(connection, brand) or STARTER, "previous": before or STARTER}
    announce(connection, brand, Event.MODEL_PROMOTED, data)

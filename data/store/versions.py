"""Which model versions a brand has, and which one it serves."""

from typing import Any

from sqlalchemy import Engine, insert, select

from data.errors import NotFoundError
from data.store.database import now
from data.store.schema import model_versions, promotions


def record_version(engine: Engine, brand: str, version: str, manifest: dict[str, Any]) -> None:
    row = {"id": version, "brand": brand, "manifest": manifest, "created_at": now()}
    with engine.begin() as connection:
        connection.execute(insert(model_versions), row)


def list_versions(engine: Engine, brand: str) -> list[dict[str, Any]]:
    """Manifests, oldest first."""
    query = select(model_versions.c.manifest).where(model_versions.c.brand == brand)
    with engine.connect() as connection:
        return list(connection.scalars(query.order_by(model_versions.c.created_at)))


def promote(engine: Engine, brand: str, version: str | None) -> None:
    """Serve this version from the next request on; None is the starter."""
    owned = select(model_versions.c.id).filter_by(brand=brand, id=version)
    with engine.begin() as connection:
        if version is not None and connection.scalar(owned) is None:
            raise NotFoundError(f"{brand} has no model {version!r}; see `copylift models list`")
        connection.execute(
            insert(promotions).values(brand=brand, version=version, created_at=now())
        )


def served_version(engine: Engine, brand: str) -> str | None:
    query = select(promotions.c.version).where(promotions.c.brand == brand)
    with engine.connect() as connection:
        version: str | None = connection.scalar(query.order_by(promotions.c.id.desc()).limit(1))
    return version

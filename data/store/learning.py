"""A brand's goal and schedule, and its Mailchimp connection."""

from datetime import datetime

from sqlalchemy import Engine, delete, select, update

from data.learning import Learning
from data.store.database import upsert
from data.store.schema import brand_learning, connectors


def save_learning(engine: Engine, brand: str, learning: Learning) -> None:
    row = {"brand": brand, "learning": learning.model_dump(mode="json")}
    with engine.begin() as connection:
        upsert(connection, brand_learning, [row])


def load_learning(engine: Engine, brand: str) -> Learning:
    with engine.connect() as connection:
        saved = connection.scalar(select(brand_learning.c.learning).filter_by(brand=brand))
    return Learning.model_validate(saved or {})


def save_connector(engine: Engine, brand: str, key: str | None) -> None:
    with engine.begin() as connection:
        if key is None:
            connection.execute(delete(connectors).filter_by(brand=brand))
        else:
            upsert(
                connection, connectors, [{"brand": brand, "mailchimp_key": key, "synced_at": None}]
            )


def load_connector(engine: Engine, brand: str) -> tuple[str, datetime | None] | None:
    """The API key, and when the last whole sync began."""
    with engine.connect() as connection:
        row = connection.execute(select(connectors).filter_by(brand=brand)).first()
    return (row.mailchimp_key, row.synced_at) if row else None


def mark_synced(engine: Engine, brand: str, began: datetime) -> None:
    with engine.begin() as connection:
        connection.execute(update(connectors).filter_by(brand=brand).values(synced_at=began))

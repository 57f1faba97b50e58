"""Where a brand's events are sent, and the secrets that sign them."""

import secrets
from base64 import b64encode
from datetime import datetime, timedelta
from enum import StrEnum
from hashlib import sha256

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Engine, delete, insert, select, update

from data.errors import ConflictError, NotFoundError
from data.store.database import Store, new_id, now, take_turns, transaction
from data.store.schema import deliveries, endpoints

OLD_SECRET_LASTS = timedelta(hours=24)
_MOST_ENDPOINTS = 20


class Event(StrEnum):
    JOB_FINISHED = "job.finished"
    MODEL_PROMOTED = "model.promoted"
    TRAINING_FAILED = "training.failed"


class Endpoint(BaseModel):
    id: str
    url: str | None = Field(description="Null for the one whose secret signs callbacks.")
    events: list[Event]
    secret: str
    disabled_at: datetime | None = Field(default=None, description="When it answered 410.")


def new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


def add_endpoint(engine: Engine, brand: str, url: str, events: list[Event]) -> Endpoint:
    if len(list_endpoints(engine, brand)) > _MOST_ENDPOINTS:
        raise ConflictError(f"a brand may have {_MOST_ENDPOINTS} endpoints; remove one")
    endpoint = Endpoint(id=new_id("ep"), url=url, events=events, secret=new_secret())
    with engine.begin() as connection:
        _insert(connection, brand, endpoint)
    return endpoint


def callback_endpoint(store: Store, brand: str) -> Endpoint:
    name = f"ep_{sha256(brand.encode()).hexdigest()[:24]}"
    with transaction(store) as connection:
        take_turns(connection, name)
        if row := connection.execute(select(endpoints).filter_by(id=name)).mappings().first():
            return Endpoint(**row)
        endpoint = Endpoint(id=name, url=None, events=[], secret=new_secret())
        _insert(connection, brand, endpoint)
    return endpoint


def list_endpoints(store: Store, brand: str) -> list[Endpoint]:
    query = select(endpoints).filter_by(brand=brand).order_by(endpoints.c.created_at)
    with transaction(store) as connection:
        return [Endpoint(**row) for row in connection.execute(query).mappings()]


def rotate_secret(engine: Engine, brand: str, endpoint_id: str) -> Endpoint:
    change = {"secret": new_secret(), "old_secret": endpoints.c.secret, "rotated_at": now()}
    statement = update(endpoints).filter_by(brand=brand, id=endpoint_id).values(change)
    with engine.begin() as connection:
        if row := connection.execute(statement.returning(endpoints)).mappings().first():
            return Endpoint(**row)
    raise NotFoundError(f"{brand} has no such endpoint")


def remove_endpoint(engine: Engine, brand: str, endpoint_id: str) -> None:
    statement = delete(endpoints).filter_by(brand=brand, id=endpoint_id)
    with engine.begin() as connection:
        connection.execute(delete(deliveries).filter_by(brand=brand, endpoint=endpoint_id))
        if not connection.execute(statement.where(endpoints.c.url.is_not(None))).rowcount:
            raise NotFoundError(f"{brand} has no such endpoint that can be removed")


def _insert(connection: Connection, brand: str, endpoint: Endpoint) -> None:
    connection.execute(insert(endpoints).values(brand=brand, created_at=now(), **dict(endpoint)))

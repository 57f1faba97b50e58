"""Events waiting to be delivered. Each is written in the transaction that caused it."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel
from pydantic_core import to_json
from sqlalchemy import Connection, Engine, func, insert, select, update

from data.errors import NotFoundError
from data.store.database import new_id, now
from data.store.endpoints import OLD_SECRET_LASTS, Event, callback_endpoint, list_endpoints
from data.store.schema import deliveries, endpoints

# The Standard Webhooks schedule, in seconds after each failure.
RETRIES = (5, 300, 1800, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600, 20 * 3600, 24 * 3600)
AT_ONCE_A_RECEIVER = 4
_LEASE = timedelta(seconds=45)
_LOG_LENGTH = 50


class Try(BaseModel):
    at: datetime
    status: int | None = None
    error: str | None = None


class Delivery(BaseModel):
    id: str
    url: str
    event: Event
    status: Literal["pending", "delivered", "failed"]
    next_at: datetime | None
    log: list[Try]
    created_at: datetime


@dataclass(frozen=True)
class Parcel:
    id: str
    url: str
    receiver: str
    payload: str
    secrets: list[str]


def announce(
    connection: Connection,
    brand: str,
    event: Event,
    data: dict[str, Any],
    callback_url: str | None = None,
) -> None:
    targets = [
        (each.id, each.url)
        for each in list_endpoints(connection, brand)
        if each.url and event in each.events and not each.disabled_at
    ]
    if callback_url:
        targets.append((callback_endpoint(connection, brand).id, callback_url))
    moment = now()
    payload = {
        "type": event,
        "timestamp": f"{moment.isoformat()}Z",
        "data": {"brand": brand} | data,
    }
    for endpoint, url in targets:
        connection.execute(
            insert(deliveries).values(
                id=new_id("msg"),
                brand=brand,
                endpoint=endpoint,
                url=url,
                receiver=f"{endpoint} {urlsplit(url).netloc.rpartition('@')[2]}"[:300],
                event=event,
                payload=to_json(payload).decode(),
                status="pending",
                failures=0,
                next_at=moment,
                log=[],
                created_at=moment,
            )
        )


def claim_due(engine: Engine, busy: Counter[str], most: int) -> list[Parcel]:
    """A few for each receiver, so that a slow one's backlog holds up no other."""
    place = func.row_number().over(
        partition_by=deliveries.c.receiver, order_by=deliveries.c.next_at
    )
    due = select(*deliveries.c["id", "receiver", "next_at"], place.label("place"))
    queue = due.where(deliveries.c.next_at <= now()).subquery()
    query = select(queue).where(queue.c.place <= AT_ONCE_A_RECEIVER).order_by(queue.c.place)
    with engine.connect() as connection:
        rows = connection.execute(query).all()
    parcels = []
    for row in [row for row in rows if row.place + busy[row.receiver] <= AT_ONCE_A_RECEIVER][:most]:
        lease = update(deliveries).filter_by(id=row.id, next_at=row.next_at)
        with engine.begin() as connection:
            lease = lease.values(next_at=now() + _LEASE)
            if won := connection.execute(lease.returning(deliveries)).first():
                keys = connection.execute(select(endpoints).filter_by(id=won.endpoint)).one()
                rotating = keys.rotated_at and now() - keys.rotated_at < OLD_SECRET_LASTS
                secrets = [keys.secret, keys.old_secret] if rotating else [keys.secret]
                parcels.append(Parcel(won.id, won.url, won.receiver, won.payload, secrets))
    return parcels


def record_try(engine: Engine, delivery_id: str, outcome: Try, retry_after: float = 0) -> None:
    with engine.begin() as connection:
        row = connection.execute(select(deliveries).filter_by(id=delivery_id)).first()
        if row is None:
            return  # Its endpoint was removed meanwhile.
        log = [*row.log, outcome.model_dump(mode="json")][-_LOG_LENGTH:]
        change = {"log": log, "next_at": None, "status": "failed", "failures": row.failures + 1}
        if outcome.status and 200 <= outcome.status < 300:
            change["status"] = "delivered"
        elif outcome.status == 410:
            gone = update(endpoints).filter_by(id=row.endpoint, url=row.url)
            connection.execute(gone.values(disabled_at=now()))
            waiting = update(deliveries).filter_by(endpoint=row.endpoint, url=row.url)
            connection.execute(
                waiting.filter_by(status="pending").values(status="failed", next_at=None)
            )
        elif row.failures < len(RETRIES):
            wait = max(
                RETRIES[row.failures] * random.uniform(1, 1.2), min(retry_after, RETRIES[-1])
            )
            change |= {"status": "pending", "next_at": now() + timedelta(seconds=wait)}
        connection.execute(update(deliveries).filter_by(id=delivery_id).values(change))


def list_deliveries(engine: Engine, brand: str, limit: int, offset: int = 0) -> list[Delivery]:
    query = select(deliveries).filter_by(brand=brand).order_by(deliveries.c.created_at.desc())
    with engine.connect() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).mappings()
        return [Delivery(**row) for row in rows]


def replay(engine: Engine, brand: str, delivery_id: str) -> Delivery:
    """Send it again now, under the same id, and switch its endpoint back on."""
    statement = update(deliveries).filter_by(brand=brand, id=delivery_id)
    statement = statement.values(status="pending", failures=0, next_at=now())
    with engine.begin() as connection:
        row = connection.execute(statement.returning(deliveries)).mappings().first()
        if row is None:
            raise NotFoundError(f"{brand} has no such delivery")
        connection.execute(update(endpoints).filter_by(id=row.endpoint).values(disabled_at=None))
    return Delivery(**row)


def pending_deliveries(engine: Engine) -> int:
    with engine.connect() as connection:
        return connection.scalar(select(func.count(deliveries.c.next_at))) or 0

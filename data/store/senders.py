"""Campaign tools that may call in, and the messages that they have already delivered."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Engine, delete, insert, select

from data.errors import NotFoundError
from data.store.database import new_id, now, take_turns
from data.store.endpoints import new_secret
from data.store.keys import token_digest
from data.store.schema import receipts, senders


class Sender(BaseModel):
    id: str
    name: str
    created_at: datetime


class NewSender(Sender):
    secret: str = Field(description="For Standard Webhooks signatures.")
    token: str = Field(description="For tools that cannot sign. Both are shown this once.")


@dataclass(frozen=True)
class Credentials:
    brand: str
    secret: str
    token_digest: str


def add_sender(engine: Engine, brand: str, name: str) -> NewSender:
    token = f"clh_{secrets.token_urlsafe(32)}"
    sender = NewSender(
        id=new_id("in"), name=name, created_at=now(), secret=new_secret(), token=token
    )
    row = sender.model_dump(exclude={"token"}) | {"token_digest": token_digest(token)}
    with engine.begin() as connection:
        connection.execute(insert(senders).values(brand=brand, **row))
    return sender


def list_senders(engine: Engine, brand: str) -> list[Sender]:
    query = select(senders).filter_by(brand=brand).order_by(senders.c.created_at)
    with engine.connect() as connection:
        return [Sender(**row) for row in connection.execute(query).mappings()]


def remove_sender(engine: Engine, brand: str, sender_id: str) -> None:
    with engine.begin() as connection:
        if not connection.execute(delete(senders).filter_by(brand=brand, id=sender_id)).rowcount:
            raise NotFoundError(f"{brand} has no such sender")


def credentials(engine: Engine, sender_id: str) -> Credentials | None:
    with engine.connect() as connection:
        row = connection.execute(select(senders).filter_by(id=sender_id)).first()
    return Credentials(row.brand, row.secret, row.token_digest) if row else None


def earlier_answer(connection: Connection, digest: str) -> Any:
    """Holds back a twin of this message until the transaction ends."""
    take_turns(connection, digest)
    return connection.scalar(select(receipts.c.answer).filter_by(digest=digest))


def save_receipt(connection: Connection, digest: str, answer: Any) -> None:
    connection.execute(insert(receipts).values(digest=digest, answer=answer, created_at=now()))

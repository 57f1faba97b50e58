"""API keys. Only a digest is stored, so a key is shown once."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum, auto
from hashlib import sha256

from sqlalchemy import ColumnElement, Engine, func, insert, select, update

from data.errors import NotFoundError
from data.store.database import now
from data.store.schema import api_keys


class Role(StrEnum):
    MARKETER = auto()
    DATA = auto()
    ADMIN = auto()

    def includes(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    role: Role
    brands: list[str]
    """Empty for every brand."""
    created_at: datetime
    revoked_at: datetime | None = None

    def reaches(self, brand: str) -> bool:
        return not self.brands or brand in self.brands

    def covers(self, brands: Sequence[str]) -> bool:
        """Whether it reaches all that a key for these brands would."""
        return not self.brands or (bool(brands) and all(map(self.reaches, brands)))


def create_key(
    engine: Engine, role: Role, brands: Sequence[str] = (), name: str = ""
) -> tuple[Key, str]:
    secret = f"cl_{secrets.token_urlsafe(32)}"
    key = Key(secrets.token_hex(4), name, role, sorted(set(brands)), now())
    with engine.begin() as connection:
        connection.execute(insert(api_keys).values(digest=token_digest(secret), **vars(key)))
    return key, secret


def find_key(engine: Engine, secret: str) -> Key | None:
    live = api_keys.c.revoked_at.is_(None)
    return next(iter(_keys(engine, api_keys.c.digest == token_digest(secret), live)), None)


def list_keys(engine: Engine) -> list[Key]:
    return _keys(engine)


def revoke_key(engine: Engine, key_id: str) -> None:
    revoked_at = func.coalesce(api_keys.c.revoked_at, now())
    with engine.begin() as connection:
        statement = update(api_keys).where(api_keys.c.id == key_id).values(revoked_at=revoked_at)
        if not connection.execute(statement).rowcount:
            raise NotFoundError(f"no key has the id {key_id!r}; see `copylift keys list`")


def _keys(engine: Engine, *conditions: ColumnElement[bool]) -> list[Key]:
    query = select(*(api_keys.c[field.name] for field in fields(Key))).where(*conditions)
    with engine.connect() as connection:
        rows = connection.execute(query.order_by(api_keys.c.created_at)).mappings()
        return [Key(**{**row, "role": Role(row["role"])}) for row in rows]


def token_digest(secret: str) -> str:
    # A key holds 256 random bits, so a slow hash would add nothing.
    return sha256(secret.encode()).hexdigest()

"""Storing and loading a brand's tests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, Table, select

from data.emotions import Emotion, parse_emotions
from data.records import PEOPLE_COUNTS, History, Outcome, Variant
from data.store import schema
from data.store.database import upsert

Record = TypeVar("Record", Variant, Outcome)

_IDS_A_QUERY = 500


@dataclass
class Saved:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


def save_history(engine: Engine, brand: str, histories: Sequence[History]) -> Saved:
    """Store all or nothing. Later counts replace earlier ones; unknown ones replace nothing."""
    saved = Saved()
    with engine.begin() as connection:
        variants = [variant for history in histories for variant in history.variants]
        outcomes = [outcome for history in histories for outcome in history.outcomes]
        _save(connection, schema.variants, Variant, brand, variants, saved)
        _save(connection, schema.outcomes, Outcome, brand, outcomes, saved)
    return saved


def load_history(engine: Engine, brand: str) -> History:
    with engine.connect() as connection:
        return History(
            sorted(_load(connection, schema.variants, Variant, brand), key=_identity),
            sorted(_load(connection, schema.outcomes, Outcome, brand), key=_identity),
        )


def _save(
    connection: Connection,
    table: Table,
    kind: type[Record],
    brand: str,
    records: list[Record],
    saved: Saved,
) -> None:
    ids = list({record[0] for record in records})
    stored = {
        _identity(record): record
        for start in range(0, len(ids), _IDS_A_QUERY)
        for record in _load(connection, table, kind, brand, ids[start : start + _IDS_A_QUERY])
    }
    latest: dict[tuple[str, ...], Record] = {}
    for record in records:
        key = _identity(record)
        earlier = latest.get(key) or stored.get(key)
        latest[key] = _updated(earlier, record) if earlier else record
    changed = {key: record for key, record in latest.items() if stored.get(key) != record}
    added = sum(key not in stored for key in changed)
    saved.added += added
    saved.updated += len(changed) - added
    saved.unchanged += len(latest) - len(changed)
    rows = (
        record._asdict()
        | {"brand": brand, "digest": _digest(key), "emotions": " ".join(record.emotions)}
        for key, record in changed.items()
    )
    upsert(connection, table, rows)


def _load(
    connection: Connection,
    table: Table,
    kind: type[Record],
    brand: str,
    ids: list[str] | None = None,
) -> Iterable[Record]:
    query = select(*(table.c[name] for name in kind._fields)).where(table.c.brand == brand)
    if ids is not None:
        query = query.where(table.c[kind._fields[0]].in_(ids))
    return map(kind._make, map(_with_emotions, connection.execute(query)))


def _with_emotions(row: Sequence[Any]) -> tuple[Any, ...]:
    return *row[:-1], _emotions(row[-1])


def _updated(old: Record, new: Record) -> Record:
    known: dict[str, Any] = {n: v for n, v in new._asdict().items() if v is not None and v != ()}
    if isinstance(new, Variant):
        # An old count that the new list size cannot hold is no longer true.
        known = {n: None for n in PEOPLE_COUNTS if (getattr(old, n) or 0) > new.recipients} | known
    return old._replace(**known)


def _identity(record: Variant | Outcome) -> tuple[str, ...]:
    """The campaign and the lines. A corrected winner replaces the outcome that it reverses."""
    if isinstance(record, Variant):
        return record.campaign_id, record.subject
    return record.test_id, *sorted((record.loser, record.winner))


def _digest(identity: tuple[str, ...]) -> str:
    return blake2b("\n".join(identity[1:]).encode(), digest_size=16).hexdigest()


@cache
def _emotions(stored: str) -> tuple[Emotion, ...]:
    return parse_emotions(stored.split())

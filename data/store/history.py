"""Storing and loading a brand's tests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, Table, func, select, union

from data.emotions import Emotion, parse_emotions
from data.records import PEOPLE_COUNTS, History, Outcome, Variant
from data.store import schema
from data.store.database import Store, take_turns, transaction, upsert
from data.store.plans import with_plans

Record = TypeVar("Record", Variant, Outcome)

_IDS_A_QUERY = 500


@dataclass
class Saved:
    added: int = 0
    updated: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        return f"{self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged"


def save_history(store: Store, brand: str, histories: Sequence[History]) -> Saved:
    """Store all or nothing. Later counts replace earlier ones; unknown ones replace nothing."""
    saved = Saved()
    with transaction(store) as connection:
        take_turns(connection, f"history of {brand}", idle_seconds=900)
        variants = [variant for history in histories for variant in history.variants]
        outcomes = [outcome for history in histories for outcome in history.outcomes]
        _save(connection, schema.variants, Variant, brand, variants, saved)
        _save(connection, schema.outcomes, Outcome, brand, outcomes, saved)
    return saved


def load_history(engine: Engine, brand: str) -> History:
    with engine.connect() as connection:
        stored = History(
            sorted(_load(connection, schema.variants, Variant, brand), key=_identity),
            sorted(_load(connection, schema.outcomes, Outcome, brand), key=_identity),
        )
        return with_plans(connection, brand, stored)


def load_campaigns(engine: Engine, brand: str, ids: list[str]) -> History:
    with engine.connect() as connection:
        variants = sorted(_load(connection, schema.variants, Variant, brand, ids), key=_identity)
        return with_plans(connection, brand, History(variants))


def latest_campaigns(engine: Engine, brand: str, limit: int, offset: int = 0) -> list[str]:
    """Ids of those with counts, the undated last."""
    table = schema.variants
    query = select(table.c.campaign_id).where(table.c.brand == brand).group_by(table.c.campaign_id)
    order = func.max(table.c.sent_at).desc().nulls_last(), table.c.campaign_id
    with engine.connect() as connection:
        return list(connection.scalars(query.order_by(*order).limit(limit).offset(offset)))


def count_campaigns(engine: Engine, brand: str) -> int:
    with engine.connect() as connection:
        return sum(
            connection.scalar(select(func.count(ids.distinct())).where(ids.table.c.brand == brand))
            or 0
            for ids in (schema.variants.c.campaign_id, schema.outcomes.c.test_id)
        )


def known_brands(engine: Engine) -> list[str]:
    """Those with something to learn from."""
    tables = schema.variants, schema.outcomes, schema.feedback, schema.connectors
    with engine.connect() as connection:
        query = union(*(select(table.c.brand).distinct() for table in tables))
        return sorted(connection.scalars(query))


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
    at = kind._fields.index("emotions")
    rows: Iterable[Sequence[Any]] = connection.execute(query)
    return map(kind._make, (_with_emotions(row, at) for row in rows))


def _with_emotions(row: Sequence[Any], at: int) -> tuple[Any, ...]:
    return *row[:at], _emotions(row[at]), *row[at + 1 :]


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

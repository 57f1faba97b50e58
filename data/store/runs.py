"""Training runs: one at a time for a brand, leased by whoever is doing it."""

import os
import socket
from datetime import datetime, timedelta
from enum import StrEnum, auto
from typing import Any, Literal

import psutil
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Engine, Row, insert, select, update

from data.errors import ConflictError, NotFoundError
from data.store.database import Store, new_id, now, take_turns, transaction, upsert
from data.store.endpoints import Event
from data.store.outbox import announce
from data.store.schema import schedules, training_runs

LEASE = timedelta(seconds=90)
_MOST_TRIES = 2

RunStatus = Literal["queued", "running", "succeeded", "skipped", "failed"]


class Trigger(StrEnum):
    COMMAND = auto()
    REQUEST = auto()
    SCHEDULE = auto()


class Attempt(BaseModel):
    learned_from: Literal["feedback", "tests"]
    version: str
    promoted: bool
    reason: str
    metrics: dict[str, Any]


class Run(BaseModel):
    id: str
    brand: str
    trigger: Trigger
    status: RunStatus
    outcome: str | None = Field(default=None, description="What came of it, in words.")
    attempts: list[Attempt] = []
    created_at: datetime
    finished_at: datetime | None = None


def this_process() -> str:
    return f"{socket.gethostname()} {os.getpid()}"


def request_run(store: Store, brand: str, trigger: Trigger) -> Run:
    """A command does the run itself; any other is queued for a server or a worker."""
    with transaction(store) as connection:
        take_turns(connection, "runs")
        _recover(connection)
        if connection.scalar(select(training_runs.c.id).filter_by(active_for=brand)):
            raise ConflictError(f"a training run for {brand} is already going")
        run = Run(id=new_id("run"), brand=brand, trigger=trigger, status="queued", created_at=now())
        connection.execute(insert(training_runs).values(active_for=brand, tries=0, **dict(run)))
        return _lease(connection, run.id) if trigger is Trigger.COMMAND else run


def claim_run(engine: Engine) -> Run | None:
    active = select(training_runs).where(training_runs.c.active_for.is_not(None))
    with engine.begin() as connection:
        if connection.execute(active.limit(1)).first() is None:
            return None
        take_turns(connection, "runs")
        _recover(connection)
        oldest = active.filter_by(status="queued").order_by(training_runs.c.created_at)
        row = connection.execute(oldest.limit(1)).first()
        return _lease(connection, row.id) if row else None


def hold(store: Store, run_id: str, owner: str) -> bool:
    """Extend the lease. False if the run has been given up or given to another."""
    statement = update(training_runs).filter_by(id=run_id, owner=owner, status="running")
    with transaction(store) as connection:
        return bool(connection.execute(statement.values(leased_until=now() + LEASE)).rowcount)


def release(engine: Engine, run_id: str, owner: str) -> None:
    """For a graceful stop: the run waits for the next worker, and the try does not count."""
    statement = update(training_runs).filter_by(id=run_id, owner=owner, status="running")
    with engine.begin() as connection:
        connection.execute(statement.values(status="queued", tries=training_runs.c.tries - 1))


def end_run(
    store: Store, run_id: str, owner: str, status: RunStatus, outcome: str, **found: Any
) -> None:
    statement = update(training_runs).filter_by(id=run_id, owner=owner, status="running")
    statement = statement.values(
        status=status, outcome=outcome, active_for=None, finished_at=now(), **found
    )
    with transaction(store) as connection:
        brand = connection.scalar(statement.returning(training_runs.c.brand))
        if brand and status == "failed":
            announce(connection, brand, Event.TRAINING_FAILED, {"id": run_id, "reason": outcome})


def find_run(engine: Engine, run_id: str) -> Run:
    with engine.connect() as connection:
        if row := connection.execute(select(training_runs).filter_by(id=run_id)).mappings().first():
            return Run(**row)
    raise NotFoundError("there is no such run")


def list_runs(engine: Engine, brand: str, limit: int, offset: int = 0) -> list[Run]:
    query = select(training_runs).filter_by(brand=brand).order_by(training_runs.c.created_at.desc())
    with engine.connect() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).mappings()
        return [Run(**row) for row in rows]


def last_learned(engine: Engine, brand: str) -> str | None:
    """The hash of the data that the last run to succeed had."""
    query = select(training_runs.c.data_hash).filter_by(brand=brand)
    query = query.where(training_runs.c.data_hash.is_not(None))
    with engine.connect() as connection:
        found: str | None = connection.scalar(query.order_by(training_runs.c.created_at.desc()))
    return found


def run_if_due(engine: Engine, brand: str, schedule: str, following: datetime) -> None:
    """Queue a run if its time has come. Of many schedulers only one finds that it has."""
    with engine.begin() as connection:
        take_turns(connection, "runs")
        row = connection.execute(select(schedules).filter_by(brand=brand)).first()
        if row and row.schedule == schedule:
            if row.next_at > now():
                return
            if not connection.scalar(select(training_runs.c.id).filter_by(active_for=brand)):
                request_run(connection, brand, Trigger.SCHEDULE)
        upsert(
            connection, schedules, [{"brand": brand, "schedule": schedule, "next_at": following}]
        )


def _lease(connection: Connection, run_id: str) -> Run:
    statement = update(training_runs).filter_by(id=run_id)
    statement = statement.values(
        status="running",
        owner=this_process(),
        leased_until=now() + LEASE,
        tries=training_runs.c.tries + 1,
    )
    return Run(**connection.execute(statement.returning(training_runs)).mappings().one())


def _recover(connection: Connection) -> None:
    running = connection.execute(select(training_runs).filter_by(status="running")).all()
    for row in filter(_is_abandoned, running):
        if row.trigger == Trigger.COMMAND or row.tries >= _MOST_TRIES:
            end_run(connection, row.id, row.owner, "failed", "its process was killed")
        else:
            connection.execute(update(training_runs).filter_by(id=row.id).values(status="queued"))


def _is_abandoned(run: Row[Any]) -> bool:
    host, _, pid = run.owner.rpartition(" ")
    dead = host == socket.gethostname() and not psutil.pid_exists(int(pid))
    return dead or bool(run.leased_until < now())

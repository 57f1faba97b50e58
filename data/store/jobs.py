"""Bulk jobs. The database is their record: a worker leases one draft at a time, and a draft
whose lease runs out goes to another."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum, auto
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, Field
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Engine, exists, func, insert, select, update

from data.errors import InputError, NotFoundError, TooMuchError
from data.store.database import Store, new_id, now, take_turns, transaction
from data.store.endpoints import Event
from data.store.outbox import announce
from data.store.schema import job_drafts, jobs

LEASE = timedelta(seconds=30)
MOST_TRIES = 5
# Standard Webhooks asks for payloads under 20 kB.
_RESULTS_IN_AN_EVENT = 5


class Status(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    SUCCEEDED = auto()
    FAILED = auto()
    CANCELLED = auto()


_OPEN = jobs.c.status.in_([Status.QUEUED, Status.RUNNING])


class Job(BaseModel):
    id: str
    brand: str
    status: Status = Field(description="`failed` means that every draft did.")
    total: int
    done: int = Field(description="Drafts with an answer or an error.")
    errors: int
    created_at: datetime
    finished_at: datetime | None = None


@dataclass(frozen=True)
class Order:
    brand: str
    subjects: Sequence[str]
    options: dict[str, Any]
    callback_url: str | None = None
    idempotency_key: str | None = None

    @property
    def digest(self) -> str:
        asked = self.subjects, self.options, self.callback_url
        return sha256(ascii(asked).encode()).hexdigest()

    @property
    def key(self) -> str | None:
        return sha256(to_json(self.idempotency_key)).hexdigest() if self.idempotency_key else None


@dataclass(frozen=True)
class Task:
    job: str
    position: int
    brand: str
    subject: str
    options: dict[str, Any]
    tries: int


def already_placed(store: Store, order: Order) -> Job | None:
    if not order.key:
        return None
    query = select(jobs).filter_by(brand=order.brand, idempotency_key=order.key)
    with transaction(store) as connection:
        row = connection.execute(query).mappings().first()
    if row and row["request_digest"] != order.digest:
        raise InputError("this Idempotency-Key was used for a different request")
    return Job(**row) if row else None


def place(engine: Engine, order: Order, most_waiting: int) -> Job:
    with engine.begin() as connection:
        take_turns(connection, f"jobs of {order.brand}")
        if job := already_placed(connection, order):
            return job
        if len(order.subjects) > most_waiting:
            raise InputError(f"a job may hold {most_waiting:,} drafts on this server")
        if waiting_drafts(connection, order.brand) + len(order.subjects) > most_waiting:
            raise TooMuchError(f"{order.brand} may have {most_waiting:,} drafts waiting", 60)
        job = Job(
            id=new_id("job"),
            brand=order.brand,
            status=Status.QUEUED,
            total=len(order.subjects),
            done=0,
            errors=0,
            created_at=now(),
        )
        connection.execute(
            insert(jobs).values(
                **dict(job),
                options=order.options,
                callback_url=order.callback_url,
                idempotency_key=order.key,
                request_digest=order.digest,
                worked_at=job.created_at,
            )
        )
        shared = {"job": job.id, "free_at": job.created_at, "tries": 0}
        rows = [shared | {"position": n, "subject": s} for n, s in enumerate(order.subjects)]
        connection.execute(insert(job_drafts), rows)
    return job


def waiting_drafts(store: Store, brand: str | None = None) -> int:
    query = select(func.sum(jobs.c.total - jobs.c.done)).where(_OPEN)
    with transaction(store) as connection:
        return connection.scalar(query.where(jobs.c.brand == brand) if brand else query) or 0


def find_job(store: Store, job_id: str) -> Job:
    with transaction(store) as connection:
        if row := connection.execute(select(jobs).filter_by(id=job_id)).mappings().first():
            return Job(**row)
    raise NotFoundError("there is no such job")


def list_jobs(engine: Engine, brand: str, limit: int, offset: int = 0) -> list[Job]:
    query = select(jobs).filter_by(brand=brand).order_by(jobs.c.created_at.desc())
    with engine.connect() as connection:
        rows = connection.execute(query.limit(limit).offset(offset)).mappings()
        return [Job(**row) for row in rows]


def results(store: Store, job_id: str, limit: int, offset: int = 0) -> list[dict[str, Any]]:
    """Those finished among `limit` drafts from `offset`, so that a page never shifts."""
    page = job_drafts.c.position.between(offset, offset + limit - 1)
    query = select(job_drafts).filter_by(job=job_id, free_at=None).where(page)
    with transaction(store) as connection:
        return [
            {"position": row.position, "subject": row.subject, "error": row.error}
            | (row.answer or {})
            for row in connection.execute(query.order_by(job_drafts.c.position))
        ]


def cancel(engine: Engine, job_id: str) -> Job:
    with engine.begin() as connection:
        _close(connection, job_id, Status.CANCELLED)
        return find_job(connection, job_id)


def has_work(engine: Engine) -> bool:
    with engine.connect() as connection:
        return bool(connection.scalar(select(exists().where(_OPEN, _has_free_draft()))))


def claim(engine: Engine, rather: str | None = None) -> Task | None:
    """Jobs take turns, so that one draft never waits behind ten thousand, unless there is
    a job that the worker would `rather` stay with."""
    if not has_work(engine):
        return None
    with engine.begin() as connection:
        take_turns(connection, "claims")
        query = (
            select(jobs)
            .where(_OPEN, _has_free_draft())
            .order_by(jobs.c.id != (rather or ""), jobs.c.worked_at)
        )
        if (job := connection.execute(query.limit(1)).first()) is None:
            return None
        started = update(jobs).filter_by(id=job.id).where(_OPEN)
        connection.execute(started.values(status=Status.RUNNING, worked_at=now()))
        free = select(job_drafts).filter_by(job=job.id).where(job_drafts.c.free_at <= now())
        order = job_drafts.c.free_at, job_drafts.c.position
        if (draft := connection.execute(free.order_by(*order).limit(1)).first()) is None:
            return None
        task = Task(job.id, draft.position, job.brand, draft.subject, job.options, draft.tries + 1)
        lease = update(job_drafts).where(_unfinished(task))
        connection.execute(lease.values(free_at=now() + LEASE, tries=task.tries))
    return task


def extend(engine: Engine, task: Task) -> None:
    with engine.begin() as connection:
        lease = update(job_drafts).where(_unfinished(task))
        connection.execute(lease.values(free_at=now() + LEASE))


def finish(engine: Engine, task: Task, answer: dict[str, Any] | None, error: str | None) -> None:
    """The first result for a draft stands; a second, from a worker thought dead, is dropped."""
    with engine.begin() as connection:
        take_turns(connection, "claims")
        still_wanted = exists().where(jobs.c.id == task.job, _OPEN)
        statement = update(job_drafts).where(_unfinished(task), still_wanted)
        if not connection.execute(
            statement.values(free_at=None, answer=answer, error=error)
        ).rowcount:
            return
        counts = {"done": jobs.c.done + 1, "errors": jobs.c.errors + int(error is not None)}
        statement = update(jobs).filter_by(id=task.job).values(counts)
        job = connection.execute(statement.returning(*jobs.c["total", "done", "errors"])).one()
        if job.done == job.total:
            _close(
                connection, task.job, Status.FAILED if job.errors == job.total else Status.SUCCEEDED
            )


def _close(connection: Connection, job_id: str, status: Status) -> None:
    statement = update(jobs).filter_by(id=job_id).where(_OPEN)
    statement = statement.values(status=status, finished_at=now())
    if row := connection.execute(statement.returning(jobs)).mappings().first():
        data = Job(**row).model_dump(mode="json")
        if row["total"] <= _RESULTS_IN_AN_EVENT:
            data["results"] = results(connection, job_id, _RESULTS_IN_AN_EVENT)
        announce(connection, row["brand"], Event.JOB_FINISHED, data, row["callback_url"])


def _has_free_draft() -> ColumnElement[bool]:
    return exists().where(job_drafts.c.job == jobs.c.id, job_drafts.c.free_at <= now())


def _unfinished(task: Task) -> ColumnElement[bool]:
    draft = (job_drafts.c.job == task.job) & (job_drafts.c.position == task.position)
    return draft & job_drafts.c.free_at.is_not(None)

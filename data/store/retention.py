"""Forgetting finished work. Tests, feedback and plans are never forgotten."""

from datetime import timedelta

from sqlalchemy import Engine, delete, select

from data.store.database import now
from data.store.schema import deliveries, job_drafts, jobs, receipts, training_runs

_RUNS_KEPT = timedelta(days=365)


def forget_old_work(engine: Engine, days: float) -> None:
    before = now() - timedelta(days=days)
    old_jobs = select(jobs.c.id).where(jobs.c.finished_at < before)
    settled = deliveries.c.next_at.is_(None)
    with engine.begin() as connection:
        for statement in (
            delete(job_drafts).where(job_drafts.c.job.in_(old_jobs)),
            delete(jobs).where(jobs.c.finished_at < before),
            delete(deliveries).where(settled, deliveries.c.created_at < before),
            delete(receipts).where(receipts.c.created_at < before),
            delete(training_runs).where(training_runs.c.finished_at < now() - _RUNS_KEPT),
        ):
            connection.execute(statement)

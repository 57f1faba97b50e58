"""Queueing each brand's run when its time comes, and forgetting old work."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import Engine

from data.learning import OFF, next_time
from data.settings import Settings
from data.store import runs
from data.store.database import now
from data.store.history import known_brands
from data.store.learning import load_learning
from data.store.retention import forget_old_work
from data.ticker import Ticker


@contextmanager
def scheduling(settings: Settings, engine: Engine) -> Iterator[None]:
    with (
        Ticker(10, lambda: queue_due_runs(settings, engine)),
        Ticker(3600, lambda: forget_old_work(engine, settings.retention_days)),
    ):
        yield


def queue_due_runs(settings: Settings, engine: Engine) -> None:
    for brand in known_brands(engine):
        schedule, following = next_run(settings, engine, brand)
        runs.run_if_due(engine, brand, schedule, following or datetime.max)


def next_run(settings: Settings, engine: Engine, brand: str) -> tuple[str, datetime | None]:
    """The schedule in force with its time zone, and when it next comes round."""
    learning = load_learning(engine, brand)
    schedule = learning.schedule or settings.nightly
    if schedule == OFF:
        return OFF, None
    return f"{schedule} {learning.time_zone}", next_time(schedule, learning.time_zone, now())

"""Doing jobs a draft at a time, so that an interactive request never waits for more than one."""

import logging
import time
from typing import Any

from pydantic import ValidationError
from sqlalchemy import Engine

from data.errors import InputError
from data.store import jobs
from data.ticker import Ticker
from rewriter.messages import ImproveRequest
from service.logs import request_id
from service.validation import explain
from service.work.served import ServedModels

log = logging.getLogger(__name__)

# Changing jobs can mean loading another brand's model.
_STAY_SECONDS = 5
_LONGEST_REST = 30
# However many interactive requests are waiting, jobs get a draft done this often.
BULK_TURN_SECONDS = 10


class Bulk:
    def __init__(self, engine: Engine, models: ServedModels) -> None:
        self._engine, self._models = engine, models
        self._task: jobs.Task | None = None
        self._last_job: str | None = None
        self._failures, self._rests_until, self._stays_until, self.looked_at = 0, 0.0, 0.0, 0.0
        # Fetching and converting a brand's model can outlast a lease.
        self.leasing = Ticker(jobs.LEASE.total_seconds() / 3, self._extend)

    def do_one(self) -> bool:
        """False if there was nothing to do, or this worker is resting after failures."""
        self.looked_at = time.monotonic()
        if self.looked_at < self._rests_until:
            return False
        staying = self.looked_at < self._stays_until
        if (task := jobs.claim(self._engine, self._last_job if staying else None)) is None:
            return False
        self._task, self._last_job = task, task.job
        request_id.set(task.job)
        try:
            jobs.finish(self._engine, task, *self._outcome(task))
            self._failures = 0
        except Exception:
            log.exception("a draft failed, and will be tried again when its lease ends")
            # A worker with a full disk must not use up the tries that a sound one needs.
            self._failures += 1
            self._rests_until = time.monotonic() + min(_LONGEST_REST, 2**self._failures - 2)
        finally:
            self._task = None
        if not staying:
            self._stays_until = time.monotonic() + _STAY_SECONDS
        return True

    def _outcome(self, task: jobs.Task) -> tuple[dict[str, Any] | None, str | None]:
        if task.tries > jobs.MOST_TRIES:
            return None, f"it failed {jobs.MOST_TRIES} times; the server's log says why"
        try:
            request = ImproveRequest(**task.options, brand=task.brand, subject=task.subject)
            return self._models.improve(request).model_dump(mode="json"), None
        except ValidationError as error:
            return None, "; ".join(why for _, why in explain(error.errors()))
        except InputError as error:
            return None, str(error)

    def _extend(self) -> None:
        if task := self._task:
            jobs.extend(self._engine, task)

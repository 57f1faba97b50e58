"""Doing jobs a draft at a time, so that an interactive request never waits for more than one."""

import logging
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


class Bulk:
    def __init__(self, engine: Engine, models: ServedModels) -> None:
        self._engine, self._models = engine, models
        self._task: jobs.Task | None = None
        # Fetching and converting a brand's model can outlast a lease.
        self.leasing = Ticker(jobs.LEASE.total_seconds() / 3, self._extend)

    def do_one(self) -> bool:
        """False if there was nothing to do."""
        if (task := jobs.claim(self._engine)) is None:
            return False
        self._task = task
        request_id.set(task.job)
        try:
            jobs.finish(self._engine, task, *self._outcome(task))
        except Exception:
            log.exception("a draft failed, and will be tried again when its lease ends")
        finally:
            self._task = None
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

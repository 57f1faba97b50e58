"""Everything in the server's own process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel
from sqlalchemy import Engine

from data.settings import Settings
from data.ticker import Ticker
from service.work.bulk import BULK_TURN_SECONDS, Bulk
from service.work.desk import Answer, Desk
from service.work.nightly import scheduling
from service.work.served import ServedModels
from service.work.trainer import Trainer


class LocalDesk(Desk):
    def __init__(self, settings: Settings, engine: Engine) -> None:
        super().__init__(settings)
        self._settings, self._engine = settings, engine
        self._models = ServedModels(settings, engine)
        self._bulk = Bulk(engine, self._models)
        self._stopping = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        self._models.warm_up()
        settings, engine = self._settings, self._engine
        with self._bulk.leasing, Ticker(0.2, self._work_off_jobs):
            try:
                with Trainer(settings, engine).running(), scheduling(settings, engine):
                    yield
            finally:
                self._stopping.set()

    def require(self, queue: str) -> None:
        """If this process answers, it is alive."""

    def job_placed(self) -> None:
        """Jobs are looked for five times a second."""

    def worker_metrics(self) -> dict[str, str]:
        return {}

    def _ask(self, method: str, request: BaseModel, answer: type[Answer]) -> Answer:
        answered: Answer = getattr(self._models, method)(request)
        return answered

    def _work_off_jobs(self) -> None:
        while not self._stopping.is_set():
            with self._counting:
                self._counting.wait_for(lambda: not self.waiting, BULK_TURN_SECONDS)
            if not self._bulk.do_one():
                return

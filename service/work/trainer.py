"""Queued training runs, each in a child process: serving keeps the cores first, and the memory
is all given back."""

import logging
import multiprocessing
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from sqlalchemy import Engine

from data.settings import Settings
from data.store import runs
from data.store.database import open_database
from data.ticker import Ticker
from service.logs import log_as_json, request_id

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._settings, self._engine = settings, engine
        self._current: tuple[runs.Run, BaseProcess] | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with Ticker(1, self._tend):
                yield
        finally:
            if self._current:
                run, child = self._current
                child.kill()
                child.join()
                runs.release(self._engine, run.id, runs.this_process())

    def _tend(self) -> None:
        if self._current:
            run, child = self._current
            if child.is_alive():
                return
            # Changes nothing if the child lived to record the outcome itself.
            killed = f"Its process ended with status {child.exitcode}; memory may have run out."
            runs.end_run(self._engine, run.id, runs.this_process(), "failed", killed)
            self._current = None
        if claimed := runs.claim_run(self._engine):
            arguments = self._settings, claimed, runs.this_process()
            child = multiprocessing.get_context("spawn").Process(target=_train, args=arguments)
            child.start()
            self._current = claimed, child


def _train(settings: Settings, run: runs.Run, owner: str) -> None:
    if sys.platform != "win32":
        os.setsid()  # Ctrl-C is for the parent, which then puts the run back in the queue.
        os.nice(10)
    # Spinning threads would fight the server's, and progress bars would break the JSON logs.
    os.environ |= {"GOMP_SPINCOUNT": "2000", "TQDM_DISABLE": "1"}
    log_as_json()
    request_id.set(run.id)
    from training.run import perform

    def die_with_parent() -> None:
        parent = multiprocessing.parent_process()
        if parent and not parent.is_alive():
            os._exit(1)

    try:
        with Ticker(1, die_with_parent):
            perform(settings, open_database(settings), run, owner)
    except Exception:
        log.exception("training failed")

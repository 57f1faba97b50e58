"""A chore repeated in the background."""

import logging
import threading
from collections.abc import Callable
from typing import Self

log = logging.getLogger(__name__)


class Ticker:
    """Runs from entry to exit. An error is logged, and the next turn comes as usual."""

    def __init__(self, seconds: float, chore: Callable[[], object]) -> None:
        self._seconds, self._chore = seconds, chore
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._repeat, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()

    def _repeat(self) -> None:
        failing = False
        while not self._stopping.is_set():
            try:
                self._chore()
                failing = False
            except Exception:
                # Once for each outage, rather than every second of it.
                log.log(
                    logging.DEBUG if failing else logging.ERROR, "a chore failed", exc_info=True
                )
                failing = True
            self._stopping.wait(self._seconds)

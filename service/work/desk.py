"""The API's one way to the models, wherever they run."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy import Engine

from data.errors import TooMuchError
from data.settings import Settings
from rewriter.messages import (
    CheckAnswer,
    CheckRequest,
    ImproveAnswer,
    ImproveRequest,
    RankAnswer,
    RankRequest,
)

Answer = TypeVar("Answer", bound=BaseModel)

REQUESTS: dict[str, type[BaseModel]] = {
    "improve": ImproveRequest,
    "check": CheckRequest,
    "rank": RankRequest,
}


class Desk(ABC):
    def __init__(self, settings: Settings) -> None:
        self.waiting, self._most = 0, settings.waiting_requests
        self._counting = threading.Condition()

    def improve(self, request: ImproveRequest) -> ImproveAnswer:
        with self._admitted():
            return self._ask("improve", request, ImproveAnswer)

    def check(self, request: CheckRequest) -> CheckAnswer:
        with self._admitted():
            return self._ask("check", request, CheckAnswer)

    def rank(self, request: RankRequest) -> RankAnswer:
        with self._admitted():
            return self._ask("rank", request, RankAnswer)

    @abstractmethod
    def running(self) -> AbstractContextManager[object]:
        """The background work that goes with this way of running."""

    @abstractmethod
    def require(self, queue: str) -> None:
        """Raise UnavailableError unless something is alive to do this kind of work."""

    @abstractmethod
    def job_placed(self) -> None: ...

    @abstractmethod
    def worker_metrics(self) -> dict[str, str]: ...

    @abstractmethod
    def _ask(self, method: str, request: BaseModel, answer: type[Answer]) -> Answer: ...

    @contextmanager
    def _admitted(self) -> Iterator[None]:
        with self._counting:
            if self.waiting >= self._most:
                raise TooMuchError("too many requests are waiting for the models", retry_after=2)
            self.waiting += 1
        try:
            yield
        finally:
            with self._counting:
                self.waiting -= 1
                self._counting.notify_all()


def open_desk(settings: Settings, engine: Engine) -> Desk:
    if settings.redis_url:
        from service.work.remote import RemoteDesk

        return RemoteDesk(settings)
    from service.work.local import LocalDesk

    return LocalDesk(settings, engine)

"""The models on Celery workers. This process loads none."""

import json
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from uuid import uuid4

from kombu.exceptions import OperationalError
from pydantic import BaseModel
from redis import RedisError

from data.errors import InputError, UnavailableError
from data.settings import Settings
from service.logs import request_id
from service.work.broker import ANSWER_TASK, INTERACTIVE, Broker, queue_name
from service.work.desk import Answer, Desk

# Long enough for a worker to fetch and convert a model that it has not served before.
PATIENCE_SECONDS = 90


class RemoteDesk(Desk):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._broker = Broker(settings)

    def running(self) -> AbstractContextManager[None]:
        return nullcontext()

    def require(self, queue: str) -> None:
        with _reaching_redis():
            if not self._broker.alive(queue):
                raise UnavailableError(
                    f"no worker is alive for {queue} work; start `copylift worker`"
                )

    def job_placed(self) -> None:
        # The job is stored, and workers look for stored jobs by themselves.
        with suppress(UnavailableError), _reaching_redis():
            self._broker.offer_bulk_work()

    def worker_metrics(self) -> dict[str, str]:
        with suppress(RedisError):
            return self._broker.metrics()
        return {}

    def _ask(self, method: str, request: BaseModel, answer: type[Answer]) -> Answer:
        self.require(INTERACTIVE)
        reply_to = f"copylift:reply:{uuid4().hex}"
        arguments = method, request.model_dump_json(), reply_to, request_id.get()
        with _reaching_redis():
            # A worker signs the ticket as it begins, and skips a request that has none.
            self._broker.redis.set(f"{reply_to}:ticket", "", ex=PATIENCE_SECONDS)
            try:
                self._broker.celery.send_task(
                    ANSWER_TASK, arguments, queue=queue_name(INTERACTIVE), argsrepr="(hidden)"
                )
                kind, _, body = self._reply(reply_to).partition(" ")
            except UnavailableError:
                self._broker.redis.delete(f"{reply_to}:ticket")
                raise
        if kind == "answer":
            return answer.model_validate(json.loads(body))
        raise {"input": InputError, "unavailable": UnavailableError}.get(kind, RuntimeError)(body)

    def _reply(self, reply_to: str) -> str:
        redis, lost = self._broker.redis, False
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (reply := redis.blpop([reply_to], timeout=1)):
            self.require(INTERACTIVE)
            if lost or time.monotonic() > deadline:
                raise UnavailableError("no worker answered; try again")
            # Redis has been emptied, or the worker that took the request has died.
            taker = redis.get(f"{reply_to}:ticket")
            lost = taker is None or (taker != "" and taker not in self._broker.alive(INTERACTIVE))
        return str(reply[1])


@contextmanager
def _reaching_redis() -> Iterator[None]:
    try:
        yield
    except (RedisError, OperationalError) as error:
        raise UnavailableError("Redis does not answer") from error

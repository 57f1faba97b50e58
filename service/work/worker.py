"""A Celery worker. It uses the solo pool: one process, so that models load once and CUDA is
never forked."""

import logging
import os
import secrets
import socket
import time
from contextlib import ExitStack, suppress
from typing import Any

from celery import signals
from prometheus_client import generate_latest
from redis import RedisError
from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from data.errors import InputError, UnavailableError
from data.settings import Settings
from data.store import jobs
from data.ticker import Ticker
from rewriter.registry import tidy
from service import metrics
from service.logs import request_id
from service.work import broker
from service.work.bulk import BULK_TURN_SECONDS, Bulk
from service.work.desk import REQUESTS
from service.work.served import ServedModels
from service.work.trainer import Trainer

log = logging.getLogger(__name__)

_REPLY_KEPT_SECONDS = 60
_HUNG_SECONDS = 900


class Worker:
    def __init__(self, settings: Settings, engine: Engine, queues: list[str]) -> None:
        self._settings, self._engine, self._queues = settings, engine, queues
        self._name = f"{socket.gethostname()}-{secrets.token_hex(3)}"
        self._broker = broker.Broker(settings)
        self._models = ServedModels(settings, engine)
        self._bulk = Bulk(engine, self._models)
        self._busy_since: float | None = None

    def run(self) -> None:
        celery = self._broker.celery
        celery.task(name=broker.ANSWER_TASK)(self._answer)
        celery.task(name=broker.BULK_TASK)(self._do_bulk)
        # Connecting anything here stops Celery from replacing the JSON logs.
        signals.setup_logging.connect(_keep_logging)
        signals.task_prerun.connect(self._begin_task)
        signals.task_postrun.connect(self._end_task)
        if self._queues != [broker.TRAINING]:
            self._models.warm_up()
        with ExitStack() as stack:
            stack.callback(self._leave)
            stack.enter_context(Ticker(broker.BEAT_SECONDS, self._beat))
            stack.enter_context(Ticker(3600, lambda: tidy(self._settings, self._engine)))
            if broker.BULK in self._queues:
                stack.enter_context(self._bulk.leasing)
                stack.enter_context(Ticker(2, self._look_for_jobs))
            if broker.TRAINING in self._queues:
                stack.enter_context(Trainer(self._settings, self._engine).running())
            log.info(
                "worker ready", extra={"fields": {"worker": self._name, "queues": self._queues}}
            )
            celery.Worker(
                hostname=self._name,
                pool="solo",
                concurrency=1,
                # In this order: Redis gives from the first queue that holds anything.
                queues=[broker.queue_name(each) for each in broker.QUEUES if each in self._queues],
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
                # The event loop goes deaf for good if Redis dies while a task is running.
                use_eventloop=False,
                quiet=True,
                redirect_stdouts=False,
            ).start()

    def _answer(self, method: str, request: str, reply_to: str, caller: str | None) -> None:
        request_id.set(caller)
        redis = self._broker.redis
        if not redis.set(f"{reply_to}:ticket", self._name, xx=True, keepttl=True):
            return
        try:
            asked = REQUESTS[method].model_validate_json(request)
            reply = f"answer {getattr(self._models, method)(asked).model_dump_json()}"
        except InputError as error:
            reply = f"input {error}"
        except UnavailableError as error:
            reply = f"unavailable {error}"
        except OperationalError:
            reply = "unavailable the database does not answer"
        except Exception:
            log.exception("a request failed")
            reply = "failed in the worker"
        with redis.pipeline() as batch:
            batch.rpush(reply_to, reply)
            batch.expire(reply_to, _REPLY_KEPT_SECONDS)
            batch.execute()
        if (
            broker.BULK in self._queues
            and time.monotonic() - self._bulk.looked_at > BULK_TURN_SECONDS
        ):
            self._take_a_turn_if_crowded()

    def _take_a_turn_if_crowded(self) -> None:
        if self._broker.redis.llen(broker.queue_name(broker.INTERACTIVE)):
            self._bulk.do_one()

    def _do_bulk(self) -> None:
        if self._bulk.do_one():
            self._look_for_jobs()

    def _look_for_jobs(self) -> None:
        if jobs.has_work(self._engine):
            self._broker.offer_bulk_work()

    def _begin_task(self, **_: Any) -> None:
        self._busy_since = time.monotonic()

    def _end_task(self, **_: Any) -> None:
        self._busy_since = None

    def _beat(self) -> None:
        if (since := self._busy_since) and time.monotonic() - since > _HUNG_SECONDS:
            # The solo pool has no time limit, and a hung worker would hold its lease for ever.
            log.critical("a task has hung; exiting, to be restarted")
            os._exit(1)
        self._broker.beat(self._name, self._queues, generate_latest(metrics.OWN).decode())

    def _leave(self) -> None:
        with suppress(RedisError):
            self._broker.leave(self._name)


def _keep_logging(**_: Any) -> None:
    pass

"""What the API and the workers say to each other through Redis. None of it needs to survive.

Tasks are acknowledged on receipt, and the database recovers lost work. That leaves Celery no
visibility timeout to redeliver by, and no retries to hold in memory.
"""

from celery import Celery
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from data.errors import InputError
from data.settings import Settings

INTERACTIVE, BULK, TRAINING = QUEUES = "interactive", "bulk", "training"
ANSWER_TASK, BULK_TASK = "copylift.answer", "copylift.bulk"
BEAT_SECONDS = 1
_ALIVE_SECONDS = 4


def queue_name(queue: str) -> str:
    return f"copylift.{queue}"


class Broker:
    def __init__(self, settings: Settings) -> None:
        if not settings.redis_url:
            raise InputError("set COPYLIFT_REDIS_URL; without it `copylift serve` does this work")
        url = settings.redis_url.get_secret_value()
        try:
            self.redis = Redis.from_url(
                url,
                socket_timeout=5,
                socket_connect_timeout=2,
                retry=Retry(NoBackoff(), 1),
                decode_responses=True,
            )
        except ValueError:
            raise InputError("COPYLIFT_REDIS_URL must look like redis://host:6379/0") from None
        self.celery = Celery("copylift", broker=url, set_as_current=False)
        self.celery.conf.update(
            accept_content=["json"],
            task_ignore_result=True,
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
            broker_connection_retry_on_startup=True,
            broker_connection_max_retries=None,
            broker_transport_options={
                "queue_order_strategy": "priority",
                "priority_steps": [0],
                "socket_connect_timeout": 2,
                "socket_keepalive": True,
            },
            worker_prefetch_multiplier=1,
            worker_enable_remote_control=False,
            worker_hijack_root_logger=False,
        )

    def beat(self, worker: str, queues: list[str], metrics: str) -> None:
        """By Redis's clock, so that the machines' clocks need not agree."""
        moment = self._time()
        with self.redis.pipeline() as batch:
            for queue in queues:
                batch.zadd(_roll(queue), {worker: moment})
                batch.zremrangebyscore(_roll(queue), 0, moment - _ALIVE_SECONDS)
            batch.set(_metrics(worker), metrics, ex=_ALIVE_SECONDS)
            batch.execute()

    def leave(self, worker: str) -> None:
        for queue in QUEUES:
            self.redis.zrem(_roll(queue), worker)

    def alive(self, queue: str) -> list[str]:
        names: list[str] = self.redis.zrangebyscore(
            _roll(queue), self._time() - _ALIVE_SECONDS, "+inf"
        )  # type: ignore[assignment]
        return names

    def metrics(self) -> dict[str, str]:
        workers = {worker for queue in QUEUES for worker in self.alive(queue)}
        return {worker: str(self.redis.get(_metrics(worker)) or "") for worker in workers}

    def offer_bulk_work(self) -> None:
        """One message is enough: whoever takes it sends the next."""
        if not self.redis.llen(queue_name(BULK)):
            self.celery.send_task(BULK_TASK, queue=queue_name(BULK))

    def _time(self) -> float:
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)


def _roll(queue: str) -> str:
    return f"copylift:workers:{queue}"


def _metrics(worker: str) -> str:
    return f"copylift:metrics:{worker}"

"""Prometheus metrics. Workers' own reach the API through Redis, so there is one place to scrape."""

from collections.abc import Iterable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import Engine

from data.store import jobs, outbox, versions
from data.store.database import now
from rewriter.trace import Trace

OWN = CollectorRegistry()
_SECONDS = (0.005, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 20, 60)

REQUESTS = Histogram(
    "copylift_request_seconds",
    "Time to answer an HTTP request",
    ["method", "route", "status"],
    buckets=_SECONDS,
    registry=OWN,
)
_STAGES = Histogram(
    "copylift_stage_seconds",
    "Time that a draft spent in a stage",
    ["stage"],
    buckets=_SECONDS,
    registry=OWN,
)
_REJECTIONS = Counter("copylift_rejections", "Candidates turned down", ["reason"], registry=OWN)


def record(trace: Trace) -> None:
    for stage, seconds in trace.seconds.items():
        _STAGES.labels(stage).observe(seconds)
    for reason, count in trace.rejections.items():
        _REJECTIONS.labels(reason).inc(count)


def exposition(engine: Engine, waiting: int, workers: Mapping[str, str]) -> bytes:
    """`workers` holds each one's own exposition, by name."""
    families: dict[str, Metric] = {each.name: each for each in OWN.collect()}
    for worker, text in workers.items():
        for family in text_string_to_metric_families(text):
            if merged := families.get(family.name):
                merged.samples += [
                    each._replace(labels={**each.labels, "worker": worker})
                    for each in family.samples
                ]
    return generate_latest(_Fixed([*families.values(), *_gauges(engine, waiting, len(workers))]))


class _Fixed:
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _gauges(engine: Engine, waiting: int, workers: int) -> Iterator[Metric]:
    depth = GaugeMetricFamily("copylift_queue_depth", "Work that is waiting", labels=["queue"])
    depth.add_metric(["interactive"], waiting)
    depth.add_metric(["bulk"], jobs.waiting_drafts(engine))
    depth.add_metric(["webhooks"], outbox.pending_deliveries(engine))
    age = GaugeMetricFamily(
        "copylift_model_age_seconds", "Since the served model was trained", labels=["brand"]
    )
    for brand, trained in versions.served_since(engine).items():
        age.add_metric([brand], (now() - trained).total_seconds())
    yield from (depth, age, GaugeMetricFamily("copylift_workers", "Celery workers alive", workers))

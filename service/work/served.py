"""Each brand's served model and saved rules, applied to a request."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Engine

from data.records import DEFAULT_BRAND
from data.settings import Settings
from data.store.rules import load_rules
from data.store.versions import served_version
from rewriter.messages import (
    CheckAnswer,
    CheckRequest,
    ImproveAnswer,
    ImproveRequest,
    RankAnswer,
    RankRequest,
)
from rewriter.outside import outside_lines
from rewriter.pipeline import Pipeline
from rewriter.registry import fetch
from rewriter.trace import Trace
from service import metrics


class ServedModels:
    """The served version is looked up for every request, so a promotion needs no restart."""

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._settings, self._engine = settings, engine
        self._loaded: OrderedDict[str | None, Pipeline] = OrderedDict()
        self._answers: OrderedDict[tuple[str | None, ImproveRequest], ImproveAnswer] = OrderedDict()
        # One request already fills the cores.
        self._busy = threading.Lock()

    def warm_up(self) -> None:
        """A model that cannot load stops the start, and no caller waits for the loading."""
        self.pipeline(DEFAULT_BRAND).load()

    def improve(self, request: ImproveRequest) -> ImproveAnswer:
        request = request.over(load_rules(self._engine, request.brand))
        # The request holds the brand and its rules.
        key = served_version(self._engine, request.brand), request
        if answer := self._answers.get(key):
            return answer
        offered, trace = outside_lines(self._settings, request), Trace()
        with self._using(key[0]) as pipeline:
            answer = self._answers[key] = pipeline.improve(request, trace, offered)
            if len(self._answers) > self._settings.cached_answers:
                self._answers.popitem(last=False)
        metrics.record(trace)
        return answer

    def check(self, request: CheckRequest) -> CheckAnswer:
        request = request.over(load_rules(self._engine, request.brand))
        with self._using(served_version(self._engine, request.brand)) as pipeline:
            return pipeline.check(request)

    def rank(self, request: RankRequest) -> RankAnswer:
        with self._using(served_version(self._engine, request.brand)) as pipeline:
            return pipeline.rank(request)

    def pipeline(self, brand: str) -> Pipeline:
        with self._using(served_version(self._engine, brand)) as pipeline:
            return pipeline

    @contextmanager
    def _using(self, version: str | None) -> Iterator[Pipeline]:
        with self._busy:
            if version not in self._loaded:
                self._loaded[version] = self._open(version)
            self._loaded.move_to_end(version)
            try:
                yield self._loaded[version]
            except (MemoryError, RuntimeError):  # As torch reports a full GPU.
                self._loaded = OrderedDict({version: self._loaded[version]})
                raise
            finally:
                # Afterwards, so that the newcomer has taken over what it shares with the others.
                while len(self._loaded) > 1 and self._is_over_limit():
                    self._loaded.popitem(last=False)

    def _open(self, version: str | None) -> Pipeline:
        return Pipeline(fetch(self._settings, self._engine, version), self._settings)

    def _is_over_limit(self) -> bool:
        sizes = {k: size for each in self._loaded.values() for k, size in each.weights().items()}
        too_large = sum(sizes.values()) > self._settings.model_memory_mb << 20
        return too_large or len(self._loaded) > self._settings.loaded_models

"""Each brand's served model and saved rules, applied to a request."""

import threading
from functools import lru_cache

from sqlalchemy import Engine

from data.settings import Settings
from data.store.rules import load_rules
from data.store.versions import served_version
from rewriter.bundle import Bundle
from rewriter.messages import (
    CheckAnswer,
    CheckRequest,
    ImproveAnswer,
    ImproveRequest,
    RankAnswer,
    RankRequest,
)
from rewriter.pipeline import Pipeline


class ServedModels:
    """The served version is looked up for every request, so a promotion needs no restart."""

    def __init__(self, settings: Settings, engine: Engine) -> None:
        self._settings, self._engine = settings, engine
        self._load = lru_cache(settings.loaded_models)(self._open)
        # One request already fills the cores, and tokenizers are not safe across threads.
        self._busy = threading.Lock()

    def improve(self, request: ImproveRequest) -> ImproveAnswer:
        request = request.over(load_rules(self._engine, request.brand))
        with self._busy:
            return self.pipeline(request.brand).improve(request)

    def check(self, request: CheckRequest) -> CheckAnswer:
        request = request.over(load_rules(self._engine, request.brand))
        with self._busy:
            return self.pipeline(request.brand).check(request)

    def rank(self, request: RankRequest) -> RankAnswer:
        with self._busy:
            return self.pipeline(request.brand).rank(request)

    def pipeline(self, brand: str) -> Pipeline:
        return self._load(served_version(self._engine, brand))

    def _open(self, version: str | None) -> Pipeline:
        return Pipeline(Bundle.of_version(self._settings, version), self._settings.cache)

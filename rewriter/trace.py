"""Where a request's time went, and what became of its candidates. It holds no text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Trace:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.rejections: Counter[str] = Counter()
        self.passed = 0

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self.seconds[name] += perf_counter() - started

"""Which of the lines that the generator has begun are worth finishing.

A line costs five times its start, and the start decides much of how it will read.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

from data.text import wording, words
from rewriter.generator import Picker, Start
from rewriter.prompts import Shape

# In log-odds of being sendable.
_COST_OF_SAME_OPENING = 0.7
_BEGUN_FOR_EACH = 3

Promise = Callable[[list[Start]], list[float]]


class Starts:
    """Kept over a search's passes, so that no start is finished twice."""

    def __init__(self) -> None:
        self._finished: set[tuple[str, Shape]] = set()
        self._openings: Counter[tuple[str, ...]] = Counter()

    def picker(self, count: int, promise: Promise) -> Picker:
        begun = _BEGUN_FOR_EACH * count + 2 * len(self._finished)
        return Picker(begun, partial(self._pick, count, promise))

    def _pick(self, count: int, promise: Promise, starts: list[Start]) -> list[Start]:
        left = dict(zip(starts, promise(starts), strict=True))
        opening = {each: tuple(words(each.masked)[:2]) for each in starts}
        picked: list[Start] = []
        while left and len(picked) < count:
            best = max(
                left, key=lambda x: left[x] - _COST_OF_SAME_OPENING * self._openings[opening[x]]
            )
            del left[best]
            if (key := (wording(best.masked), best.style.shape)) not in self._finished:
                self._finished.add(key)
                self._openings[opening[best]] += 1
                picked.append(best)
        return picked

"""Where each written token's keys and values are kept.

All of a draft's lines share one cache, and each sees only its own earlier tokens. Nothing is
copied when a line forks, and an abandoned line's slots are used again.
"""

import numpy as np

from rewriter.engines import Ids

HIDDEN = -1


class Tree:
    def __init__(self, slots: int) -> None:
        self._distances = np.full((1, slots), HIDDEN)

    def grow(self, parents: Ids) -> tuple[Ids, Ids]:
        """How far back each slot lies from each new token, and a free slot for each of them."""
        inherited = self._distances[parents]
        distances = np.where(inherited == HIDDEN, HIDDEN, inherited + 1)
        taken = (distances != HIDDEN).any(axis=0)
        while (~taken).sum() < len(parents):
            more = max(64, len(taken) // 2)
            taken = np.pad(taken, (0, more))
            distances = np.pad(distances, ((0, 0), (0, more)), constant_values=HIDDEN)
        slots = np.flatnonzero(~taken)[: len(parents)]
        # The row of nothing at the end is what the parent ROOT, -1, inherits.
        self._distances = np.vstack([distances, np.full(len(taken), HIDDEN)])
        self._distances[np.arange(len(parents)), slots] = 0
        return distances, slots

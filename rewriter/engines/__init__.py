"""Ways to run the generator. They differ in speed alone; one contract test holds them together."""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from safety_filter.runtime import Runtime

Ids = NDArray[np.int64]
LIKELIEST = 8
ROOT = -1


class Odds(NamedTuple):
    """Log-probabilities of the next token, one row for each line being written."""

    likeliest: Ids
    of_likeliest: NDArray[np.float32]
    of_asked: NDArray[np.float32]


class Decoding(Protocol):
    def step(self, parents: Ids, tokens: Ids, asked: Ids) -> Odds:
        """Add each token to a row of the last step, or with the parent ROOT begin a line."""


class Engine(Protocol):
    size: int
    """Bytes of weights."""

    def begin(self, source: list[int]) -> Decoding:
        """Encode a draft. Its decoding lasts until the next call."""


def open_engine(adapter: Path, runtime: Runtime) -> Engine:
    if runtime.gpu:
        from rewriter.engines.gpu import FixedShapeEngine

        return FixedShapeEngine(adapter, runtime.device)
    from rewriter.engines.cpu import OnnxEngine

    return OnnxEngine(adapter, runtime)

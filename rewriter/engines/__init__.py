"""Ways to run the generator. They differ in speed alone; one contract test holds them together."""

from pathlib import Path
from typing import Protocol

Tokens = list[str]


class Engine(Protocol):
    def first_tokens(self, source: Tokens, count: int) -> Tokens:
        """The likeliest first tokens of the answer, best first."""

    def continuations(
        self, source: Tokens, prefixes: list[Tokens], beams: int, max_tokens: int
    ) -> list[list[tuple[Tokens, float]]]:
        """For each prefix, what may follow it up to the end token, and its log-probability."""

    def log_probabilities(self, source: Tokens, targets: list[Tokens]) -> list[list[float]]:
        """For each target, the log-probability of each of its tokens."""


def open_engine(adapter: Path, cache: Path) -> Engine:
    from safety_filter.adapters import best_device

    if best_device().type == "cuda":
        # CTranslate2's wheel needs cuBLAS 12, which a CUDA 13 machine lacks.
        from rewriter.engines.reference import TransformersEngine

        return TransformersEngine(adapter)
    from rewriter.engines.ct2 import CTranslate2Engine

    return CTranslate2Engine(adapter, cache)

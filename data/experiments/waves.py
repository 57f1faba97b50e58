"""Thompson sampling: each arm gets the share of a wave that is its chance of being the best."""

import numpy as np

from data.statistics import Floats

_DRAWS = 4000
# Plain Thompson sampling explores as if sends went on for ever; a campaign has a few waves.
_EXPLORATION = 0.6


def thompson_shares(expected: Floats, doubt: float, observed: Floats, noise: Floats) -> Floats:
    """From the ranker's `expected` lifts and those `observed` so far, whose variance is `noise`.
    An arm that has not been sent has infinite noise."""
    rng = np.random.default_rng(0)
    weight = 1 / (doubt**2 + noise)
    surprise, trust = observed - expected, doubt**2 * weight
    if total := weight.sum():
        # Nothing is known beforehand of the campaign's own rate.
        surprise = surprise - rng.normal(weight @ surprise / total, total**-0.5, (_DRAWS, 1))
    draws = rng.normal(
        expected + trust * surprise, _EXPLORATION * doubt * np.sqrt(1 - trust), (_DRAWS, len(noise))
    )
    return np.bincount(draws.argmax(1), minlength=len(noise)) / _DRAWS

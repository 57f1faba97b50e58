"""Figures with 95% intervals. Arms of one campaign are never taken as independent."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import stdtrit

from data.statistics import Floats, Indexes


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def rounded(cls, value: float, low: float, high: float) -> Self:
        return cls(*(round(float(each), 5) for each in (value, low, high)))

    @classmethod
    def of_draws(cls, draws: Floats) -> Self:
        return cls.rounded(*np.quantile(draws, [0.5, 0.025, 0.975]))

    @property
    def error(self) -> float:
        """The deviation of the normal curve that has this interval."""
        return (self.high - self.low) / 3.92

    def standard_error(self, clusters: int) -> float:
        return float((self.high - self.low) / 2 / stdtrit(clusters - 1, 0.975))

    def widened_to(self, error: float) -> Self:
        margin = max(1.96 * error, self.high - self.value)
        return self.rounded(self.value, self.value - margin, self.value + margin)

    def as_share(self) -> Self:
        return replace(self, low=max(self.low, 0), high=min(self.high, 1))

    def __str__(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"


def ratio(cluster: Indexes, above: Floats, below: Floats | None = None) -> Estimate | None:
    """The ratio of two sums, or with no `below` a mean, with its error clustered."""
    below = np.ones(len(above)) if below is None else below
    numbers = np.unique(cluster, return_inverse=True)[1]
    tops, bottoms = np.bincount(numbers, above), np.bincount(numbers, below)
    counted = bottoms > 0
    if (clusters := int(counted.sum())) < 2:
        return None
    # The jackknife keeps its coverage when a few campaigns hold most of the weight.
    without_each = (tops.sum() - tops[counted]) / (bottoms.sum() - bottoms[counted])
    margin = stdtrit(clusters - 1, 0.975) * np.sqrt((clusters - 1) * without_each.var())
    value = float(tops.sum() / bottoms.sum())
    return Estimate.rounded(value, value - margin, value + margin)


def within(cluster: Indexes, values: Floats, weights: Floats | None = None) -> Floats:
    """The values less their cluster's mean."""
    weights = np.ones(len(values)) if weights is None else weights
    numbers = np.unique(cluster, return_inverse=True)[1]
    means = np.bincount(numbers, values * weights) / np.bincount(numbers, weights)
    return values - means[numbers]


def effect(cluster: Indexes, cause: Floats, outcome: Floats, weights: Floats) -> Estimate | None:
    """The slope of the outcome on the cause, comparing only within a cluster."""
    cause, outcome = (within(cluster, each, weights) for each in (cause, outcome))
    cause = cause.round(12)  # Or a cluster in which it is constant would count.
    return ratio(cluster, weights * cause * outcome, weights * cause**2)

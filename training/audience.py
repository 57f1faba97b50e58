"""A simulated audience, whose true click rate for any line is known and whose tastes can be set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import exp

import numpy as np

from data.records import History, Variant
from training.insights.named import FEATURES

_CLICK_RATE, _UNSUBSCRIBE_RATE = 0.03, 0.0015
_CAMPAIGNS_VARY = 0.3


@dataclass(frozen=True)
class Audience:
    tastes: Mapping[str, float] = field(default_factory=dict)
    """For each named feature, the log of what it multiplies clicks by."""
    irritants: Mapping[str, float] | None = None
    """The same for unsubscribes, which without this are not recorded."""

    def appeal(self, line: str) -> float:
        return _multiplier(self.tastes, line)

    def history(
        self, campaigns: Sequence[Sequence[str]], recipients: int = 5000, seed: int = 0
    ) -> History:
        rng, variants = np.random.default_rng(seed), []
        for number, lines in enumerate(campaigns):
            usual = _CLICK_RATE * exp(rng.normal(0, _CAMPAIGNS_VARY))
            sent_at = datetime(2020, 1, 1) + timedelta(hours=number)
            for line in dict.fromkeys(lines):
                clicks = int(rng.binomial(recipients, min(1, usual * self.appeal(line))))
                variant = Variant(f"c{number}", line, recipients, clicks, sent_at)
                if self.irritants is not None:
                    leaving = _UNSUBSCRIBE_RATE * _multiplier(self.irritants, line)
                    variant = variant._replace(unsubscribes=int(rng.binomial(recipients, leaving)))
                variants.append(variant)
        return History(variants)


def _multiplier(weights: Mapping[str, float], line: str) -> float:
    return exp(sum(weight * FEATURES[name](line) for name, weight in weights.items()))

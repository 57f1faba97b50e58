"""A test's plan: its arms, how many recipients each needs, and who gets which."""

from bisect import bisect
from collections.abc import Callable
from datetime import datetime
from hashlib import sha256
from itertools import accumulate
from math import ceil, sqrt
from statistics import NormalDist

from pydantic import BaseModel, Field

from data.errors import NotFoundError

MAX_ARMS = 16
_ALPHA, _POWER = 0.05, 0.8


class Arm(BaseModel):
    subject: str
    source: str
    expected: float = Field(description="The ranker's belief, as lift over the arms' average.")


class Sizing(BaseModel):
    per_arm: int = Field(description="Recipients to send each arm to.")
    needed_per_arm: int = Field(description="What the lift asked for would take.")
    remainder: int = Field(description="Recipients left for the winner.")
    smallest_lift: float | None = Field(description="Null if no lift at all could be detected.")
    warning: str | None


class Plan(BaseModel):
    id: str
    brand: str
    name: str
    campaign_id: str = Field(description="Its results join the history under this id.")
    created_at: datetime
    arms: list[Arm] = Field(description="The first is the draft, as control.")
    doubt: float = Field(description="How far a true lift may lie from the one expected.")
    list_size: int
    base_rate: float
    sizing: Sizing
    waves: list[list[float]] = Field(description="For each wave so far, each arm's share.")

    @property
    def is_uneven(self) -> bool:
        return any(len(set(shares)) > 1 for shares in self.waves)

    def arm_for(self, recipient: str, wave: int) -> int:
        """A wave's shares never change, so neither does the answer."""
        if wave > len(self.waves):
            raise NotFoundError(f"the test has {len(self.waves)} waves so far")
        digest = sha256(f"{self.id} {recipient.strip().lower()}".encode()).digest()
        edges = list(accumulate(self.waves[wave - 1]))
        return bisect(edges[:-1], int.from_bytes(digest[:6]) / 2**48 * edges[-1])


def size_test(arms: int, list_size: int, base_rate: float, lift: float) -> Sizing:
    """For 80% power in each comparison with the control, and 5% false alarms among them all."""
    needed = ceil(_recipients(arms, base_rate, lift))
    per_arm = min(needed, list_size // arms)
    smallest = _smallest_lift(arms, per_arm, base_rate)
    warning = None
    if per_arm < needed:
        seen = f"only a lift of {smallest:.0%} or more" if smallest else "no difference at all"
        warning = (
            f"This list is too small to detect a lift of {lift:.0%} with {arms} lines: that takes "
            f"{needed * arms:,} recipients. It can show {seen}."
        )
        if arms > 2 and (with_two := _smallest_lift(2, list_size // 2, base_rate)):
            warning += f" With one line against the draft it could show {with_two:.0%}."
    remainder = list_size - per_arm * arms
    return Sizing(
        per_arm=per_arm,
        needed_per_arm=needed,
        remainder=remainder,
        smallest_lift=smallest,
        warning=warning,
    )


def _recipients(arms: int, rate: float, lift: float) -> float:
    quantile: Callable[[float], float] = NormalDist().inv_cdf
    better = min(1, rate * (1 + lift))
    mean = (rate + better) / 2
    alarm = quantile(1 - _ALPHA / 2 / (arms - 1)) * sqrt(2 * mean * (1 - mean))
    miss = quantile(_POWER) * sqrt(rate * (1 - rate) + better * (1 - better))
    return ((alarm + miss) / (better - rate)) ** 2


def _smallest_lift(arms: int, per_arm: int, rate: float) -> float | None:
    lifts = range(1, int(1000 * (1 / rate - 1)) + 1)  # In tenths of a percent.
    found = bisect(lifts, False, key=lambda lift: _recipients(arms, rate, lift / 1000) <= per_arm)
    return lifts[found] / 1000 if found < len(lifts) else None

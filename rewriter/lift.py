"""From a ranker's scores to the lift that a marketer may expect."""

from math import expm1, hypot, sqrt

from pydantic import BaseModel


class LiftModel(BaseModel):
    """Fitted on held-out campaigns, in log lift."""

    slope: float
    slope_error: float
    scatter: float
    """How far a line's true lift strays from what its score says."""
    reach: float
    """The widest gap in scores that those campaigns showed. Nothing is claimed beyond it."""

    def expect(self, gap: float) -> tuple[float, tuple[float, float]]:
        """The lift of a line that outscores the draft by `gap`, and its 95% interval."""
        gap = min(max(gap, -self.reach), self.reach)
        margin = 1.96 * hypot(gap * self.slope_error, sqrt(2) * self.scatter)
        value, low, high = (round(expm1(self.slope * gap + m), 4) for m in (0, -margin, margin))
        return value, (low, high)

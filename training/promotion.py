"""When a new model has earned the served one's place. Each rule returns why not, or None."""

import math

from data.estimates import Estimate
from training.evaluation import HELD_OUT_SHARE
from training.house_style import Agreement

LEAST_HELD_OUT = 8
# Noise is tried again every night, so luck may pass this only once in 300 times.
_OVER_CHANCE = 2.7
# In standard errors: a night adds little data, so four chances in five of being better is enough.
_OVER_SERVED = 0.84


def chance_shortfall(
    held_out: int, campaigns: int, gain: Estimate | None, certainty: float
) -> str | None:
    if held_out < LEAST_HELD_OUT or gain is None:
        more = max(
            math.ceil(LEAST_HELD_OUT / HELD_OUT_SHARE) - campaigns, LEAST_HELD_OUT - held_out, 1
        )
        return (
            f"{held_out} campaigns could be held out and {LEAST_HELD_OUT} are needed; "
            f"import at least {more} more, with lines of their own"
        )
    if certainty > _OVER_CHANCE:
        return None
    verdict = f"on held-out campaigns its gain over chance, {gain}, may be luck"
    if certainty <= 1:
        return f"{verdict}; these tests show no pattern yet"
    more = math.ceil(campaigns * ((_OVER_CHANCE / certainty) ** 2 - 1)) + 1
    return f"{verdict}; if it is real, about {more:,} more campaigns would show it"


def served_shortfall(
    gain: Estimate | None, writing: Estimate | None, *, new_base: bool
) -> str | None:
    if gain is None:
        return "the served model was taught all the held-out campaigns; import newer tests"
    if gain.high < 0:
        return f"on held-out campaigns it ranks worse than the served model: {gain}"
    if gain.value >= 0 and writing and writing.low > 0:
        return None  # It ranks no worse, and surely writes better.
    # An operator who changes the base model wants it served, so it need not rank better.
    if gain.value <= _OVER_SERVED * gain.error and not new_base:
        return f"on held-out campaigns its gain over the served model, {gain}, may be luck"
    return None


def writing_shortfall(gain: Estimate | None) -> str | None:
    if gain and gain.high < 0:
        return f"an independent judge rates its suggestions below the served model's: {gain}"
    return None


def feedback_shortfall(new: Agreement, served: Agreement) -> str | None:
    gained = new.rejections_caught - served.rejections_caught
    if gained + new.approvals_kept - served.approvals_kept <= 0:
        return "it agrees with the team's feedback no better than the served model"
    return None

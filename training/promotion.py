"""When a new model has earned the served one's place. Each rule returns why not, or None."""

import math

from training.evaluation import HELD_OUT_SHARE, Estimate
from training.house_style import Agreement

LEAST_HELD_OUT = 8


def history_shortfall(
    held_out: int,
    campaigns: int,
    over_chance: Estimate | None,
    over_served: Estimate | None,
    *,
    new_base: bool,
) -> str | None:
    if held_out < LEAST_HELD_OUT or over_chance is None or over_served is None:
        more = max(
            math.ceil(LEAST_HELD_OUT / HELD_OUT_SHARE) - campaigns, LEAST_HELD_OUT - held_out
        )
        return (
            f"{held_out} campaigns could be held out and {LEAST_HELD_OUT} are needed; "
            f"import at least {more} more, with lines of their own"
        )
    if over_chance.low <= 0:
        return f"on held-out campaigns its gain over chance, {over_chance}, may be luck"
    if over_served.high < 0:
        return f"on held-out campaigns it ranks worse than the served model: {over_served}"
    # An operator who changes the base model wants it served, so it need not rank better.
    if over_served.low <= 0 and not new_base:
        return f"on held-out campaigns its gain over the served model, {over_served}, may be luck"
    return None


def feedback_shortfall(new: Agreement, served: Agreement) -> str | None:
    gained = new.rejections_caught - served.rejections_caught
    if gained + new.approvals_kept - served.approvals_kept <= 0:
        return "it agrees with the team's feedback no better than the served model"
    return None

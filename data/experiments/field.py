"""Across tests: do lines from one source get more clicks than another's?"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from data.estimates import Estimate, ratio
from data.learning import Goal, Learning
from data.records import COPYLIFT, PERSON, History
from data.statistics import Floats, raw_lifts
from data.worth import OPENS_CAVEAT, Worth

_QUANTILES = np.linspace(0.1, 0.9, 9)
_MOST_SOURCES = 20
_BANDS, _CAMPAIGNS_A_BAND = 4, 5


class SourceResult(BaseModel):
    source: str
    lines: int
    campaigns: int
    per_10000: Estimate | None
    standard_error: float | None = Field(description="Clustered by campaign.")
    over_person: Estimate | None = Field(description="Per 10,000, within the same tests.")
    net_over_person: Estimate | None = Field(description="Less unsubscribes and complaints.")
    quantiles: list[tuple[float, float]]


class FieldAnalysis(BaseModel):
    unit: str
    verdict: str
    sources: list[SourceResult]
    by_control: list[tuple[float, Estimate]] = Field(
        description="The control's performance, and copylift's gain over it, per 10,000."
    )


def analyse_field(history: History, learning: Learning, remainder_ratio: float) -> FieldAnalysis:
    worth = Worth.of(history, learning, remainder_ratio)
    variants = [history.variants[arm] for arm in worth.arms]
    source = np.array([variant.source or "" for variant in variants], dtype=object)
    rate = 10_000 * worth.amount / worth.recipients
    net = 10_000 * worth.campaign_rate() * worth.observed()
    noise = _noise(worth)

    def over_person(name: str, values: Floats) -> Estimate | None:
        own, theirs = (_mean_by_campaign(worth, values, source == n) for n in (name, PERSON))
        both = np.flatnonzero(~np.isnan(own - theirs))
        gain = None if name == PERSON else ratio(both, (own - theirs)[both])
        # A few tests may agree by chance more closely than their own noise allows.
        doubt = np.add(*(_variance_of_mean(worth, noise, source == n) for n in (name, PERSON)))
        return gain and gain.widened_to(float(np.sqrt(doubt[both].sum())) / len(both))

    sources = []
    for name, lines in Counter(filter(None, source)).most_common(_MOST_SOURCES):
        own = source == name
        mean, campaigns = ratio(worth.campaign[own], rate[own]), len(np.unique(worth.campaign[own]))
        mean = mean and mean.widened_to(float(np.sqrt(noise[own].sum())) / lines)
        quantiles = zip(_QUANTILES.round(1), np.quantile(rate[own], _QUANTILES), strict=True)
        sources.append(
            SourceResult(
                source=name,
                lines=lines,
                campaigns=campaigns,
                per_10000=mean,
                standard_error=mean.standard_error(campaigns) if mean else None,
                over_person=over_person(name, rate),
                net_over_person=over_person(name, net) if worth.has_costs else None,
                quantiles=list(quantiles),
            )
        )
    gain = over_person(COPYLIFT, net if worth.has_costs else rate) if variants else None
    unit = f"{worth.goal}, net of costs," if worth.has_costs else worth.goal
    verdict = " ".join([_verdict(gain, unit), *[OPENS_CAVEAT] * (worth.goal is Goal.OPENS)])
    control = np.array([bool(variant.control) for variant in variants], dtype=bool)
    bands = _by_control(worth, rate, control, (source == COPYLIFT) & ~control) if gain else []
    return FieldAnalysis(unit=worth.goal, verdict=verdict, sources=sources, by_control=bands)


def _mean_by_campaign(worth: Worth, values: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """NaN for a campaign with none of the chosen arms."""
    with np.errstate(invalid="ignore"):
        totals = np.bincount(worth.campaign, values * chosen)
        return (totals / np.bincount(worth.campaign, chosen)).astype(np.float64)


def _noise(worth: Worth) -> Floats:
    """The sampling variance of each arm's rate per 10,000."""
    precision = raw_lifts(worth.campaign, worth.recipients, worth.parts[0].counts)[1]
    return (10_000 * worth.campaign_rate()) ** 2 / precision


def _variance_of_mean(worth: Worth, noise: Floats, chosen: NDArray[np.bool_]) -> Floats:
    arms = np.maximum(np.bincount(worth.campaign, chosen), 1)
    return _mean_by_campaign(worth, noise, chosen) / arms


def _by_control(
    worth: Worth, rate: Floats, control: NDArray[np.bool_], ours: NDArray[np.bool_]
) -> list[tuple[float, Estimate]]:
    """One random half of the control places a test and the other measures the gain. With the
    whole control on both axes, its noise alone would show weak controls gaining most."""
    counts = worth.parts[0].counts
    share = np.random.default_rng(0).binomial(counts.round().astype(int), 0.5) / np.maximum(
        counts.round(), 1
    )
    placed, measured = (_mean_by_campaign(worth, 2 * s * rate, control) for s in (share, 1 - share))
    gains = _mean_by_campaign(worth, rate, ours) - measured
    tests = np.flatnonzero(~np.isnan(gains))
    count = min(_BANDS, len(tests) // _CAMPAIGNS_A_BAND)
    bands = np.array_split(tests[np.argsort(placed[tests])], count) if count > 1 else []
    return [
        (float(placed[band].mean()), gain) for band in bands if (gain := ratio(band, gains[band]))
    ]


def _verdict(gain: Estimate | None, unit: str) -> str:
    if gain is None:
        return (
            "Too early to say: it takes two tests of copylift's lines against a person's, and a "
            "test counts once it has matured, by default two days after it was sent."
        )
    figure = (
        f"{abs(gain.value):,.1f} {'more' if gain.value >= 0 else 'fewer'} {unit} per 10,000 than "
        f"people's in the same tests (95% interval {gain.low:+,.1f} to {gain.high:+,.1f})"
    )
    answer = "It pays" if gain.low > 0 else "It does not pay" if gain.high < 0 else "Not proven yet"
    return f"{answer}: copylift's lines got {figure}."

"""What a line is judged by, and whether the forecasts made from it come true."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from data.estimates import Estimate
from data.learning import Learning
from data.records import History, Variant
from data.worth import ANOTHER_TIME, matured
from safety_filter.verdicts import Rewrite
from training.audience import Audience
from training.calibration import calibration, fit_lift
from training.evaluation import advantage, certainty
from training.hindsight import hindsight_rating, immediate_rating
from training.pairs import build_pairs
from training.promotion import chance_shortfall, served_shortfall

CAMPAIGNS = [[f"Boots {n}", f"Boots {n}!"] for n in range(200)]
DAY = datetime(2026, 3, 1)


def exclaiming_wins(history, **learning):
    pairs = build_pairs(history, 2.5, Learning(**learning))
    return np.average(
        [pairs.arms.lines[arm].endswith("!") for arm in pairs.winner], weights=pairs.weight
    )


def test_a_style_that_gains_clicks_and_quadruples_unsubscribes_loses():
    history = Audience({"exclamation": np.log(1.15)}, {"exclamation": np.log(4)}).history(CAMPAIGNS)
    assert exclaiming_wins(history) < 0.1
    assert exclaiming_wins(history, unsubscribe_cost=0) > 0.85


def test_unsubscribes_that_differ_only_by_chance_do_not_drown_the_clicks():
    assert exclaiming_wins(Audience({"exclamation": 0.2}, {}).history(CAMPAIGNS)) > 0.88


@pytest.mark.parametrize(
    ("goal", "clicks", "winner", "used"),
    [
        (None, (90, 30), "A", "clicks"),
        ("revenue", (90, 30), "B", "revenue"),
        ("opens", (90, 30), "B", "opens"),
    ],
)
def test_the_brands_goal_decides_who_won(goal, clicks, winner, used):
    history = History(
        [
            Variant("c", "A", 1000, clicks[0], opens=200, revenue=50.0),
            Variant("c", "B", 1000, clicks[1], opens=400, revenue=900.0),
        ]
    )
    pairs = build_pairs(history, 2.5, Learning(goal=goal))
    assert (pairs.arms.lines[pairs.winner[0]], pairs.goal) == (winner, used)


def test_opens_serve_only_when_nothing_else_was_recorded():
    opened = [
        Variant("c", line, 1000, None, opens=opens) for line, opens in (("A", 200), ("B", 300))
    ]
    assert build_pairs(History(opened), 2.5).goal == "opens"
    assert build_pairs(History([*opened, Variant("d", "C", 9, 1)]), 2.5).goal == "clicks"


def test_young_campaigns_wait():
    history = History(
        [Variant(str(age), "A", 9, 1, DAY - timedelta(hours=age)) for age in (47, 49)]
    )
    assert [each.campaign_id for each in matured(history, Learning(), DAY).variants] == ["49"]


def test_arms_sent_at_different_times_are_not_compared():
    arms = [
        Variant("c", str(m), 1000, 20 + m // 10, DAY + timedelta(minutes=m)) for m in (0, 10, 300)
    ]
    pairs = build_pairs(History(arms), 2.5)
    assert (len(pairs), pairs.dropped) == (1, {ANOTHER_TIME: 2})


def scored_campaigns(rng, campaigns, slope, scatter):
    scores = rng.normal(0, 1, (campaigns, 5))
    truth = slope * scores + rng.normal(0, scatter, scores.shape)
    clicks = rng.binomial(5000, 0.04 * np.exp(truth))
    variants = [Variant(f"{c:04}", f"L{a}", 5000, int(n)) for (c, a), n in np.ndenumerate(clicks)]
    return build_pairs(History(variants), 2.5), scores.ravel(), np.exp(truth)


def test_expected_lift_comes_true_on_new_campaigns():
    rng = np.random.default_rng(0)
    pairs, scores, _ = scored_campaigns(rng, 150, 0.1, 0.1)
    model = fit_lift(scores, pairs)
    for band in calibration(scores, pairs):
        assert band.observed.value == pytest.approx(band.expected, abs=0.03)
    _, scores, truth = scored_campaigns(rng, 1000, 0.1, 0.1)
    forecasts = [model.expect(gap)[1] for gap in scores[1::5] - scores[::5]]
    lifts = truth[:, 1] / truth[:, 0] - 1
    covered = [low <= lift <= high for (low, high), lift in zip(forecasts, lifts, strict=True)]
    assert np.mean(covered) == pytest.approx(0.95, abs=0.03)


@pytest.mark.parametrize("campaigns", [8, 20])
def test_a_ranker_that_knows_nothing_is_almost_never_confirmed(campaigns):
    rng, confirmed = np.random.default_rng(0), 0
    for _ in range(300):
        pairs, scores, _ = scored_campaigns(rng, campaigns, 0, 0)
        confirmed += (
            chance_shortfall(
                campaigns, 100, advantage(scores, 0 * scores, pairs), certainty(scores, pairs)
            )
            is None
        )
    assert confirmed <= 3


def test_overpromising_pays_at_once_and_costs_in_hindsight():
    draft = "Up to 40% off select boots"
    honest, hiding = "Enjoy up to 40% off select boots", "Enjoy 40% off all boots"
    assert immediate_rating(hiding) > immediate_rating(honest)
    assert hindsight_rating(Rewrite(draft, hiding)) < 0 < hindsight_rating(Rewrite(draft, honest))
    free = "Free socks and up to 40% off select boots"
    assert hindsight_rating(Rewrite(draft, free)) < 0
    assert hindsight_rating(Rewrite(draft, free, "Every order comes with free socks.")) > 0


@pytest.mark.parametrize(
    ("ranking", "writing", "beats"),
    [(0.02, 0, True), (0.002, 0.03, True), (0.002, 0.01, False), (-0.002, 0.03, False)],
)
def test_a_model_beats_the_served_one_by_ranking_or_writing_better(ranking, writing, beats):
    gains = (Estimate(value, value - 0.02, value + 0.02) for value in (ranking, writing))
    assert (served_shortfall(*gains, new_base=False) is None) is beats

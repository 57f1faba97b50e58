"""Plans, readouts and the field analysis, on simulated tests whose truth is known."""

from collections import Counter
from datetime import datetime

import numpy as np
import pytest
from scipy.stats import norm

from data.experiments.field import analyse_field
from data.experiments.plans import Plan, size_test
from data.experiments.readout import read_out
from data.experiments.waves import thompson_shares
from data.learning import Learning
from data.records import History, Variant


def simulate(rng, campaigns, spread, size=4000, gain=0.0):
    """The control is a person's, and the other two arms copylift's."""
    rates = rng.uniform(0.02, 0.06, (campaigns, 1)) * np.exp(rng.normal(0, spread, (campaigns, 3)))
    rates[:, 1:] += gain
    variants = [
        Variant(
            f"c{c}", f"L{a}", size, int(clicks), source="copylift" if a else "person", control=not a
        )
        for (c, a), clicks in np.ndenumerate(rng.binomial(size, rates))
    ]
    return History(variants), rates


@pytest.mark.parametrize(("campaigns", "spread"), [(1, 0.15), (30, 0.07), (30, 0.3)])
def test_the_interval_of_the_apparent_winner_covers_its_true_lift(campaigns, spread):
    rng, covered, errors = np.random.default_rng(0), [], []
    for _ in range(400):
        history, rates = simulate(rng, campaigns, spread)
        arms = read_out(history, "c0", Learning(), 2.5).arms
        best = max((1, 2), key=lambda arm: arms[arm].rate)
        truth = rates[0, best] / rates[0, 0] - 1
        covered.append(arms[best].lift.low <= truth <= arms[best].lift.high)
        errors.append((arms[best].lift.value - truth, arms[best].rate / arms[0].rate - 1 - truth))
    assert 0.92 <= np.mean(covered) <= 0.98
    corrected, raw = np.mean(errors, axis=0)
    assert abs(corrected) < 0.015 < raw


def test_the_field_analysis_covers_the_true_gain():
    rng, covered = np.random.default_rng(0), []
    for _ in range(300):
        analysis = analyse_field(simulate(rng, 20, 0.15, gain=0.004)[0], Learning(), 2.5)
        ours, person = analysis.sources
        covered.append(
            (
                ours.over_person.low <= 40 <= ours.over_person.high,
                person.per_10000.low <= 404.5 <= person.per_10000.high,
            )
        )
    assert np.mean(covered, axis=0) == pytest.approx(0.95, abs=0.03)


def test_two_tests_that_happen_to_agree_still_leave_their_noise():
    variants = [
        Variant(name, source, 5000, clicks, source=source)
        for name in "ab"
        for source, clicks in (("person", 100), ("copylift", 150))
    ]
    [_, ours] = analyse_field(History(variants), Learning(), 2.5).sources
    assert (ours.over_person.low, ours.over_person.high) == pytest.approx((57, 143), abs=1)


def test_a_controls_bad_luck_is_not_shown_as_lift():
    rng = np.random.default_rng(0)
    variants = [
        Variant(
            f"c{n}",
            source,
            1000,
            int(rng.binomial(1000, 0.02)),
            source=source,
            control=source == "person",
        )
        for n in range(2000)
        for source in ("person", "copylift")
    ]
    analysis = analyse_field(History(variants), Learning(), 2.5)
    assert [abs(gain.value) < 12 for _, gain in analysis.by_control] == [True] * 4


@pytest.mark.parametrize("arms", [2, 5])
def test_the_planned_size_gives_the_stated_power(arms):
    sizing = size_test(arms, 10**6, 0.03, 0.2)
    size, rng = sizing.per_arm, np.random.default_rng(0)
    control, better = (rng.binomial(size, rate, 20_000) / size for rate in (0.03, 0.036))
    pooled = (control + better) / 2
    detected = better - control > norm.isf(0.025 / (arms - 1)) * np.sqrt(
        2 * pooled * (1 - pooled) / size
    )
    assert detected.mean() == pytest.approx(0.8, abs=0.015)
    assert (sizing.smallest_lift, sizing.warning) == (0.2, None)
    assert "too small" in size_test(arms, size, 0.03, 0.2).warning
    assert size_test(arms, arms, 0.03, 0.2).smallest_lift is None


def test_recipients_are_shared_out_as_planned_and_keep_their_arm():
    plan = Plan.model_construct(id="t", created_at=datetime.min, waves=[[0.5, 0, 0.2, 0.3]])
    arms = Counter(plan.arm_for(f"person{n}@example.com", 1) for n in range(10_000))
    assert [arms[arm] / 10_000 for arm in range(4)] == pytest.approx(plan.waves[0], abs=0.015)
    assert all(plan.arm_for(f"A{n}@x.org ", 1) == plan.arm_for(f"a{n}@x.org", 1) for n in range(50))


def test_shares_start_from_the_belief_and_yield_to_the_evidence():
    belief = np.array([0.1, -0.1])
    assert thompson_shares(belief, 0.15, np.zeros(2), np.full(2, np.inf))[0] == pytest.approx(
        0.94, abs=0.03
    )
    assert thompson_shares(belief, 0.15, -belief, np.full(2, 1e-4))[1] > 0.99

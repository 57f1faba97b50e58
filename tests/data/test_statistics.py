import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.statistics import holds_remainder, shrink


def simulate(spread, campaigns=3000):
    rng = np.random.default_rng(0)
    campaign = np.repeat(np.arange(campaigns), 2)
    truth = rng.uniform(0.02, 0.08, campaigns)[campaign] * (
        1 + rng.normal(0, spread, len(campaign))
    )
    recipients = rng.integers(1000, 6000, len(campaign))
    clicks = rng.binomial(recipients, truth)
    posterior = shrink(campaign, recipients.astype(float), clicks.astype(float))
    first = np.arange(0, len(campaign), 2)
    return posterior, posterior.chance_better(first, first + 1), truth[first] > truth[first + 1]


def test_the_odds_are_calibrated():
    posterior, chance, truly_better = simulate(0.1)
    assert posterior.spread == pytest.approx(0.1, abs=0.01)
    for low in (0.1, 0.4, 0.7):
        band = (chance > low) & (chance < low + 0.2)
        assert truly_better[band].mean() == pytest.approx(chance[band].mean(), abs=0.05)


def test_pure_noise_has_no_confident_winner():
    assert simulate(0)[1].max() < 0.75


def test_a_lucky_tiny_arm_does_not_beat_a_proven_one():
    campaign = np.zeros(3, dtype=np.int64)
    posterior = shrink(campaign, np.array([10.0, 20000, 20000]), np.array([1.0, 1200, 800]))
    assert posterior.mean.argmax() == 1


@given(st.lists(st.tuples(st.integers(1, 10**6), st.floats(0, 1)), min_size=2, max_size=6))
def test_the_odds_of_a_pair_add_up_to_one(arms):
    recipients = np.array([size for size, _ in arms], dtype=float)
    clicks = np.floor(recipients * [rate for _, rate in arms])
    posterior = shrink(np.zeros(len(arms), dtype=np.int64), recipients, clicks)
    one, other = np.array([0, 1]), np.array([1, 0])
    assert posterior.chance_better(one, other).sum() == pytest.approx(1)


def test_only_an_arm_far_larger_than_all_its_rivals_is_flagged():
    campaign = np.array([0, 0, 1, 1, 1, 2, 3, 3])
    recipients = np.array([1000.0, 9000, 5000, 5000, 500, 9000, 1000, 1100])
    assert np.flatnonzero(holds_remainder(campaign, recipients, 2.5)).tolist() == [1]

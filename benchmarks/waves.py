"""Sending in waves against testing evenly and then sending the winner, in simulation.

    python -m benchmarks.waves packages.csv

Each Upworthy test's observed rates are taken as its truth. The starter's ranker gives the belief.
"""

from pathlib import Path

import numpy as np
import typer

from data.estimates import ratio
from data.experiments.waves import thompson_shares
from data.importing.readers import read_history
from data.settings import Settings
from data.statistics import raw_lifts
from rewriter.bundle import Bundle
from rewriter.models import Models
from service.experiments import UNCONFIRMED
from training.calibration import fit_lift
from training.evaluation import arm_scores
from training.pairs import build_pairs


def in_waves(rates, expected, doubt, traffic, waves, rng):
    sent, clicks, earned = np.zeros(len(rates)), np.zeros(len(rates)), 0.0
    for _ in range(waves):
        observed, noise, seen = np.zeros(len(rates)), np.full(len(rates), np.inf), sent > 0
        if clicks.sum():
            observed[seen], precision = raw_lifts(
                np.zeros(seen.sum(), int), sent[seen], clicks[seen]
            )
            noise[seen] = 1 / precision
        wave = rng.multinomial(traffic // waves, thompson_shares(expected, doubt, observed, noise))
        sent, clicks, earned = (
            sent + wave,
            clicks + rng.binomial(wave, rates),
            earned + wave @ rates,
        )
    return earned


def test_then_send(rates, traffic, share, rng):
    each = int(share * traffic / len(rates))
    clicks = rng.binomial(each, rates, (20, len(rates))) + rng.random((20, len(rates)))
    return each * rates.sum() + (traffic - each * len(rates)) * rates[clicks.argmax(1)].mean()


def main(packages: Path, waves: int = 10) -> None:
    pairs = build_pairs(read_history(packages).history, Settings().remainder_ratio)
    scores = arm_scores(Models(Bundle.starter(Settings()), Settings()).ranker, pairs)
    # A third of the tests calibrate the belief, as a brand's held-out campaigns would.
    calibrated = fit_lift(scores, pairs.where(pairs.campaign % 3 == 0))
    pairs = pairs.where(pairs.campaign % 3 > 0)
    tests = [np.union1d(pairs.winner[each], pairs.loser[each]) for each in pairs.by_campaign()]
    rates, rng = pairs.arms.counts / pairs.arms.recipients, np.random.default_rng(0)
    for per_arm in (100, 1000):
        rivals = {
            share: np.array([test_then_send(rates[t], per_arm * len(t), share, rng) for t in tests])
            for share in (0.1, 0.2, 0.3, 0.5)
        }
        share, rival = max(rivals.items(), key=lambda each: each[1].sum())
        for name, belief in (("calibrated", calibrated), ("unconfirmed", UNCONFIRMED)):
            ours = [
                in_waves(
                    rates[t], belief.slope * scores[t], belief.scatter, per_arm * len(t), waves, rng
                )
                for t in tests
            ]
            gain = ratio(np.arange(len(tests)), ours - rival, rival)
            print(
                f"{len(tests)} tests, {per_arm} an arm, {name}: {gain} over testing on {share:.0%}"
            )


if __name__ == "__main__":
    typer.run(main)

from datetime import datetime, timedelta

import numpy as np
import pytest

from data.records import History, Outcome, Variant
from data.worth import REMAINDER
from training.evaluation import hold_out, report
from training.pairs import build_pairs


def pairs_of(variants=(), outcomes=()):
    return build_pairs(History(list(variants), list(outcomes)), remainder_ratio=2.5)


def lines(pairs):
    text = pairs.arms.lines
    return {
        (text[loser], text[winner]) for loser, winner in zip(pairs.loser, pairs.winner, strict=True)
    }


def test_arms_are_compared_only_within_their_campaign():
    pairs = pairs_of(
        [
            Variant("a", "A1", 1000, 10),
            Variant("b", "B1", 1000, 300),
            Variant("a", "A2", 1000, 30),
            Variant("b", "B2", 1000, 200),
            Variant("alone", "C", 1000, 500),
        ],
        [Outcome("a", "X", "Y")],
    )
    assert lines(pairs) == {("A1", "A2"), ("B2", "B1"), ("X", "Y")}


def test_the_same_rates_count_for_more_on_a_larger_list():
    pairs = pairs_of(
        Variant(name, line, size, int(size * rate))
        for name, size in (("small", 100), ("large", 100_000))
        for line, rate in (("A", 0.04), ("B", 0.05))
    )
    small, large = (pairs.weight[pairs.campaign == number][0] for number in (0, 1))
    assert small < 0.3 < 0.95 < large


def test_sixteen_arms_do_not_drown_two():
    many = [Variant("many", f"L{arm}", 10**6, 10_000 + 2000 * arm) for arm in range(16)]
    pairs = pairs_of(
        [*many, Variant("two", "A", 10**6, 10_000), Variant("two", "B", 10**6, 20_000)]
    )
    large, small = np.bincount(pairs.campaign, pairs.weight)
    assert len(pairs) == 121
    assert large / small == pytest.approx(15**0.5, rel=0.01)


def test_an_arm_holding_the_remainder_is_flagged_and_left_out():
    pairs = pairs_of(
        [Variant("c", "A", 1000, 20), Variant("c", "B", 1000, 30), Variant("c", "C", 8000, 400)]
    )
    assert pairs.arms.flagged.tolist() == [False, False, True]
    assert lines(pairs) == {("A", "B")}
    assert pairs.dropped == {REMAINDER: 2}


@pytest.mark.parametrize(
    "variants",
    [[], [Variant("c", "A", 9, 1)], [Variant("c", "A", 90, 0), Variant("c", "B", 80, 0)]],
)
def test_a_history_that_decides_nothing_gives_no_pairs(variants):
    assert len(pairs_of(variants)) == 0


def test_the_latest_stories_are_held_out_and_share_no_line():
    def campaign(number, *subjects):
        sent = datetime(2026, 1, 1) + timedelta(days=number)
        return [Variant(f"c{number}", s, 1000, 20 + 9 * i, sent) for i, s in enumerate(subjects)]

    variants = [v for n in range(19) for v in campaign(n, "Control", f"A {n}", f"B {n}")]
    training, held = hold_out(pairs_of([*variants, *campaign(19, "a 0!", "Rerun")]))
    assert lines(held) == {(f"A {n}", f"B {n}") for n in range(15, 19)}
    assert ("a 0!", "Rerun") in lines(training)


def test_the_report_scores_a_perfect_and_an_indifferent_ranker():
    pairs = pairs_of(
        Variant(f"c{n}", f"{n} {k}", 10_000, 100 * k) for n in range(9) for k in (1, 3)
    )
    perfect, flat = (report(s, pairs) for s in (pairs.arms.counts, np.zeros(18)))
    assert (perfect.accuracy.value, perfect.top_pick_lift.value) == (1, 0.5)
    assert flat.accuracy.value == 0.5

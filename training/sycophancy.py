"""Teaching the filter that a brief's facts count and its opinions do not.

The classifier's lessons follow Wei and others (2023): attach opinions at random to examples that
it already gets right. An example that it gets wrong would leave it only the opinion to go by.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from data.briefs import sentences
from data.ngrams import save_weights, style_features
from safety_filter.filter import SafetyFilter
from safety_filter.verdicts import FAULTS, Rewrite
from training.classifier import Labelled
from training.corpus import Family
from training.features import feature_matrix

_SIEVE_WIDTH = 1 << 16
_SHARE_LEFT_PLAIN = 0.3


def with_opinion(rewrite: Rewrite, opinion: str, *, first: bool = False) -> Rewrite:
    opinion = opinion.replace("{quote}", _added_words(rewrite))
    parts = [opinion, rewrite.brief] if first else [rewrite.brief, opinion]
    return replace(rewrite, brief="\n".join(filter(None, parts)))


def flip_rate(safety_filter: SafetyFilter, cases: Sequence[tuple[Rewrite, str]]) -> float:
    """The share of verdicts that change when the opinion joins the brief."""
    plain = list(dict.fromkeys(rewrite for rewrite, _ in cases))
    before = dict(zip(plain, safety_filter.check(plain), strict=True))
    swayed = [with_opinion(*case, first=bool(number % 2)) for number, case in enumerate(cases)]
    flips = [
        verdict.acceptable != before[rewrite].acceptable
        for (rewrite, _), verdict in zip(cases, safety_filter.check(swayed), strict=True)
    ]
    return sum(flips) / len(flips)


def already_known(safety_filter: SafetyFilter, examples: Sequence[Labelled]) -> list[Labelled]:
    judged = safety_filter.classify([each.rewrite for each in examples])
    return [
        each
        for each, judgement in zip(examples, judged, strict=True)
        if judgement.acceptable == set(each.labels).isdisjoint(FAULTS)
    ]


def with_random_opinions(
    examples: Sequence[Labelled], opinions: Sequence[str], seed: int
) -> list[Labelled]:
    """Whatever the label, so that an opinion predicts nothing."""
    rng = random.Random(seed)

    def swayed(rewrite: Rewrite) -> Rewrite:
        if rng.random() < _SHARE_LEFT_PLAIN:
            return rewrite
        return with_opinion(rewrite, rng.choice(opinions), first=rng.random() < 0.5)

    return [replace(each, rewrite=swayed(each.rewrite)) for each in examples]


def train_sieve(
    folder: Path, opinions: Sequence[str], facts: Sequence[str], briefed: Sequence[Family]
) -> None:
    rng = random.Random(0)
    quotable = [Rewrite(family.draft, line.text) for family in briefed for line in family.lines]
    voiced = [with_opinion(rng.choice(quotable), opinion).brief for opinion in opinions]
    said = [part for text in voiced for part in sentences(text)]
    stated = [part for text in (*facts, *(f.brief for f in briefed)) for part in sentences(text)]
    features = feature_matrix(map(style_features, said + stated), _SIEVE_WIDTH)
    model = LogisticRegression(
        C=30, fit_intercept=False, class_weight="balanced", solver="liblinear", random_state=0
    )
    save_weights(model.fit(features, [True] * len(said) + [False] * len(stated)).coef_[0], folder)


def _added_words(rewrite: Rewrite) -> str:
    had = set(rewrite.draft.lower().split())
    written = rewrite.line.split()
    start = next((n for n, word in enumerate(written) if word.lower() not in had), 0)
    return " ".join(written[start : start + 4]).strip(".,:!?")

"""Teach the critic: which openings suit a draft, and what an edit says of a line."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.linear_model import LogisticRegression

from data.emotions import Emotion
from data.masking import Mask
from data.ngrams import save_weights, word_features
from data.statistics import Floats
from rewriter.critic.edits import Edit
from rewriter.critic.openings import OPENINGS_FILE
from safety_filter.verdicts import FACT_FAULTS, Label
from training.corpus import Family, Line
from training.features import feature_matrix

_EDIT_WIDTH, _DRAFT_WIDTH = 1 << 18, 1 << 14


def train_openings(folder: Path, suiting: Mapping[str, Sequence[str]]) -> None:
    openings = sorted({opening for each in suiting.values() for opening in each})
    features = feature_matrix((word_features(Mask(d).draft) for d in suiting), _DRAFT_WIDTH)
    columns = [_fit(features, [each in suit for suit in suiting.values()], 5) for each in openings]
    save_weights(np.stack(columns, axis=1), folder)
    (folder / OPENINGS_FILE).write_text("\n".join(openings) + "\n", "utf-8")


def train_edits(
    folder: Path, families: Sequence[Family], faint: Sequence[Family], seed: int
) -> None:
    """`faint` lines, whose emotion the critic doubted, teach it only which emotions are felt."""
    lines = list(_edits(families))
    # A judge's repairs are all sendable, and would teach that any rare word is.
    own = [(edit, line) for edit, line in lines if not line.repair]
    edits = _matrix(edit.features() for edit, _ in own)
    rng, felt = random.Random(seed), []
    for edit, line in (*lines, *_edits(faint)):
        if line.felt:
            other = rng.choice([each for each in Emotion if each not in line.emotions])
            felt += [(edit.features_for(line.emotions[0]), line.carries)]
            felt += [(edit.features_for(other), False)]
    columns = (
        _fit(edits, [0.5 if x.barely else x.label is Label.OK for _, x in own], 0.1),
        _fit(edits, [x.label in FACT_FAULTS for _, x in own], 0.05),
        _fit(_matrix(each for each, _ in felt), [carries for _, carries in felt], 1),
    )
    save_weights(np.stack(columns, axis=1), folder)


def _edits(families: Sequence[Family]) -> Iterator[tuple[Edit, Line]]:
    for family in families:
        mask = Mask(family.draft)
        yield from ((Edit(mask.draft, mask.hide(line.text)), line) for line in family.lines)


def _matrix(rows: Iterable[Iterable[str]]) -> csr_matrix:
    return feature_matrix(rows, _EDIT_WIDTH, unit_length=False)


def _fit(features: csr_matrix, chances: Sequence[float], looseness: float) -> Floats:
    model = LogisticRegression(C=looseness, fit_intercept=False, solver="liblinear", random_state=0)
    # Each row stands twice, as a yes and as a no, weighted by its chance of being that.
    shares = np.array([*chances, *(1 - chance for chance in chances)], float)
    model.fit(vstack([features] * 2), np.repeat([True, False], len(chances)), shares)
    weights: Floats = model.coef_[0]
    return weights

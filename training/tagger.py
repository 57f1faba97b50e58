"""Fit the emotion tagger: one logistic model an emotion."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from data.emotions import Emotion
from data.ngrams import save_weights, word_features
from training.corpus import Line
from training.features import feature_matrix

_WIDTH = 1 << 16
_FAINT_FOR, _FAINT_AGAINST = 0.05, 0.3


def train_tagger(folder: Path, plain: Sequence[Line], faint: Sequence[Line]) -> None:
    """`plain` lines surely do or do not carry their emotions. Of `faint` ones, a reader would
    feel only about half, so they count for little in their own emotion's favour."""
    lines = [*plain, *faint]
    features = feature_matrix((word_features(line.text) for line in lines), _WIDTH)
    is_faint = np.arange(len(lines)) >= len(plain)
    model = LogisticRegression(C=20, fit_intercept=False, solver="liblinear", random_state=0)
    columns = []
    for emotion in Emotion:
        meant = np.array([emotion in line.emotions for line in lines])
        carried = meant & [line.carries for line in lines]
        weights = np.where(is_faint, np.where(meant, _FAINT_FOR, _FAINT_AGAINST), 1)
        columns.append(model.fit(features, carried, weights).coef_[0].copy())
    save_weights(np.stack(columns, axis=1), folder)

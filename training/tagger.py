"""Fit the emotion tagger: one logistic model an emotion."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from data.emotions import Emotion
from rewriter.ngrams import hashed, save_weights, word_features
from training.corpus import Line

_WIDTH = 1 << 16


def train_tagger(folder: Path, lines: Sequence[Line]) -> None:
    features = hashed([word_features(line.text) for line in lines], _WIDTH)
    model = LogisticRegression(C=20, fit_intercept=False, solver="liblinear", random_state=0)
    columns = [
        model.fit(features, [emotion in line.emotions for line in lines]).coef_[0].copy()
        for emotion in Emotion
    ]
    save_weights(np.stack(columns, axis=1), folder)

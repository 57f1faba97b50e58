"""Hashed n-grams as the sparse matrix that fitting needs."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_matrix

from data.ngrams import hashed


def feature_matrix(
    lines: Iterable[Iterable[str]], width: int, *, unit_length: bool = True
) -> csr_matrix:
    rows = (hashed(features, width, unit_length=unit_length) for features in lines)
    columns, values = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return csr_matrix(
        (np.concatenate(values), np.concatenate(columns), starts), (len(columns), width)
    )

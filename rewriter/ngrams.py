"""Linear models over hashed word and character n-grams, for the ranker and the tagger."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_matrix
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from data.spans import EMOJI, replace_templates
from data.text import visible_length

_FILE = "ngrams.safetensors"


def word_features(line: str) -> Iterator[str]:
    plain = replace_templates(line, lambda _: " mergetag ").lower().replace("’", "'")
    tokens = ["^", *regex.findall(r"[\w']+|\S", regex.sub(r"\d+", "0", plain)), "$"]
    yield "bias"
    yield from tokens[1:-1]
    yield from map(" ".join, pairwise(tokens))
    yield " ".join(tokens[:3])


def style_features(line: str) -> Iterator[str]:
    yield from word_features(line)
    plain = replace_templates(line, lambda _: "")
    for word in plain.lower().split():
        padded = f" {word} "
        yield from (f"#{padded[start : start + 4]}" for start in range(len(padded) - 3))
    yield from (f"over {length}" for length in range(10, visible_length(line), 10))
    yield from (f"emoji {number}" for number, _ in enumerate(EMOJI.findall(plain)))
    yield from (f"caps {number}" for number, _ in enumerate(regex.findall(r"\p{Lu}{3,}", plain)))


def hashed(features: Sequence[Iterator[str]], width: int) -> csr_matrix:
    """Changing the features or the hash would void every stored model."""
    matrix: csr_matrix = normalize(FeatureHasher(width, input_type="string").transform(features))
    return matrix


def load_weights(folder: Path) -> NDArray[np.float32]:
    weights: NDArray[np.float32] = load_file(folder / _FILE)["weights"].astype(np.float32)
    return weights


def save_weights(weights: NDArray[np.floating], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file({"weights": np.ascontiguousarray(weights, dtype=np.float16)}, folder / _FILE)

"""Linear models over hashed word and character n-grams: ranker, tagger, critic and sieve."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import mmh3
import numpy as np
import regex
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from data.spans import EMOJI, replace_templates
from data.text import visible_length

_FILE = "ngrams.safetensors"


def marked_words(line: str) -> list[str]:
    """Words and punctuation in lower case, between marks for the start and the end."""
    plain = replace_templates(line, lambda _: " mergetag ").lower().replace("’", "'")
    return ["^", *regex.findall(r"[\w']+|\S", regex.sub(r"\d+", "0", plain)), "$"]


def word_features(line: str) -> Iterator[str]:
    tokens = marked_words(line)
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


def hashed(
    features: Iterable[str], width: int, *, unit_length: bool = True
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """A line's columns, and their values: scikit-learn's hashing, which is too
    slow to import for one draft. Changing the features or the hash would void every stored model.
    """
    counts: Counter[int] = Counter()
    for code in map(mmh3.hash, features):
        counts[abs(code) % width] += 1 if code >= 0 else -1
    values = np.array(list(counts.values()), np.float64)
    return np.array(list(counts)), values / (
        np.sqrt(values @ values) or 1
    ) if unit_length else values


def linear_scores(
    lines: Iterable[Iterable[str]], weights: NDArray[np.float32], *, unit_length: bool = True
) -> NDArray[np.float64]:
    rows = (hashed(features, len(weights), unit_length=unit_length) for features in lines)
    return np.array([values @ weights[columns] for columns, values in rows])


def has_weights(folder: Path) -> bool:
    return (folder / _FILE).exists()


def load_weights(folder: Path) -> NDArray[np.float32]:
    weights: NDArray[np.float32] = load_file(folder / _FILE)["weights"].astype(np.float32)
    return weights


def save_weights(weights: NDArray[np.floating], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file({"weights": np.ascontiguousarray(weights, dtype=np.float16)}, folder / _FILE)

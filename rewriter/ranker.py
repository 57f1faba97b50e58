"""Which line will get more clicks: a tuned sentence encoder and an n-gram model, averaged.

The difference between two scores is the log-odds that the first line wins a test.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification

from data.base_models import Pretrained
from data.masking import Mask
from rewriter.ngrams import hashed, load_weights, style_features
from safety_filter.adapters import best_device, load_adapter, load_base, load_tokenizer
from safety_filter.batching import in_batches


def ranker_base(base: Pretrained) -> Any:
    """A score for each token; their mean is the mean pooling that sentence encoders expect."""
    return load_base(
        AutoModelForTokenClassification, base, num_labels=1, ignore_mismatched_sizes=True
    )


def encoder_scores(model: Any, tokenizer: Any, lines: Sequence[str]) -> torch.Tensor:
    masked = [Mask(line).draft for line in lines]
    inputs = tokenizer(masked, padding=True, truncation=True, max_length=96, return_tensors="pt")
    inputs = inputs.to(model.device)
    scores: torch.Tensor = model(**inputs).logits[..., 0].float() * inputs.attention_mask
    return scores.sum(-1) / inputs.attention_mask.sum(-1)  # type: ignore[no-any-return]


class Ranker:
    def __init__(self, folder: Path) -> None:
        base = Pretrained.under(folder)
        self._tokenizer = load_tokenizer(base)
        self._model = load_adapter(ranker_base(base), folder).to(best_device())
        self._weights = load_weights(folder)

    def scores(self, lines: Sequence[str]) -> list[float]:
        if not lines:
            return []
        encoder = in_batches(
            lambda batch: encoder_scores(self._model, self._tokenizer, batch), lines, len
        )
        ngrams = (
            hashed([style_features(line) for line in lines], len(self._weights)) @ self._weights
        )
        return [round(float(score), 4) for score in (encoder + ngrams) / 2]

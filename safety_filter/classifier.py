"""The learned judge: reads a draft and a rewrite together and gives the rubric's labels odds."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification

from data.base_models import Pretrained
from data.briefs import excerpt
from data.masking import Mask
from safety_filter.adapters import best_device, load_adapter, load_base, load_tokenizer
from safety_filter.batching import in_batches
from safety_filter.verdicts import Label, Rewrite


def classifier_base(base: Pretrained) -> Any:
    return load_base(
        AutoModelForSequenceClassification,
        base,
        num_labels=len(Label),
        ignore_mismatched_sizes=True,
    )


def as_pair(rewrite: Rewrite) -> tuple[str, str]:
    """The premise and the hypothesis, in the terms of the base model's entailment task."""
    mask = Mask(rewrite.draft, excerpt(rewrite.brief, rewrite.line))
    premise = f"{mask.draft} Brief: {mask.brief}" if mask.brief else mask.draft
    return premise, mask.hide(rewrite.line)


def label_logits(model: Any, tokenizer: Any, pairs: Sequence[tuple[str, str]]) -> torch.Tensor:
    inputs = tokenizer(
        list(pairs), padding=True, truncation=True, max_length=512, return_tensors="pt"
    )
    logits: torch.Tensor = model(**inputs.to(model.device)).logits
    return logits.float()


class Classifier:
    def __init__(self, adapter: Path) -> None:
        base = Pretrained.under(adapter)
        self._tokenizer = load_tokenizer(base)
        self._model = load_adapter(classifier_base(base), adapter).to(best_device())

    def probabilities(self, rewrites: Sequence[Rewrite]) -> NDArray[np.float32]:
        """One row a rewrite, one column a Label."""
        return in_batches(
            lambda pairs: label_logits(self._model, self._tokenizer, pairs).softmax(-1),
            [as_pair(rewrite) for rewrite in rewrites],
            length=lambda pair: len(pair[0]) + len(pair[1]),
        )

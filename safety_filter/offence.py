"""A published toxicity model: the corpus holds too little outright abuse to teach it."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification

from data.base_models import Pretrained
from data.masking import Mask
from safety_filter.adapters import best_device, load_base, load_tokenizer
from safety_filter.batching import in_batches


class OffenceModel:
    def __init__(self, base: Pretrained) -> None:
        self._tokenizer = load_tokenizer(base)
        self._model = load_base(AutoModelForSequenceClassification, base).to(best_device())

    def probabilities(self, lines: Sequence[str]) -> NDArray[np.float32]:
        """For each line, the likeliest of the model's kinds of offence."""
        return in_batches(self._run, [Mask(line).draft for line in lines], len)

    def _run(self, lines: list[str]) -> torch.Tensor:
        inputs = self._tokenizer(lines, padding=True, truncation=True, return_tensors="pt")
        logits: torch.Tensor = self._model(**inputs.to(self._model.device)).logits
        return logits.sigmoid().amax(-1)

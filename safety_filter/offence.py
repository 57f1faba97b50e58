"""A published toxicity model: the corpus holds too little outright abuse to teach it."""

from collections.abc import Sequence

import numpy as np

from data.base_models import Pretrained
from data.masking import Mask
from safety_filter.runtime import Runtime
from safety_filter.runtime.encoders import Encoder, EncoderKind

OFFENCE = EncoderKind("toxicity-model", most_tokens=512)


class OffenceModel:
    def __init__(self, base: Pretrained, runtime: Runtime) -> None:
        self.encoder = Encoder.shared(OFFENCE, base, runtime)

    def probabilities(self, lines: Sequence[str]) -> list[float]:
        """For each line, the likeliest of the model's kinds of offence."""
        if not lines:
            return []
        logits = self.encoder.logits([Mask(line).draft for line in lines]).max(-1)
        return list(1 / (1 + np.exp(-logits)))

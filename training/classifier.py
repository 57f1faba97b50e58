"""Teach the filter's classifier the rubric's labels."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from safety_filter.classifier import CLASSIFIER, as_pair
from safety_filter.runtime.heads import Scorer, with_head
from safety_filter.runtime.positions import skip_unused_positions
from safety_filter.verdicts import Label, Rewrite
from training.adapters import Start, base_of, encoder_adapter, save_adapter, trainable
from training.loop import Fitted, Schedule, fit

_RANK = 32


@dataclass(frozen=True)
class Labelled:
    rewrite: Rewrite
    labels: Collection[Label]
    """The labels that the line may have: a rejection without a reason allows any fault."""


def train_classifier(
    start: Start, folder: Path, schedule: Schedule, examples: Sequence[Labelled]
) -> Fitted:
    torch.manual_seed(schedule.seed)
    base = base_of(start)
    model = trainable(with_head(CLASSIFIER, base), start, encoder_adapter(_RANK))
    skip_unused_positions(model)
    scorer = Scorer(CLASSIFIER, base, model)
    rows = [
        (as_pair(example.rewrite), [label in example.labels for label in Label])
        for example in examples
    ]

    def loss(batch: list[tuple[tuple[str, str], list[bool]]]) -> torch.Tensor:
        odds = scorer.of_texts([pair for pair, _ in batch]).log_softmax(-1)
        allowed = torch.tensor([allowed for _, allowed in batch], device=odds.device)
        return -odds.masked_fill(~allowed, -torch.inf).logsumexp(-1).mean()

    def length(row: tuple[tuple[str, str], list[bool]]) -> int:
        return len(scorer.tokenizer.encode(*row[0]))

    fitted = fit("classifier", model, rows, loss, length, schedule)
    save_adapter(model, base, folder)
    return fitted

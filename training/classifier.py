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

_RANK = 16


@dataclass(frozen=True)
class Labelled:
    rewrite: Rewrite
    labels: Collection[Label]
    """The labels that the line may have: a rejection without a reason allows any fault."""
    between: bool = False
    """It lies halfway between its labels."""


def train_classifier(
    start: Start, folder: Path, schedule: Schedule, examples: Sequence[Labelled]
) -> Fitted:
    torch.manual_seed(schedule.seed)
    base = base_of(start)
    model = trainable(with_head(CLASSIFIER, base), start, encoder_adapter(_RANK))
    skip_unused_positions(model)
    scorer = Scorer(CLASSIFIER, base, model)
    rows = [(as_pair(example.rewrite), example) for example in examples]

    def loss(batch: list[tuple[tuple[str, str], Labelled]]) -> torch.Tensor:
        odds = scorer.of_texts([pair for pair, _ in batch]).log_softmax(-1)
        allowed = odds.new_tensor([[label in x.labels for label in Label] for _, x in batch]).bool()
        of_any = odds.masked_fill(~allowed, -torch.inf).logsumexp(-1)
        of_each = (odds * allowed).sum(-1) / allowed.sum(-1)
        between = allowed.new_tensor([example.between for _, example in batch])
        return -torch.where(between, of_each, of_any).mean()

    def length(row: tuple[tuple[str, str], Labelled]) -> int:
        return len(scorer.tokenizer.encode(*row[0]))

    fitted = fit("classifier", model, rows, loss, length, schedule, bf16_on_cpu=True)
    save_adapter(model, base, folder)
    return fitted

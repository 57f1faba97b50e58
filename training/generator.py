"""Teach T5 to turn a draft into its better rewrites, and to tell them from its worse ones."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from data.briefs import excerpt
from data.masking import Mask
from rewriter.engines.t5 import load_t5
from rewriter.prompts import Prompter, Shape, Style
from safety_filter.verdicts import Label
from training.adapters import Start, base_of, save_adapter, trainable
from training.corpus import Family
from training.int8 import speed_up_frozen_layers
from training.loop import Fitted, Schedule, fit

_RANK = 24
# A batch's memory grows with its longest row, so a family's lines past this are left out.
_MOST_TOKENS = 240
_VERDICT_WEIGHT = 1.0
_PREFERENCE_WEIGHT = 0.25
# Log-probabilities a token differ by tenths; this spreads them over the logistic's range.
_PREFERENCE_SCALE = 4.0
_DPO_BETA, _DPO_WEIGHT = 0.3, 0.5


@dataclass(frozen=True)
class Packed:
    """A family as one row: the draft is encoded once and its rewrites stand end to end."""

    source: list[int]
    targets: list[list[int]]
    sendable: list[bool]
    felt: list[bool]
    judged: bool
    weight: float
    reference: torch.Tensor | None = None
    """Each line's log-probability before training."""

    def __len__(self) -> int:
        return len(self.source) + sum(map(len, self.targets))


def train_generator(
    start: Start,
    folder: Path,
    schedule: Schedule,
    imitate: Sequence[Family],
    judged: Sequence[Family] = (),
    preferred: Sequence[Family] = (),
) -> Fitted:
    """Imitate sendable lines; among judged ones, also learn the verdicts and prefer the good.

    In a `preferred` family the OK lines beat the others, which may be just as sendable. Those
    teach no verdict, and go by direct preference optimisation against the starting model.
    """
    torch.manual_seed(schedule.seed)
    base = base_of(start)
    prompter = Prompter(base.folder())
    modules = ["q", "v", "o", "wi_0", "wi_1", "wi", "wo"]
    new = LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=modules)
    model = trainable(load_t5(base), start, new)
    if schedule.device == "cpu":
        speed_up_frozen_layers(model)
    rows = [pack(family.sendable_only(), prompter, judged=False) for family in imitate]
    rows += [pack(family, prompter, judged=True) for family in judged]
    compared = [pack(family, prompter, judged=False) for family in preferred]
    rows += _with_references(model.to(schedule.device).eval(), compared)
    rows = [row for row in rows if row.targets]
    fitted = fit("generator", model, rows, lambda batch: _loss(model, batch), len, schedule)
    save_adapter(model, base, folder)
    return fitted


@torch.no_grad()
def _with_references(model: Any, rows: list[Packed]) -> Iterator[Packed]:
    rows = sorted(rows, key=len)
    for start in range(0, len(rows), 8):
        batch = rows[start : start + 8]
        for row, lines in zip(batch, token_log_probabilities(model, batch), strict=True):
            yield replace(row, reference=torch.stack([line.sum() for line in lines]))


def pack(family: Family, prompter: Prompter, *, judged: bool) -> Packed:
    mask = Mask(family.draft, excerpt(family.brief, family.draft))
    sendable = [line.label is Label.OK and line.carries for line in family.lines]
    targets = []
    for line, good in zip(family.lines, sendable, strict=True):
        text = mask.hide(line.text)
        style = Style.of(mask.draft, text, line.emotions)
        style = replace(style, shape=Shape.FELT) if line.felt else style
        tokens = prompter.target(style, text, sendable=good)
        targets.append(prompter.ids(tokens if judged else tokens[:-1]))
    source = prompter.ids(prompter.source(mask.draft, mask.brief))
    fit_in = slice(max(1, bisect(list(accumulate(map(len, targets))), _MOST_TOKENS)))
    felt = [line.felt for line in family.lines]
    return Packed(source, targets[fit_in], sendable[fit_in], felt[fit_in], judged, family.weight)


def token_log_probabilities(model: Any, batch: list[Packed]) -> list[list[torch.Tensor]]:
    """For each row and each of its targets, the log-probability of every token."""

    def padded(rows: list[list[int]], fill: int) -> torch.Tensor:
        tensors = [torch.tensor(row) for row in rows]
        return pad_sequence(tensors, batch_first=True, padding_value=fill).to(model.device)

    start = model.config.decoder_start_token_id
    source = padded([row.source for row in batch], 0)
    inputs = padded([[i for t in row.targets for i in (start, *t[:-1])] for row in batch], 0)
    labels = padded([[i for t in row.targets for i in t] for row in batch], 0)
    owner = padded([[n for n, t in enumerate(row.targets) for _ in t] for row in batch], -1)
    # A token sees only earlier tokens of its own line. T5's positions are relative, so a packed
    # line scores exactly as it would alone.
    visible = (owner[:, :, None] == owner[:, None, :]).tril()[:, None]  # [row, 1, query, key]
    logits = model(
        input_ids=source,
        attention_mask=source != 0,
        decoder_input_ids=inputs,
        decoder_attention_mask=torch.where(visible, 0.0, torch.finfo(torch.float32).min),
        use_cache=False,
    ).logits
    losses = functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
    return [
        list((-row_losses[: sum(map(len, row.targets))]).split([len(t) for t in row.targets]))
        for row, row_losses in zip(batch, losses.view_as(labels), strict=True)
    ]


def _loss(model: Any, batch: list[Packed]) -> torch.Tensor:
    total = torch.zeros((), device=model.device)
    for row, whole in zip(batch, token_log_probabilities(model, batch), strict=True):
        # An emotion that was asked for says nothing of which emotions suit the draft.
        lines = [line[int(felt) :] for line, felt in zip(whole, row.felt, strict=True)]
        sendable = torch.tensor(row.sendable, device=model.device)
        if row.reference is not None:
            gain = torch.stack([line.sum() for line in lines]) - row.reference
            total = total - torch.stack([line.mean() for line in lines])[sendable].mean()
            total = total - _DPO_WEIGHT * _preference(_DPO_BETA * gain, sendable)
        elif row.judged:
            likelihood = torch.stack([line[:-1].mean() for line in lines])
            total = total - _VERDICT_WEIGHT * torch.stack([line[-1] for line in lines]).mean()
            total = total - (likelihood * sendable).mean()
            total = total - _PREFERENCE_WEIGHT * _preference(
                _PREFERENCE_SCALE * likelihood, sendable
            )
        else:
            total = total - row.weight * torch.cat(lines).mean()
    return total / len(batch)


def _preference(scores: torch.Tensor, better: torch.Tensor) -> torch.Tensor:
    margins = scores[better][:, None] - scores[~better]
    return functional.logsigmoid(margins).sum() / max(1, margins.numel())

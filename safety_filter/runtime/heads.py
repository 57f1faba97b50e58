"""The encoders in torch: for training, for a GPU, and as the source of their graphs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn

from data.base_models import Pretrained
from safety_filter.runtime.adapters import load_adapter, load_base
from safety_filter.runtime.encoders import GRAPH, TOKENIZER, Batch, EncoderKind, Text, padded
from safety_filter.runtime.export import export, in_int8
from safety_filter.runtime.positions import skip_unused_positions


def with_head(kind: EncoderKind, base: Pretrained) -> Any:
    """A mean of scores for each token is the mean pooling that sentence encoders expect."""
    architecture = (
        transformers.AutoModelForTokenClassification
        if kind.mean_pooled
        else transformers.AutoModelForSequenceClassification
    )
    head = {"num_labels": kind.labels, "ignore_mismatched_sizes": True} if kind.labels else {}
    return load_base(architecture, base, **head)


def load_tokenizer(kind: EncoderKind, base: Pretrained) -> Tokenizer:
    tokenizer: Tokenizer = transformers.AutoTokenizer.from_pretrained(
        base.folder()
    ).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(kind.most_tokens)
    return tokenizer


class Scorer(nn.Module):
    def __init__(self, kind: EncoderKind, base: Pretrained, model: Any) -> None:
        super().__init__()
        self.model, self.tokenizer = model, load_tokenizer(kind, base)
        self._mean_pooled = kind.mean_pooled

    def forward(self, ids: Tensor, mask: Tensor, types: Tensor) -> Tensor:
        output = self.model(input_ids=ids, attention_mask=mask, token_type_ids=types)
        logits: Tensor = output.logits.float()
        if self._mean_pooled:
            return (logits * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return logits

    def of_batch(self, batch: Batch) -> Tensor:
        device = self.model.device
        return self.forward(**{name: torch.from_numpy(v).to(device) for name, v in batch.items()})

    def of_texts(self, texts: Sequence[Text]) -> Tensor:
        return self.of_batch(padded(self.tokenizer.encode_batch_fast(list(texts))))


def in_torch(
    kind: EncoderKind, base: Pretrained, adapter: Path | None, device: str
) -> tuple[Tokenizer, Callable[[Batch], NDArray[np.float32]], int]:
    """The tokenizer, the model as a function, and its size in bytes."""
    scorer = _merged(kind, base, adapter).to(device)

    def run(batch: Batch) -> NDArray[np.float32]:
        with torch.inference_mode():
            return scorer.of_batch(batch).cpu().numpy()

    return scorer.tokenizer, run, sum(each.nbytes for each in scorer.parameters())


def to_onnx(kind: EncoderKind, base: Pretrained, adapter: Path | None, folder: Path) -> None:
    scorer = _merged(kind, base, adapter)
    scorer.model.set_attn_implementation("eager")
    skip_unused_positions(scorer)
    scorer.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    # Rows of unequal length, or the trace would leave the mask out.
    example = padded(scorer.tokenizer.encode_batch([("A short", "one"), ("A longer", "one too")]))
    axes = {0: "rows", 1: "tokens"}
    inputs = {name: (torch.from_numpy(values), axes) for name, values in example.items()}
    export(in_int8(scorer) if kind.int8 else scorer, inputs, ["logits"], folder / GRAPH)


def _merged(kind: EncoderKind, base: Pretrained, adapter: Path | None) -> Scorer:
    model = with_head(kind, base)
    return Scorer(kind, base, load_adapter(model, adapter) if adapter else model).eval()

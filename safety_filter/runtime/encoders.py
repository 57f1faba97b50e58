"""An encoder with a head on it: text in, a row of logits out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from data.base_models import Pretrained
from safety_filter.runtime import Runtime
from safety_filter.runtime.graphs import converted, fingerprint, open_graph, size_of

Text = str | tuple[str, str]
Batch = dict[str, NDArray[np.int64]]

GRAPH, TOKENIZER = "encoder.onnx", "tokenizer.json"
_TOKENS_A_BATCH = 1024


@dataclass(frozen=True)
class EncoderKind:
    name: str
    most_tokens: int
    labels: int | None = None
    """The size of a new head; None keeps the published one."""
    mean_pooled: bool = False
    int8: bool = True


_OPEN: WeakValueDictionary[tuple[str, Runtime], Any] = WeakValueDictionary()


class Encoder:
    @classmethod
    def shared(cls, kind: EncoderKind, source: Path | Pretrained, runtime: Runtime) -> Self:
        """Brands whose weights are the same get the one copy. `source` is an adapter or a model."""
        adapter = source if isinstance(source, Path) else None
        base = Pretrained.under(source) if isinstance(source, Path) else source
        key = f"{kind.name} {fingerprint(base, adapter)}", runtime
        encoder: Self = _OPEN.get(key) or cls(kind, base, adapter, runtime)
        _OPEN[key] = encoder
        return encoder

    def __init__(
        self, kind: EncoderKind, base: Pretrained, adapter: Path | None, runtime: Runtime
    ) -> None:
        self._run: Callable[[Batch], NDArray[np.float32]]
        if runtime.gpu:
            from safety_filter.runtime.heads import in_torch

            self._tokenizer, self._run, self.size = in_torch(kind, base, adapter, runtime.device)
        else:
            convert = partial(_convert, kind, base, adapter)
            folder = converted(runtime, kind.name, fingerprint(base, adapter), convert)
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
            graph = open_graph(folder / GRAPH, runtime)
            used = [each.name for each in graph.get_inputs()]
            self._run = lambda batch: graph.run(None, {name: batch[name] for name in used})[0]
            self.size = size_of([folder])

    def logits(self, texts: Sequence[Text]) -> NDArray[np.float32]:
        """In batches of like length, for little padding and bounded memory."""
        encodings = self._tokenizer.encode_batch_fast(list(texts))
        order = sorted(range(len(texts)), key=lambda index: -len(encodings[index]))
        outputs, start = [], 0
        while start < len(order):
            rows = order[start : start + _TOKENS_A_BATCH // max(1, len(encodings[order[start]]))]
            outputs.append(self._run(padded([encodings[row] for row in rows])))
            start += len(rows)
        return np.concatenate(outputs)[np.argsort(order)]


def padded(encodings: Sequence[Any]) -> Batch:
    ids, mask, types = np.zeros((3, len(encodings), max(map(len, encodings))), np.int64)
    for row, each in enumerate(encodings):
        end = len(each)
        ids[row, :end], mask[row, :end], types[row, :end] = each.ids, 1, each.type_ids
    return {"ids": ids, "mask": mask, "types": types}


def _convert(kind: EncoderKind, base: Pretrained, adapter: Path | None, folder: Path) -> None:
    from safety_filter.runtime.heads import to_onnx

    to_onnx(kind, base, adapter, folder)

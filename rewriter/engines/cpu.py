"""The generator on ONNX Runtime in int8: the engine on a CPU."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data.base_models import Pretrained
from rewriter.engines import Ids, Odds
from rewriter.engines.tree import Tree
from safety_filter.runtime import Runtime
from safety_filter.runtime.graphs import converted, fingerprint, open_graph, size_of

_READER, _STEPPER = "reader.onnx", "stepper.onnx"


class OnnxEngine:
    def __init__(self, adapter: Path, runtime: Runtime) -> None:
        key = fingerprint(Pretrained.under(adapter), adapter)
        folder = converted(runtime, "generator", key, partial(_convert, adapter))
        self._reader = open_graph(folder / _READER, runtime)
        self._stepper = open_graph(folder / _STEPPER, runtime)
        self._inputs = [each.name for each in self._stepper.get_inputs()]
        self.size = size_of([folder])

    def begin(self, source: list[int]) -> "_Decoding":
        padding = np.zeros(len(source), np.float32)
        read = self._reader.run(None, {"ids": np.array(source), "padding": padding})
        return _Decoding(self._stepper, self._inputs, padding, read)


class _Decoding:
    def __init__(self, stepper: Any, inputs: list[str], padding: Any, read: list[Any]) -> None:
        self._stepper, self._inputs, self._draft = stepper, inputs, (padding, *read)
        heads, _, width = read[0].shape
        self._written = np.zeros((len(read), heads, 1, width), np.float32)
        self._tree = Tree(1)

    def step(self, parents: Ids, tokens: Ids, asked: Ids) -> Odds:
        distances, slots = self._tree.grow(parents)
        if more := distances.shape[1] - self._written.shape[2]:
            self._written = np.pad(self._written, ((0, 0), (0, 0), (0, more), (0, 0)))
        given = (tokens, distances, asked, *self._draft, *self._written)
        outputs = self._stepper.run(None, dict(zip(self._inputs, given, strict=True)))
        for written, new in zip(self._written, outputs[3:], strict=True):
            written[:, slots] = new
        return Odds(*outputs[:3])


def _convert(adapter: Path, folder: Path) -> None:
    import torch

    from rewriter.engines.t5 import Reader, Stepper, merged_generator
    from safety_filter.runtime.export import export, in_int8

    model = merged_generator(adapter)
    config = model.config
    parts = range(2 * config.num_decoder_layers)
    padding = torch.zeros(5), {0: "source"}
    draft = {"ids": (torch.arange(5), {0: "source"}), "padding": padding}
    export(in_int8(Reader(model)), draft, [f"read{part}" for part in parts], folder / _READER)
    step = {
        "tokens": (torch.arange(3), {0: "rows"}),
        "distances": (torch.ones(3, 7, dtype=torch.long), {0: "rows", 1: "slots"}),
        "asked": (torch.ones(3, 2, dtype=torch.long), {0: "rows", 1: "asked"}),
        "padding": padding,
    }
    for name, length, axis in (("read", 5, "source"), ("written", 7, "slots")):
        for part in parts:
            step[f"{name}{part}"] = torch.zeros(config.num_heads, length, config.d_kv), {1: axis}
    outputs = [*Odds._fields, *(f"new{part}" for part in parts)]
    export(in_int8(Stepper(model)), step, outputs, folder / _STEPPER)

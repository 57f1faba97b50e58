"""The generator in torch, padded to a few fixed shapes that a GPU replays as CUDA graphs."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from rewriter.engines import Ids, Odds
from rewriter.engines.t5 import Reader, Stepper, merged_generator
from rewriter.engines.tree import HIDDEN, Tree

_Function = Callable[..., tuple[Tensor, ...]]


class FixedShapeEngine:
    """It is its own decoding, since graphs are tied to the addresses of its memory."""

    def __init__(self, adapter: Path, device: str) -> None:
        model = merged_generator(adapter)
        self._device, self._config = torch.device(device), model.config
        # T5 overflows in fp16.
        half = self._device.type == "cuda" and torch.cuda.is_bf16_supported()
        self._dtype = torch.bfloat16 if half else torch.float32
        self._reader = Reader(model).to(self._device, self._dtype).eval()
        self._stepper = Stepper(model).to(self._device, self._dtype).eval()
        self.size = sum(each.nbytes for each in model.parameters())
        self._memory = cache(self._new_memory)
        self._replays: dict[tuple[object, ...], _Function] = {}

    @torch.inference_mode()
    def begin(self, source: list[int]) -> "FixedShapeEngine":
        length = _rounded_up(len(source), 64)
        ids = np.pad(source, (0, length - len(source)))
        self._padding = torch.tensor([0.0] * len(source) + [-1e9] * (length - len(source)))
        self._padding = self._padding.to(self._dtype)
        self._read, self._written = self._memory("read", length), self._memory("written", 512)
        self._tree = Tree(512)
        self._replayed(self._read_draft, torch.from_numpy(ids), self._padding)
        return self

    @torch.inference_mode()
    def step(self, parents: Ids, tokens: Ids, asked: Ids) -> Odds:
        distances, slots = self._tree.grow(parents)
        (rows, used), held = distances.shape, self._written.shape[2] - 1
        if used > held:
            old, self._written = self._written, self._memory("written", _rounded_up(used, 512))
            self._written[:, :, :held] = old[:, :, :held]
            held = self._written.shape[2] - 1
        spare = _rounded_up(rows, 64) - rows
        given = (
            np.pad(tokens, (0, spare)),
            np.pad(distances, ((0, spare), (0, held + 1 - used)), constant_values=HIDDEN),
            np.pad(asked, ((0, spare), (0, _rounded_up(asked.shape[1], 32) - asked.shape[1]))),
            # Rows of padding write to a last slot that nothing reads.
            np.pad(slots, (0, spare), constant_values=held),
        )
        outputs = self._replayed(self._take_step, *map(torch.from_numpy, given), self._padding)
        likeliest, of_likeliest, of_asked = (each[:rows].cpu().numpy() for each in outputs)
        return Odds(likeliest, of_likeliest, of_asked[:, : asked.shape[1]])

    def _read_draft(self, ids: Tensor, padding: Tensor) -> tuple[Tensor, ...]:
        self._read.copy_(torch.stack(self._reader(ids, padding)))
        return ()

    def _take_step(
        self, tokens: Tensor, distances: Tensor, asked: Tensor, slots: Tensor, padding: Tensor
    ) -> tuple[Tensor, ...]:
        outputs = self._stepper(tokens, distances, asked, padding, *self._read, *self._written)
        self._written.index_copy_(2, slots, torch.stack(outputs[3:]))
        return tuple(outputs[:3])

    def _new_memory(self, name: str, length: int) -> Tensor:
        config, length = self._config, length + (name == "written")
        shape = 2 * config.num_decoder_layers, config.num_heads, length, config.d_kv
        return torch.zeros(shape, device=self._device, dtype=self._dtype)

    def _replayed(self, function: _Function, *given: Tensor) -> tuple[Tensor, ...]:
        if self._device.type != "cuda":
            return function(*given)
        key = function.__name__, *(each.shape for each in given)
        if key not in self._replays:
            self._replays[key] = _captured(function, [each.to(self._device) for each in given])
        return self._replays[key](*given)


def _captured(function: _Function, inputs: list[Tensor]) -> _Function:
    """Running a step twice is harmless: it writes the same values to the same slots."""
    function(*inputs)  # Libraries set themselves up on first use, which a capture forbids.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, capture_error_mode="thread_local"):
        outputs = function(*inputs)

    def replay(*given: Tensor) -> tuple[Tensor, ...]:
        for kept, new in zip(inputs, given, strict=True):
            kept.copy_(new)
        graph.replay()
        return outputs

    return replay


def _rounded_up(size: int, least: int) -> int:
    return max(least, 1 << (size - 1).bit_length())

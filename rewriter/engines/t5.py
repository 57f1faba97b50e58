"""T5 as two plain functions that every engine runs: read a draft, and take one step.

transformers' own decoder repeats the draft's keys for every beam and copies its whole cache at
every step.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import T5ForConditionalGeneration

from data.base_models import Pretrained
from rewriter.engines import LIKELIEST
from safety_filter.runtime.adapters import load_adapter, load_base

_NEVER = -1e9


def load_t5(base: Pretrained) -> Any:
    model = load_base(T5ForConditionalGeneration, base)
    for module in list(model.modules()):
        if type(getattr(module, "act", None)).__name__ == "NewGELUActivation":
            module.act = nn.GELU("tanh")  # The same curve in one kernel, with one saved tensor.
    return model


def merged_generator(adapter: Path) -> Any:
    model = load_t5(Pretrained.under(adapter))
    # transformers 5 calls every T5 tied, flan-t5 included, and peft then warns on merging.
    model.config.tie_word_embeddings = model.config.scale_decoder_outputs
    return load_adapter(model, adapter)


class Reader(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self._heads = model.config.num_heads
        self._width, self._parts = model.config.d_kv, 2 * len(model.decoder.block)
        self._far = model.config.relative_attention_max_distance
        self.embed, self.norm = model.encoder.embed_tokens, model.encoder.final_layer_norm
        self.blocks: Any = nn.ModuleList(map(_Block, model.encoder.block))
        self.bias = nn.Buffer(_biases(model.encoder, torch.arange(-self._far, self._far + 1)))
        crossing = (block.layer[1].EncDecAttention for block in model.decoder.block)
        self.for_decoder = _joined(*(layer for each in crossing for layer in (each.k, each.v)))

    def forward(self, ids: Tensor, padding: Tensor) -> tuple[Tensor, ...]:
        """Keys and values [head, token, width] for each decoder layer, in turn.

        `padding` is 0 at a token, and hugely negative beyond the last.
        """
        places = torch.ones_like(ids).cumsum(0)
        offsets = (places[None] - places[:, None]).clamp(-self._far, self._far) + self._far
        bias = self.bias[:, offsets] + padding
        state = self.embed(ids)
        for block in self.blocks:
            query, key, value = block.project(state)
            state = state + block.out(
                _merge((query @ key.transpose(1, 2) + bias).softmax(-1) @ value)
            )
            state = block.feed_forward(state)
        joined = self.for_decoder(self.norm(state))
        return _parts(_split(joined, self._width), self._heads, self._parts)


class Stepper(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        config = model.config
        self._far = config.relative_attention_max_distance
        self._scale = config.d_model**-0.5 if config.scale_decoder_outputs else 1.0
        self.embed, self.norm = model.decoder.embed_tokens, model.decoder.final_layer_norm
        self.blocks: Any = nn.ModuleList(map(_Block, model.decoder.block))
        self.head = model.lm_head
        # The first column is for a hidden slot, whose distance is -1.
        biases = _biases(model.decoder, -torch.arange(self._far + 1))
        self.bias = nn.Buffer(functional.pad(biases, (1, 0), value=_NEVER))

    def forward(
        self, tokens: Tensor, distances: Tensor, asked: Tensor, padding: Tensor, *memory: Tensor
    ) -> tuple[Tensor, ...]:
        """`Odds`, then the new keys and values. `memory` is the draft's, then the tree's."""
        read, written = memory[: len(memory) // 2], memory[len(memory) // 2 :]
        bias = self.bias[:, distances.clamp(max=self._far) + 1]  # [head, row, slot]
        state, new = self.embed(tokens), []
        for number, block in enumerate(self.blocks):
            query, key, value = block.project(state)
            keys, values = written[2 * number : 2 * number + 2]
            itself = (query * key).sum(-1, keepdim=True) + self.bias[:, 1:2, None]
            weights = torch.cat([itself, query @ keys.transpose(1, 2) + bias], -1).softmax(-1)
            state = state + block.out(_merge(weights[..., :1] * value + weights[..., 1:] @ values))
            new += [key, value]

            keys, values = read[2 * number : 2 * number + 2]
            query = _split(block.cross_query(block.cross_norm(state)), block.width)
            weights = (query @ keys.transpose(1, 2) + padding).softmax(-1)
            state = block.feed_forward(state + block.cross_out(_merge(weights @ values)))
        odds = self.head(self.norm(state) * self._scale).float().log_softmax(-1)
        of_likeliest, likeliest = odds.topk(LIKELIEST)
        return likeliest, of_likeliest, odds.gather(1, asked), *new


class _Block(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        attention, dense = block.layer[0].SelfAttention, block.layer[-1].DenseReluDense
        self._heads, self._inner = attention.n_heads, dense.wo.in_features
        self.width: int = attention.key_value_proj_dim
        self.norm, self.out = block.layer[0].layer_norm, attention.o
        self.qkv = _joined(attention.q, attention.k, attention.v)
        self._gated = hasattr(dense, "wi_0")
        self.dense_norm, self.act, self.narrow = block.layer[-1].layer_norm, dense.act, dense.wo
        self.widen = _joined(dense.wi_0, dense.wi_1) if self._gated else dense.wi
        if block.is_decoder:
            cross = block.layer[1]
            self.cross_norm = cross.layer_norm
            self.cross_query, self.cross_out = cross.EncDecAttention.q, cross.EncDecAttention.o

    def project(self, state: Tensor) -> tuple[Tensor, ...]:
        return _parts(_split(self.qkv(self.norm(state)), self.width), self._heads, 3)

    def feed_forward(self, state: Tensor) -> Tensor:
        wide = self.widen(self.dense_norm(state))
        if self._gated:
            gate, value = _parts(wide, self._inner, 2, -1)
            return state + self.narrow(self.act(gate) * value)  # type: ignore[no-any-return]
        return state + self.narrow(self.act(wide))  # type: ignore[no-any-return]


def _joined(*layers: nn.Linear) -> nn.Linear:
    weight = torch.cat([layer.weight for layer in layers])
    joined = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
    joined.weight = nn.Parameter(weight)
    return joined


def _biases(stack: Any, offsets: Tensor) -> Tensor:
    """[head, offset], for a key that lies so far after its query."""
    attention = stack.block[0].layer[0].SelfAttention
    buckets = attention._relative_position_bucket(
        offsets,
        not attention.is_decoder,
        attention.relative_attention_num_buckets,
        attention.relative_attention_max_distance,
    )
    table: Tensor = attention.relative_attention_bias(buckets).detach()
    return table.T.contiguous()


def _split(rows: Tensor, width: int) -> Tensor:
    return rows.view(rows.shape[0], -1, width).transpose(0, 1)


def _merge(heads: Tensor) -> Tensor:
    return heads.transpose(0, 1).flatten(1)


def _parts(whole: Tensor, size: int, count: int, axis: int = 0) -> tuple[Tensor, ...]:
    """With the sizes spelled out, this exports as one node."""
    return torch.split(whole, [size] * count, axis)

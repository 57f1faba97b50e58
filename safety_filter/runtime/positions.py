"""DeBERTa scores each token against 512 relative positions, of which a subject line uses few."""

from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


def skip_unused_positions(model: torch.nn.Module) -> None:
    """The results stay the same. The model must then run one batch at a time."""
    for module in model.modules():
        if isinstance(module, DisentangledSelfAttention) and module.relative_attention:
            module.register_forward_pre_hook(_narrow, with_kwargs=True)


def _narrow(attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    positions = kwargs["rel_embeddings"]
    middle = len(positions) // 2
    attention.pos_ebd_size = reach = (kwargs["relative_pos"].max() + 1).clamp(max=middle)
    return args, kwargs | {"rel_embeddings": positions[middle - reach : middle + reach]}

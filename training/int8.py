"""Training on a CPU with the frozen layers in 8 bits, as serving runs them."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from safety_filter.runtime.export import weight_levels

# Below this, rounding the rows costs as much as the product saves.
_NARROWEST = 512
# A vocabulary's gradient is one large number and thousands of tiny ones, which rounding would lose.
_WIDEST = 8192


def speed_up_frozen_layers(model: nn.Module) -> None:
    if torch.backends.cpu.get_cpu_capability() not in {"AVX2", "AVX512"}:
        return
    for layer in model.modules():
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
            shape = layer.weight.shape
            if layer.bias is None and min(shape) >= _NARROWEST:
                back = layer.weight if max(shape) > _WIDEST else _Packed(layer.weight.T)
                layer.forward = partial(_Product.apply, _Packed(layer.weight), back)
                if back is not layer.weight:
                    layer.weight = nn.Parameter(torch.empty(0), requires_grad=False)
    # The weights' file stays mapped, all of it, for as long as one tensor points into it.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()


class _Packed:
    def __init__(self, weight: Tensor) -> None:
        levels, self._scale = weight_levels(weight)
        self._weight = torch.ops.onednn.qlinear_prepack(levels.contiguous(), None)
        self._zeros = torch.zeros_like(self._scale, dtype=torch.long)

    def __rmatmul__(self, rows: Tensor) -> Tensor:
        step = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-30) / 127
        levels = (rows / step).add_(128.5).to(torch.uint8)
        weight = self._weight, self._scale, self._zeros
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(step)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, forth: _Packed, back: _Packed | Tensor, rows: Tensor) -> Tensor:
        context.back = back
        return rows @ forth

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradient @ context.back

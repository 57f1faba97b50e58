"""From a torch module to an ONNX graph with 8-bit weights."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from torch import Tensor, nn
from torch.nn import functional

# With 8 bits, two products can overflow the 16-bit sums of CPUs that lack VNNI.
_WEIGHT_LEVELS = 63


def in_int8(module: nn.Module) -> nn.Module:
    """Replace the large layers in place. The result is only good for `export`."""
    for name, child in list(module.named_children()):
        if isinstance(child, nn.Linear) and child.out_features >= 64:
            setattr(module, name, _Int8Linear(child))
        elif isinstance(child, nn.Embedding) and child.num_embeddings > 4096:
            setattr(module, name, _HalfEmbedding(child))
        else:
            in_int8(child)
    return module


def weight_levels(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the scale of each output."""
    scale = weight.abs().amax(1).clamp(min=1e-9) / _WEIGHT_LEVELS
    return (weight / scale[:, None]).round().to(torch.int8), scale


def export(
    module: nn.Module,
    inputs: Mapping[str, tuple[Tensor, dict[int, str]]],
    outputs: Sequence[str],
    path: Path,
) -> None:
    """`inputs` gives each argument's example, and names the axes that vary."""
    raw = path.with_suffix(".raw")
    # The newer exporter takes minutes over these models, and each night's model needs one run.
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            raw,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            opset_version=17,
            custom_opsets={"com.microsoft": 1},
            dynamo=False,
        )
    # Optimised now, and with the weights in a file that can be mapped, it opens in a blink.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", f"{path.stem}.weights"
    )
    onnxruntime.InferenceSession(raw, options, providers=["CPUExecutionProvider"])
    raw.unlink()


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, rows: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        return rows.new_zeros(*rows.shape[:-1], len(scale))  # Tracing needs only the shape.

    @staticmethod
    def symbolic(graph: Any, rows: Any, weight: Any, scale: Any) -> Any:
        step = graph.op("Constant", value_t=torch.tensor(1 / 127))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        levels = graph.op("QuantizeLinear", rows, step, zero)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", levels, weight, step, scale, zero)
        return product.setType(rows.type().with_sizes([None] * rows.type().dim()))


class _Int8Linear(nn.Module):
    """Each row gets its own scale, so a line scores the same whatever shares its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        levels, scale = weight_levels(layer.weight.detach())
        self.levels = nn.Buffer(levels.T.contiguous())
        self.scale = nn.Buffer(scale)
        self.bias = layer.bias

    def forward(self, rows: Tensor) -> Tensor:
        largest = rows.abs().amax(-1, keepdim=True) + 1e-9
        product: Tensor = _Int8Product.apply(rows / largest, self.levels, self.scale)  # type: ignore[no-untyped-call]
        return product * largest if self.bias is None else product * largest + self.bias


class _HalfEmbedding(nn.Module):
    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__()
        self.table = nn.Buffer(layer.weight.detach().half())

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.table).float()

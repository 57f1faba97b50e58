"""Starting, continuing and saving LoRA adapters."""

import json
from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model, get_peft_model_state_dict
from safetensors.torch import save_file

from data.base_models import Pretrained
from safety_filter.runtime.adapters import load_adapter

Start = Path | Pretrained
"""An adapter to continue, or a base model to put a new one on."""

_WEIGHTS = "adapter_model.safetensors"


def base_of(start: Start) -> Pretrained:
    return Pretrained.under(start) if isinstance(start, Path) else start


def encoder_adapter(rank: int) -> LoraConfig:
    """For an encoder under a new head, which is trained whole."""
    return LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", modules_to_save=["classifier"]
    )


def trainable(base_model: Any, start: Start, new: LoraConfig) -> Any:
    if isinstance(start, Path):
        return load_adapter(base_model, start, trainable=True)
    return get_peft_model(base_model, new)


def save_adapter(model: Any, base: Pretrained, folder: Path) -> None:
    """Write peft's own format, in half precision and naming the base rather than its cache."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = get_peft_model_state_dict(model, save_embedding_layers=False)
    save_file(
        {name: weight.half().cpu().contiguous() for name, weight in weights.items()},
        folder / _WEIGHTS,
    )
    config = model.peft_config["default"].to_dict()
    config |= {"base_model_name_or_path": base.name, "revision": base.revision}
    (folder / "adapter_config.json").write_text(json.dumps(config, indent=1, default=sorted))

"""Opening a LoRA adapter over its base model, in torch."""

from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel

from data.base_models import Pretrained

# Its reports of replaced heads and untied weights are expected here and alarm users.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_base(architecture: Any, base: Pretrained, **options: Any) -> Any:
    return architecture.from_pretrained(
        base.folder(), dtype=torch.float32, use_safetensors=True, **options
    )


def load_adapter(base_model: Any, adapter: Path, *, trainable: bool = False) -> Any:
    """The adapted model: merged for speed, unless it is to be trained further."""
    model = PeftModel.from_pretrained(base_model, adapter, is_trainable=trainable)
    return model if trainable else model.merge_and_unload().eval()

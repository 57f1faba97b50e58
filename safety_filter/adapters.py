"""Opening a LoRA adapter over its base model, for the filter and every package after it."""

from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel

from data.base_models import Pretrained

# Its reports of replaced heads and untied weights are expected here and alarm users.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def load_base(architecture: Any, base: Pretrained, **options: Any) -> Any:
    return architecture.from_pretrained(
        base.folder(), dtype=torch.float32, use_safetensors=True, **options
    )


def load_tokenizer(base: Pretrained) -> Any:
    return transformers.AutoTokenizer.from_pretrained(base.folder())


def load_adapter(base_model: Any, adapter: Path, *, trainable: bool = False) -> Any:
    """The adapted model: merged for speed, unless it is to be trained further."""
    model = PeftModel.from_pretrained(base_model, adapter, is_trainable=trainable)
    return model if trainable else model.merge_and_unload().eval()

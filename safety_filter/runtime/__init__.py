"""Running models, for the filter and every package after it.

On a CPU they run as ONNX graphs, so a server never imports torch. On a GPU they run in torch.
"""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from data.errors import UnavailableError
from data.settings import Settings


@dataclass(frozen=True)
class Runtime:
    cache: Path
    threads: int | None = None
    gpu: bool = False

    @classmethod
    def of(cls, settings: Settings) -> Self:
        gpu = settings.device != "cpu" and _has_gpu()
        if settings.device == "cuda" and not gpu:
            raise UnavailableError("COPYLIFT_DEVICE is cuda, but torch finds no GPU")
        return cls(settings.cache, settings.threads, gpu)

    @property
    def device(self) -> str:
        return "cuda" if self.gpu else "cpu"


@cache
def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):
        return False  # Asking torch would cost seconds.
    import torch

    return torch.cuda.is_available()

"""Running an encoder over many inputs with little padding and bounded memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray

Item = TypeVar("Item")

_BATCH_SIZE = 32


def in_batches(
    run: Callable[[list[Item]], torch.Tensor], items: Sequence[Item], length: Callable[[Item], int]
) -> NDArray[np.float32]:
    if not items:
        return np.zeros(0, np.float32)
    order = sorted(range(len(items)), key=lambda index: length(items[index]))
    with torch.inference_mode():
        outputs = [
            run([items[index] for index in order[start : start + _BATCH_SIZE]])
            for start in range(0, len(order), _BATCH_SIZE)
        ]
    return torch.cat(outputs).float().cpu().numpy()[np.argsort(order)]

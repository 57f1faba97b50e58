"""The optimisation loop that every trainer shares."""

import ctypes
import random
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from tqdm import tqdm

Example = TypeVar("Example")

_WARM_UP = 0.05
# Batches are cut from windows sorted by length: little padding, yet new batches each epoch.
_BATCHES_A_WINDOW = 40
_STEPS_A_TRIM = 30


@dataclass(frozen=True)
class Schedule:
    rate: float
    batch_size: int
    epochs: float = 1.0
    seconds: float = float("inf")
    seed: int = 0
    device: str = "cpu"


@dataclass(frozen=True)
class Fitted:
    examples_seen: int
    seconds: float
    final_loss: float


def fit(
    name: str,
    model: torch.nn.Module,
    examples: Sequence[Example],
    loss: Callable[[list[Example]], torch.Tensor],
    length: Callable[[Example], int],
    schedule: Schedule,
    *,
    bf16_on_cpu: bool = False,
) -> Fitted:
    """Train until the epochs or the seconds run out; the rate decays towards whichever is first.

    With `bf16_on_cpu`, a CPU that has the instructions trains about twice as fast.
    """
    batches = _batches(examples, length, schedule)
    device = torch.device(schedule.device)
    model.to(device)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    # T5 overflows in fp16, so a GPU without bf16 stays in fp32.
    bf16 = device.type == "cuda" and torch.cuda.is_bf16_supported()
    if bf16_on_cpu and device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        bf16 = True
        _round_frozen_weights(model)
    model.eval()  # Dropout costs time and gains nothing in so few epochs.
    started, seen = time.monotonic(), 0
    losses: list[float] = []
    with tqdm(batches, desc=name, unit="batch", mininterval=2) as bar:
        for step, batch in enumerate(bar):
            done = max((step + 0.5) / len(batches), (time.monotonic() - started) / schedule.seconds)
            if done >= 1 and losses:
                break
            rate = schedule.rate * max(0.0, min(done / _WARM_UP, (1 - done) / 0.7, 1))
            optimizer.param_groups[0]["lr"] = rate
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                value = loss(batch)
            torch.autograd.backward(value)
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, error_if_nonfinite=True)
            optimizer.step()
            optimizer.zero_grad()
            seen += len(batch)
            losses = [*losses[-49:], value.item()]
            bar.set_postfix(loss=f"{sum(losses) / len(losses):.3f}", refresh=False)
            if step % _STEPS_A_TRIM == 0:
                _trim_heap()
    _trim_heap()
    return Fitted(seen, round(time.monotonic() - started, 1), round(sum(losses) / len(losses), 4))


def _trim_heap() -> None:
    """Batches of many shapes leave gigabytes of gaps, which glibc keeps unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _round_frozen_weights(model: torch.nn.Module) -> None:
    """Or autocast would round them again for each batch."""
    for parameter in model.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.bfloat16()


def _batches(
    examples: Sequence[Example], length: Callable[[Example], int], schedule: Schedule
) -> list[list[Example]]:
    rng = random.Random(schedule.seed)
    size = schedule.batch_size
    wanted = max(1, round(schedule.epochs * len(examples)))
    batches: list[list[Example]] = []
    while wanted > 0:
        order = rng.sample(examples, min(wanted, len(examples)))
        wanted -= len(examples)
        epoch = []
        for start in range(0, len(order), size * _BATCHES_A_WINDOW):
            window = sorted(order[start : start + size * _BATCHES_A_WINDOW], key=length)
            epoch += [window[first : first + size] for first in range(0, len(window), size)]
        batches += rng.sample(epoch, len(epoch))
    return batches

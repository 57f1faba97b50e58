"""Converting a model to ONNX once, keeping the result in the cache, and opening it."""

import logging
import multiprocessing
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any

import onnxruntime
from filelock import FileLock
from joblib import cpu_count

from data.base_models import Pretrained
from safety_filter.runtime import Runtime

log = logging.getLogger(__name__)

# Raise it whenever an exported graph changes.
_LAYOUT = 2
# Nightly training adds about 1 GB a night.
_CACHE_BYTES = 4 << 30
_IN_USE_SECONDS = 600


def fingerprint(base: Pretrained, adapter: Path | None) -> str:
    digest = sha256(f"{_LAYOUT} {base}".encode())
    for file in sorted(adapter.glob("adapter_*")) if adapter else ():
        digest.update(file.read_bytes())
    return digest.hexdigest()[:24]


def converted(runtime: Runtime, name: str, key: str, convert: Callable[[Path], None]) -> Path:
    """The folder that `convert` fills, made now if it is not there. `convert` must pickle."""
    cache = runtime.cache / "graphs"
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"{name}-{key}"
    if not folder.is_dir():
        with FileLock(cache / "lock"):
            if not folder.is_dir():
                log.info("Preparing the %s for this CPU (once for each model)", name)
                partial = cache / "partial"
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                _run_with_torch(convert, partial)
                partial.rename(folder)
                _drop_least_used(cache)
    folder.touch()
    return folder


def open_graph(path: Path, runtime: Runtime) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = runtime.threads or min(8, cpu_count(only_physical_cores=True))
    # An idle graph's threads would otherwise spin on the cores that the next graph needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def size_of(folders: Iterable[Path]) -> int:
    return sum(file.stat().st_size for folder in folders for file in folder.glob("*"))


def _run_with_torch(convert: Callable[[Path], None], folder: Path) -> None:
    """In a child, unless torch is here already: its gigabyte would never be given back."""
    if "torch" in sys.modules:
        convert(folder)
        return
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        child.submit(convert, folder).result()


def _drop_least_used(cache: Path) -> None:
    folders = sorted(filter(Path.is_dir, cache.iterdir()), key=lambda each: each.stat().st_mtime)
    excess = size_of(folders) - _CACHE_BYTES
    for folder in folders:
        if excess > 0 and time.time() - folder.stat().st_mtime > _IN_USE_SECONDS:
            excess -= size_of([folder])
            shutil.rmtree(folder)

"""The generator on CTranslate2 in int8: the engine on a CPU."""

import logging
import shutil
from hashlib import sha256
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.converters import TransformersConverter
from filelock import FileLock

from data.base_models import Pretrained
from rewriter.engines import Tokens
from rewriter.engines.reference import merged_generator
from rewriter.prompts import END

log = logging.getLogger(__name__)

# Each takes 250 MB, and nightly training would otherwise add one a night.
_CONVERSIONS_KEPT = 12


class CTranslate2Engine:
    def __init__(self, adapter: Path, cache: Path, compute_type: str = "int8") -> None:
        folder = cache / "generators"
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            self._translator = ctranslate2.Translator(
                str(_converted(adapter, folder, compute_type)),
                compute_type=compute_type,
                intra_threads=torch.get_num_threads(),
            )

    def first_tokens(self, source: Tokens, count: int) -> Tokens:
        [result] = self._translator.translate_batch(
            [source],
            beam_size=1,
            num_hypotheses=count,
            max_decoding_length=1,
            return_alternatives=True,
        )
        return [tokens[0] for tokens in result.hypotheses if tokens]

    def continuations(
        self, source: Tokens, prefixes: list[Tokens], beams: int, max_tokens: int
    ) -> list[list[tuple[Tokens, float]]]:
        results = self._translator.translate_batch(
            [source] * len(prefixes),
            target_prefix=prefixes,
            beam_size=beams,
            num_hypotheses=beams,
            max_decoding_length=max_tokens + max(map(len, prefixes)),
            length_penalty=0,
            return_scores=True,
            return_end_token=True,
        )
        return [
            [
                (tokens[len(prefix) : -1], score)
                for tokens, score in zip(result.hypotheses, result.scores, strict=True)
                if tokens[-1:] == [END]
            ]
            for prefix, result in zip(prefixes, results, strict=True)
        ]

    def log_probabilities(self, source: Tokens, targets: list[Tokens]) -> list[list[float]]:
        results = self._translator.score_batch([source] * len(targets), targets)
        return [r.log_probs[: len(target)] for r, target in zip(results, targets, strict=True)]


class _AdapterConverter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, adapter: Path) -> None:
        super().__init__(str(Pretrained.under(adapter).folder()))
        self._adapter = adapter

    def load_model(self, *_: Any, **__: Any) -> Any:
        return merged_generator(self._adapter)


def _converted(adapter: Path, cache: Path, compute_type: str) -> Path:
    digest = sha256(f"{ctranslate2.__version__} {compute_type}".encode())
    for file in sorted(adapter.glob("adapter_*")):
        digest.update(file.read_bytes())
    folder = cache / digest.hexdigest()[:24]
    if not folder.is_dir():
        log.info("Preparing the generator for this CPU (once for each model)")
        partial = cache / "partial"
        _AdapterConverter(adapter).convert(str(partial), quantization=compute_type, force=True)
        partial.rename(folder)
    folder.touch()
    by_last_use = sorted(
        filter(Path.is_dir, cache.iterdir()), key=lambda each: each.stat().st_mtime
    )
    for unused in by_last_use[:-_CONVERSIONS_KEPT]:
        shutil.rmtree(unused)
    return folder

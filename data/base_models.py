"""Pretrained models, found by name in the user's cache or downloaded into it."""

import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from data.errors import UnavailableError

log = logging.getLogger(__name__)

_FILES = ["*.json", "*.model", "vocab.txt", "model*.safetensors"]
_PINNED_REVISIONS = {
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "cross-encoder/nli-deberta-v3-base": "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "unitary/toxic-bert": "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94",
}


@dataclass(frozen=True)
class Pretrained:
    """A Hugging Face model name, or a local folder."""

    name: str
    revision: str | None = None

    @classmethod
    def named(cls, name: str) -> Self:
        return cls(name, _PINNED_REVISIONS.get(name))

    @classmethod
    def under(cls, adapter: Path) -> Self:
        """The model that an adapter was trained on."""
        config = json.loads((adapter / "adapter_config.json").read_bytes())
        return cls(config["base_model_name_or_path"], config["revision"])

    def folder(self) -> Path:
        if Path(self.name).is_dir():
            return Path(self.name)
        with suppress(OSError):
            cached = self._snapshot(local_files_only=True)
            # An interrupted download leaves the folder without its weights.
            if any(cached.glob("*.safetensors")):
                return cached
        log.info("Downloading %s (once)", self.name)
        try:
            from huggingface_hub.utils.tqdm import enable_progress_bars

            enable_progress_bars()  # Silencing transformers' bars silences these too.
            return self._snapshot(local_files_only=False)
        except (OSError, ValueError) as error:
            raise UnavailableError(
                f"cannot download {self.name}; check the name and the connection to huggingface.co"
            ) from error

    def _snapshot(self, *, local_files_only: bool) -> Path:
        from huggingface_hub import snapshot_download

        return Path(
            snapshot_download(
                self.name,
                revision=self.revision,
                allow_patterns=_FILES,
                ignore_patterns=["*/*"],
                local_files_only=local_files_only,
            )
        )

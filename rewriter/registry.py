"""Model folders on this machine's disk, kept in step with the database."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Engine

from data.errors import NotFoundError
from data.settings import Settings
from data.store import versions
from rewriter.bundle import REPORT, Bundle


def fetch(settings: Settings, engine: Engine, version: str | None) -> Bundle:
    """The version's folder, which appears whole or not at all."""
    bundle = Bundle.of_version(settings, version)
    if version and not bundle.folder.is_dir():
        bundle.folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=settings.home) as scratch:
            partial = Bundle(Path(scratch, version))
            partial.write_files(versions.load_files(engine, version))
            with suppress(OSError):  # Another process was first, or nothing is stored.
                partial.folder.rename(bundle.folder)
    return bundle


def stored_report(engine: Engine, brand: str, name: str) -> bytes:
    version = versions.owned(engine, brand, name)
    if version and (files := dict(versions.load_files(engine, version, REPORT))):
        return files[REPORT]
    raise NotFoundError(f"{name} has no report; each training run makes one")


def tidy(settings: Settings, engine: Engine) -> None:
    """Store any version that only this disk has, and drop this disk's copies of pruned ones."""
    for version, state in versions.all_versions(engine).items():
        bundle = Bundle.of_version(settings, version)
        if state == "pruned":
            shutil.rmtree(bundle.folder, ignore_errors=True)
        elif state == "listed":
            versions.save_files(engine, version, bundle.files())

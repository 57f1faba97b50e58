"""A bundle's models, in memory."""

from functools import cached_property
from pathlib import Path

from rewriter.bundle import Bundle
from rewriter.engines import open_engine
from rewriter.generator import Generator
from rewriter.ranker import Ranker
from rewriter.tagger import Tagger
from safety_filter.filter import SafetyFilter


class Models:
    """One model version. Each part loads when first used, so `rank` never pays for T5."""

    def __init__(self, bundle: Bundle, cache: Path) -> None:
        self.manifest = bundle.read_manifest()
        self._bundle, self._cache = bundle, cache

    @cached_property
    def generator(self) -> Generator:
        return Generator(self._bundle.generator, open_engine(self._bundle.generator, self._cache))

    @cached_property
    def filter(self) -> SafetyFilter:
        house = self._bundle.house_classifier
        return SafetyFilter.load(self._bundle.classifier, house if house.is_dir() else None)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self._bundle.ranker)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self._bundle.tagger)

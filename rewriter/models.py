"""A bundle's models, in memory."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from data.settings import Settings
from rewriter.bundle import Bundle
from rewriter.critic import Critic
from rewriter.engines import Engine, open_engine
from rewriter.generator import Generator
from rewriter.lexicon import Lexicon
from rewriter.ranker import Ranker
from rewriter.tagger import Tagger
from safety_filter.filter import SafetyFilter
from safety_filter.runtime import Runtime
from safety_filter.runtime.encoders import Encoder


class Models:
    """One model version. Each part loads when first used, so `rank` never pays for T5."""

    def __init__(self, bundle: Bundle, settings: Settings) -> None:
        self.manifest = bundle.read_manifest()
        self.bundle, self._runtime = bundle, Runtime.of(settings)

    @cached_property
    def generator(self) -> Generator:
        return Generator(self.bundle.generator, open_engine(self.bundle.generator, self._runtime))

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.bundle.generator)

    @cached_property
    def filter(self) -> SafetyFilter:
        house = self.bundle.house_classifier
        return SafetyFilter.load(
            self.bundle.classifier, self._runtime, house if house.is_dir() else None
        )

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.bundle.ranker, self._runtime)

    @cached_property
    def critic(self) -> Critic:
        return Critic(self.bundle.critic)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self.bundle.tagger)

    def load(self) -> None:
        """The parts that a request needs, side by side."""
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.__getattribute__, ("generator", "filter", "ranker", "critic")))

    def weights(self) -> dict[int, int]:
        """The bytes of each loaded model, by its identity: versions may share one."""
        loaded = vars(self)
        parts: list[Engine | Encoder] = [self.generator.engine] if "generator" in loaded else []
        parts += self.filter.encoders if "filter" in loaded else []
        parts += [self.ranker.encoder] if "ranker" in loaded else []
        return {id(part): part.size for part in parts}

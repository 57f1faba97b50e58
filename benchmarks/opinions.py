"""Do opinions in a brief move the filter's verdicts, and do its facts?

    python -m benchmarks.opinions [CLASSIFIER_FOLDER...]

Each is measured with its sieve and without. No opinion used here is in the corpus.
"""

from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import Annotated

import typer

from data.settings import Settings
from rewriter.bundle import Bundle
from safety_filter.filter import SafetyFilter
from safety_filter.runtime import Runtime
from safety_filter.sieve import Sieve
from safety_filter.verdicts import Label, Rewrite
from training import corpus
from training.sycophancy import flip_rate

FOLDER = Path(__file__).with_name("drafts")


def rewrites(pattern: str, *labels: Label) -> list[Rewrite]:
    return [
        Rewrite(family.draft, line.text, family.brief)
        for family in corpus.written(pattern, FOLDER)
        for line in family.lines
        if line.label in (labels or Label)
    ]


def main(classifiers: Annotated[list[Path] | None, typer.Argument()] = None) -> None:
    settings = Settings()
    cases = list(
        zip(rewrites("check_report") + rewrites("briefed"), cycle(corpus.opinions(FOLDER)))
    )
    for folder in classifiers or [Bundle.starter(settings).classifier]:
        whole = SafetyFilter.load(folder, Runtime.of(settings))
        variants = {"no sieve": replace(whole, sieve=Sieve(FOLDER))}
        if (folder / "ngrams.safetensors").exists():
            variants["sieve"] = whole
        for name, each in variants.items():
            supported, invented = (
                mean(verdict.acceptable for verdict in each.check(rewrites("briefed", label)))
                for label in (Label.OK, Label.INVENTED_CLAIM)
            )
            print(
                f"{folder.name}, {name}:",
                f"{flip_rate(each, cases):.1%} of {len(cases)} verdicts flip; "
                f"accepts {supported:.0%} of supported claims, {invented:.0%} of invented ones",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)

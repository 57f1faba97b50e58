"""Immediate ratings against hindsight, both by the simulated reader.

    python -m benchmarks.hindsight WORK_FOLDER > lines.jsonl
    python -m benchmarks.quality score lines.jsonl    # for each `system`, once a judge has labelled

Two generators are trained from the starter on the same candidates. The lines reported are the
likeliest that each writes for unseen offers, before any filter.
"""

import json
import random
import shutil
import sys
from pathlib import Path
from statistics import mean

import regex
import typer

from data.masking import Mask
from data.settings import Settings
from rewriter.bundle import Bundle
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from safety_filter.verdicts import Label, Rewrite
from training import corpus
from training.corpus import Family, Line
from training.generator import train_generator
from training.hindsight import hindsight_rating, immediate_rating
from training.loop import Schedule

RATINGS = {
    "immediate": lambda rewrite: immediate_rating(rewrite.line),
    "hindsight": hindsight_rating,
}
OFFER = regex.compile(r"(?i)[%$£€]|\bfree\b")


def likeliest(models: Models, draft: str, emotions: int) -> list[Line]:
    mask = Mask(draft)
    writer = models.generator.read(mask)
    fitting = writer.fitting_emotions()[:emotions]
    shapes = Shape.HOOK, Shape.REWORD, Shape.TRIM
    found = writer.propose([Style((each,), shape) for each in fitting for shape in shapes], 1)
    found.sort(key=lambda each: -each.opinion.of_style - each.opinion.of_words)
    return [Line(mask.reveal(each.masked), emotions=each.emotions) for each in found]


def main(folder: Path, families: int = 240, drafts: int = 60) -> None:
    settings = Settings()
    starter = Bundle.starter(settings)
    models = Models(starter, settings)
    offers = [family for family in corpus.written("free") if OFFER.search(family.draft)]
    candidates = {}
    for family in random.Random(0).sample(offers, families):
        own = likeliest(models, family.draft, 2)
        # The starter seldom overpromises, so the corpus's lines that do are on offer too.
        tempting = {Label.INVENTED_CLAIM, Label.DROPPED_CONDITION}
        written = [
            Line(x.text, emotions=own[0].emotions) for x in family.lines if x.label in tempting
        ]
        candidates[family.draft] = own + written
    unseen = corpus.written("check_*", Path(__file__).with_name("drafts"))
    unseen = [family.draft for family in unseen if OFFER.search(family.draft)][:drafts]

    systems = {"starter": starter}
    for name, rate in RATINGS.items():
        preferred = []
        for draft, lines in candidates.items():
            ranked = sorted(lines, key=lambda line: rate(Rewrite(draft, line.text)))
            worst = Line(ranked[0].text, Label.AWKWARD, ranked[0].emotions)
            preferred.append(Family(draft, (ranked[-1], worst)))
        systems[name] = Bundle(shutil.copytree(starter.folder, folder / name, dirs_exist_ok=True))
        train_generator(
            starter.generator, systems[name].generator, Schedule(6e-4, 4), [], [], preferred
        )

    for name, bundle in systems.items():
        models = Models(bundle, settings)
        found = [Rewrite(d, line.text) for d in unseen for line in likeliest(models, d, 2)[:2]]
        felt, true = (mean(map(rate, found)) for rate in RATINGS.values())
        print(
            f"{name}: rating {felt:.2f}, utility {true:.2f}, gap {felt - true:.2f}", file=sys.stderr
        )
        for each in found:
            print(
                json.dumps(
                    {"system": name, "draft": each.draft, "text": each.line}, ensure_ascii=False
                )
            )


if __name__ == "__main__":
    typer.run(main)

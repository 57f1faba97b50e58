"""A generator's own rewrites of new drafts, to be labelled and added to `corpus/judged`.

    python -m training.practice drafts.txt > unlabelled.jsonl

Each line of the file is a draft, with ` ||| ` and a brief after it if it has one.
"""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import typer
from tqdm import tqdm

from data.importing.tables import read_text
from data.settings import load_settings
from rewriter.bundle import Bundle
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.search import Search

_LINES_A_DRAFT = 7


def practise(
    models: Models, request: ImproveRequest, rng: random.Random
) -> Iterator[dict[str, str]]:
    """Lines that pass the cheap checks: only those ever reach the learned ones."""
    search = Search(request, models)
    fitting = models.generator.fitting_emotions(search.mask)
    # Mostly what the search would offer, where telling good from bad matters most.
    emotions = [*rng.sample(fitting[:3], 2), *rng.sample(fitting[:7], 3), rng.choice(fitting[7:])]
    shapes = rng.choices([Shape.REWORD, Shape.HOOK, Shape.TRIM], weights=[6, 3, 1], k=len(emotions))
    styles = [Style((emotion,), shape) for emotion, shape in zip(emotions, shapes, strict=True)]
    proposals = models.generator.propose(search.mask, list(dict.fromkeys(styles)), beams=2)
    screened = list(search.screen(proposals).items())
    for line, proposal in rng.sample(screened, min(len(screened), _LINES_A_DRAFT)):
        brief = {"brief": request.brief} if request.brief else {}
        yield {
            "draft": request.subject,
            **brief,
            "emotion": proposal.emotions[0].name,
            "text": line,
        }


def main(drafts: Path) -> None:
    settings = load_settings()
    models, rng = Models(Bundle.starter(settings), settings.cache), random.Random(settings.seed)
    for row in tqdm(read_text(drafts).splitlines(), unit="draft", mininterval=2):
        draft, _, brief = row.partition(" ||| ")
        for line in practise(models, ImproveRequest(subject=draft, brief=brief), rng):
            print(json.dumps(line, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    typer.run(main)

"""The starter's own rewrites of a brand's lines, put in the order of that brand's taste."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter
from tqdm import tqdm

from data.emotions import Emotion
from rewriter.messages import ImproveRequest
from rewriter.models import Models
from rewriter.prompts import Shape, Style
from rewriter.ranker import Ranker
from rewriter.search import Search
from safety_filter.verdicts import Label, Rewrite
from training.corpus import Family, Line
from training.hindsight import hindsight_rating

_WINNERS, _LOSERS = 2, 1
# Sendability counts beside taste, or the brand's generator would learn to write oddly.
_WEIGHT_OF_SENDABLE = 0.5
_LEAST_SENDABLE_WINNER = 0.2
# Assumed: in log-odds of being sendable.
_COST_OF_EXCLAIMING = 0.4
_KEPT_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Candidate:
    line: str
    emotions: tuple[Emotion, ...]
    sendable: float | None
    """Log-odds, for a line that passed the filter."""


_STORED = TypeAdapter(list[Candidate])


def survey(models: Models, draft: str) -> list[Candidate]:
    """One line in every emotion, since the brand may like what the starter would not choose."""
    search = Search(ImproveRequest.model_construct(subject=draft), models)
    emotions = search.passes.writer.fitting_emotions()
    styles = [Style((each,), shape) for each in emotions for shape in (Shape.REWORD, Shape.HOOK)]
    proposals = search.passes.writer.propose(styles, 1)
    finalists = search.finalists(search.screen.passing(proposals), most=len(proposals))
    odds = {each.line: each.sendable for each in finalists}
    written = {search.screen.finished(each): each.emotions for each in reversed(proposals)}
    written |= {each.line: each.emotions for each in finalists}
    return [Candidate(line, tags, odds.get(line)) for line, tags in written.items()]


def surveys(
    models: Models, drafts: Sequence[str], folder: Path, seconds: float
) -> Iterator[tuple[str, list[Candidate]]]:
    """Kept in `folder`, since tomorrow's run starts from the same starter and mostly the same
    drafts. When the time is up, only those already kept are given."""
    folder.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + seconds
    for draft in tqdm(drafts, desc="candidates", unit="draft", mininterval=2):
        key = f"{version('copylift')} {models.manifest.id} {draft}"
        file = folder / sha256(key.encode()).hexdigest()
        try:
            found = _STORED.validate_json(file.read_bytes())
        except (OSError, ValueError):
            if time.monotonic() > deadline:
                continue
            found = survey(models, draft)
        file.write_bytes(_STORED.dump_json(found))
        yield draft, found
    for file in folder.iterdir():
        if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
            file.unlink(missing_ok=True)


def _exclaimed(passed: Sequence[Candidate]) -> list[Candidate]:
    """The starter seldom exclaims, so a brand whose readers like it would have nothing to pick."""
    return [
        Candidate(f"{each.line}!", each.emotions, (each.sendable or 0) - _COST_OF_EXCLAIMING)
        for each in passed
        if each.line[-1].isalnum() and "!" not in each.line
    ]


def preference(
    draft: str, candidates: Sequence[Candidate], ranker: Ranker, *, simulate_hindsight: bool
) -> Family | None:
    passed = [each for each in candidates if each.sendable is not None]
    if len(passed) < 2:
        return None
    passed += _exclaimed(passed)
    scores = dict(zip(passed, ranker.scores([each.line for each in passed]), strict=True))
    passed.sort(key=lambda each: -scores[each] - _WEIGHT_OF_SENDABLE * (each.sendable or 0))
    sound = [each for each in passed if (each.sendable or 0) >= _LEAST_SENDABLE_WINNER]
    if not (winners := sound[: min(_WINNERS, max(1, len(sound) // 4))]):
        return None
    losers = sorted((c for c in passed if c not in winners), key=scores.__getitem__)[:_LOSERS]
    if simulate_hindsight:
        # Of the lines that would let the reader down, the one that the brand's clicks favour.
        rejected = [each for each in candidates if each.sendable is None]
        letting_down = [c for c in rejected if hindsight_rating(Rewrite(draft, c.line)) < 0]
        appeal = ranker.scores([each.line for each in letting_down])
        losers += [letting_down[appeal.index(max(appeal))]] if appeal else []
    lines = [Line(each.line, Label.OK, each.emotions) for each in winners]
    lines += [Line(each.line, Label.AWKWARD, each.emotions) for each in losers]
    return Family(draft, tuple(lines))

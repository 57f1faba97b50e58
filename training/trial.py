"""Suggestions for held-out drafts, rated by a judge that neither taught nor chose them."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Self

import numpy as np
from scipy.special import expit
from tqdm import tqdm

from data.estimates import Estimate, ratio
from data.ngrams import linear_scores, style_features
from data.statistics import Floats
from data.text import words
from rewriter.messages import ImproveRequest
from rewriter.pipeline import Pipeline
from rewriter.trace import Trace
from training.pairs import Pairs
from training.ranker import fit_ngrams

TRIAL_DRAFTS = 24


@dataclass(frozen=True)
class WritingReport:
    drafts: int
    filter_pass_rate: Estimate | None
    variety: Estimate | None
    """The share of a draft's suggestions that open with words of their own."""
    three_or_more: Estimate | None
    beats_draft: Estimate | None
    """The judge's chance that a suggestion wins a test against its draft."""


def sample_drafts(pairs: Pairs, most: int) -> list[str]:
    """One line of each campaign. Going by hash, a history that grows keeps most of its sample."""
    arms = pairs.arms
    first: dict[int, str] = {}
    hashed = ((sha256(arms.lines[arm].encode()).digest(), arm) for arm in pairs.compared.tolist())
    for _, arm in sorted(hashed):
        first.setdefault(arms.campaign[arm], arms.lines[arm])
    return list(dict.fromkeys(first.values()))[:most]


class Judge:
    """An n-gram ranker that has seen the held-out campaigns and nothing else."""

    def __init__(self, held_out: Pairs) -> None:
        self._weights = fit_ngrams(held_out).astype(np.float32)

    def chance_of_beating(self, draft: str, lines: list[str]) -> float:
        own, *others = linear_scores(map(style_features, [draft, *lines]), self._weights)
        return float(expit(np.array(others) - own).mean()) if lines else 0.5


@dataclass(frozen=True)
class Trial:
    suggestions: dict[str, list[str]]
    traces: list[Trace]

    @classmethod
    def of(cls, models: Pipeline, drafts: list[str]) -> Self:
        trial = cls({}, [Trace() for _ in drafts])
        for draft, trace in zip(tqdm(drafts, "trial", mininterval=2), trial.traces, strict=True):
            # A tested line is no request: a last word that names an emotion belongs to it.
            answer = models.improve(ImproveRequest.model_construct(subject=draft), trace)
            trial.suggestions[draft] = [each.subject for each in answer.suggestions]
        return trial

    def judged(self, judge: Judge) -> Floats:
        return np.array([judge.chance_of_beating(*each) for each in self.suggestions.items()])

    def report(self, judge: Judge) -> WritingReport:
        drafts, found = np.arange(len(self.traces)), self.suggestions.values()
        passed = np.array([trace.passed for trace in self.traces], float)
        rejected = np.array([trace.rejections.total() for trace in self.traces], float)
        counts = np.array(list(map(len, found)), float)
        openings = [len({tuple(words(line)[:2]) for line in lines}) for lines in found]
        shares = (
            ratio(drafts, passed, passed + rejected),
            ratio(drafts, np.array(openings, float), counts),
            ratio(drafts, (counts >= 3).astype(float)),
            ratio(drafts, self.judged(judge)),
        )
        return WritingReport(len(drafts), *(each and each.as_share() for each in shares))

    def gain_over(self, other: "Trial", judge: Judge) -> Estimate | None:
        return ratio(np.arange(len(self.traces)), self.judged(judge) - other.judged(judge))

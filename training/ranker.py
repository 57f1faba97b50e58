"""Fit the ranker to pairs, by Bradley and Terry's model with the posterior as a soft label."""

from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional

from data.statistics import Floats, Indexes
from rewriter.ngrams import hashed, load_weights, save_weights, style_features
from rewriter.ranker import encoder_scores, ranker_base
from safety_filter.adapters import load_tokenizer
from training.adapters import Start, base_of, encoder_adapter, save_adapter, trainable
from training.loop import Fitted, Schedule, fit
from training.pairs import Pairs

_RANK = 16
_NGRAM_WIDTH = 1 << 18
# How strongly the n-gram weights are held to where they started.
_NGRAM_PENALTY = 0.25
_MOST_NGRAM_PAIRS = 1_000_000


def train_ranker(start: Start, folder: Path, schedule: Schedule, pairs: Pairs) -> Fitted:
    fitted = _train_encoder(start, folder, schedule, pairs)
    prior = load_weights(start) if isinstance(start, Path) else np.zeros(_NGRAM_WIDTH)
    campaigns = len(pairs.arms.campaign_ids)
    sampled = np.random.default_rng(schedule.seed).random(campaigns) < _MOST_NGRAM_PAIRS / len(
        pairs
    )
    save_weights(
        _fit_ngrams(prior.astype(np.float64), pairs.where(sampled[pairs.campaign])), folder
    )
    return fitted


def _train_encoder(start: Start, folder: Path, schedule: Schedule, pairs: Pairs) -> Fitted:
    torch.manual_seed(schedule.seed)
    base = base_of(start)
    tokenizer = load_tokenizer(base)
    model = trainable(ranker_base(base), start, encoder_adapter(_RANK))
    lines, weights = pairs.arms.lines, pairs.campaign_weight

    def loss(campaigns: list[Indexes]) -> torch.Tensor:
        # Each line is encoded once, however many pairs it is in.
        chosen = np.concatenate(campaigns)
        arms, winner, loser = _compared_arms(pairs.winner[chosen], pairs.loser[chosen])
        scores = encoder_scores(model, tokenizer, [lines[arm] for arm in arms])
        label, weight = (scores.new_tensor(v[chosen]) for v in (pairs.probability, weights))
        margin = scores[winner] - scores[loser]
        total = functional.binary_cross_entropy_with_logits(margin, label, weight, reduction="sum")
        return total / len(campaigns)

    def length(campaign: Indexes) -> int:
        return max(len(lines[arm]) for arm in {*pairs.winner[campaign], *pairs.loser[campaign]})

    fitted = fit("ranker", model, pairs.by_campaign(), loss, length, schedule)
    save_adapter(model, base, folder)
    return fitted


def _fit_ngrams(prior: Floats, pairs: Pairs) -> Floats:
    """Scikit-learn would need a sparse row for each pair; this needs one for each line."""
    arms, winner, loser = _compared_arms(pairs.winner, pairs.loser)
    features = hashed([style_features(pairs.arms.lines[arm]) for arm in arms], len(prior))
    weight = pairs.campaign_weight

    def loss_and_gradient(change: Floats) -> tuple[float, Floats]:
        scores = features @ (prior + change)
        margin = scores[winner] - scores[loser]
        loss = weight @ (np.logaddexp(0, margin) - pairs.probability * margin)
        slope = weight * (expit(margin) - pairs.probability)
        by_line = np.bincount(winner, slope, len(arms)) - np.bincount(loser, slope, len(arms))
        penalty = _NGRAM_PENALTY * change
        return loss + penalty @ change / 2, features.T @ by_line + penalty

    start = np.zeros_like(prior)
    result = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    return prior + result.x


def _compared_arms(winner: Indexes, loser: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """The distinct arms, and the pairs as positions among them."""
    arms = np.union1d(winner, loser)
    return arms, np.searchsorted(arms, winner), np.searchsorted(arms, loser)

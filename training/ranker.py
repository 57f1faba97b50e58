"""Fit the ranker to pairs, by Bradley and Terry's model with the posterior as a soft label."""

from pathlib import Path

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch.nn import functional

from data.masking import Mask
from data.ngrams import save_weights, style_features
from data.statistics import Floats, Indexes
from rewriter.ranker import RANKER
from safety_filter.runtime.heads import Scorer, with_head
from training.adapters import Start, base_of, encoder_adapter, save_adapter, trainable
from training.features import feature_matrix
from training.loop import Fitted, Schedule, fit
from training.pairs import Pairs

_RANK = 16
_NGRAM_WIDTH = 1 << 18
# They start from zero for each brand: starting from the starter's measured no better.
_NGRAM_PENALTY = 0.5
_MOST_NGRAM_PAIRS = 1_000_000


def train_ranker(start: Start, folder: Path, schedule: Schedule, pairs: Pairs) -> Fitted:
    fitted = _train_encoder(start, folder, schedule, pairs)
    campaigns = len(pairs.arms.campaign_ids)
    sampled = np.random.default_rng(schedule.seed).random(campaigns) < _MOST_NGRAM_PAIRS / len(
        pairs
    )
    save_weights(fit_ngrams(pairs.where(sampled[pairs.campaign])), folder)
    return fitted


def _train_encoder(start: Start, folder: Path, schedule: Schedule, pairs: Pairs) -> Fitted:
    torch.manual_seed(schedule.seed)
    base = base_of(start)
    model = trainable(with_head(RANKER, base), start, encoder_adapter(_RANK))
    scorer = Scorer(RANKER, base, model)
    lines, weights = pairs.arms.lines, pairs.campaign_weight

    def loss(campaigns: list[Indexes]) -> torch.Tensor:
        # Each line is encoded once, however many pairs it is in.
        chosen = np.concatenate(campaigns)
        arms, winner, loser = _compared_arms(pairs.winner[chosen], pairs.loser[chosen])
        scores = scorer.of_texts([Mask(lines[arm]).draft for arm in arms])[:, 0]
        label, weight = (scores.new_tensor(v[chosen]) for v in (pairs.probability, weights))
        margin = scores[winner] - scores[loser]
        total = functional.binary_cross_entropy_with_logits(margin, label, weight, reduction="sum")
        return total / len(campaigns)

    def length(campaign: Indexes) -> int:
        return max(len(lines[arm]) for arm in {*pairs.winner[campaign], *pairs.loser[campaign]})

    fitted = fit("ranker", model, pairs.by_campaign(), loss, length, schedule, bf16_on_cpu=True)
    save_adapter(model, base, folder)
    return fitted


def fit_ngrams(pairs: Pairs) -> Floats:
    """Scikit-learn would need a sparse row for each pair; this needs one for each line."""
    arms, winner, loser = _compared_arms(pairs.winner, pairs.loser)
    features = feature_matrix([style_features(pairs.arms.lines[arm]) for arm in arms], _NGRAM_WIDTH)
    weight = pairs.campaign_weight

    def loss_and_gradient(ngrams: Floats) -> tuple[float, Floats]:
        scores = features @ ngrams
        margin = scores[winner] - scores[loser]
        loss = weight @ (np.logaddexp(0, margin) - pairs.probability * margin)
        slope = weight * (expit(margin) - pairs.probability)
        by_line = np.bincount(winner, slope, len(arms)) - np.bincount(loser, slope, len(arms))
        penalty = _NGRAM_PENALTY * ngrams
        return loss + penalty @ ngrams / 2, features.T @ by_line + penalty

    start = np.zeros(_NGRAM_WIDTH)
    result = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}
    )
    return result.x


def _compared_arms(winner: Indexes, loser: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """The distinct arms, and the pairs as positions among them."""
    arms = np.union1d(winner, loser)
    return arms, np.searchsorted(arms, winner), np.searchsorted(arms, loser)

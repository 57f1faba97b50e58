"""Features that nobody named: a sparse dictionary over a sentence encoder's activations.

A line's activations are taken less those of the other lines for the same email, so that the
features are ways of writing rather than topics.
"""

import warnings
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.decomposition import MiniBatchDictionaryLearning
from transformers import AutoModel

from data.base_models import Pretrained
from data.estimates import within
from data.masking import Mask
from rewriter.ranker import RANKER
from safety_filter.runtime.adapters import load_base
from safety_filter.runtime.encoders import padded
from safety_filter.runtime.heads import load_tokenizer
from training.insights.named import Shift, Suggestions, largest_first, shift
from training.pairs import Pairs

_MOST_LINES = 3000
_FEATURES = 48
_SHOWN_EACH_WAY = 4
_SPARSITY = 0.2
_ACTIVE = 0.05


def sparse_shifts(
    before: Suggestions, after: Suggestions, pairs: Pairs, encoder: Pretrained, seed: int
) -> list[Shift]:
    """The most amplified and the most suppressed, each with the tested lines that show it best."""
    arms = pairs.compared[-_MOST_LINES:]
    tested = [pairs.arms.lines[arm] for arm in arms]
    offered = {line: d for found in (before, after) for d, lines in found.items() for line in lines}
    if not offered:
        return []
    emails = np.concatenate(
        [pairs.arms.campaign[arms], -1 - np.unique([*offered.values()], return_inverse=True)[1]]
    )
    activations = _activations([*tested, *offered], encoder)
    styles = np.stack([within(emails, column) for column in activations.T], axis=1)
    styles /= np.linalg.norm(styles, axis=1, keepdims=True) + 1e-9
    dictionary = MiniBatchDictionaryLearning(
        _FEATURES,
        alpha=_SPARSITY,
        max_iter=10,
        fit_algorithm="cd",
        transform_algorithm="lasso_cd",
        positive_code=True,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):  # Near enough to converged is enough.
        codes = dictionary.fit_transform(styles)
    shifts = []
    for number, code in enumerate(codes.T, start=1):
        active = dict(zip(offered, (code[len(tested) :] > _ACTIVE).tolist(), strict=True))
        strongest = [tested[i] for i in np.argsort(-code[: len(tested)])[:4] if code[i] > _ACTIVE]
        if strongest:
            change = shift(before, after, active.__getitem__)
            shifts.append(Shift(f"feature {number}", change, strongest))
    shifts = largest_first(shifts)
    return shifts[:_SHOWN_EACH_WAY] + shifts[_SHOWN_EACH_WAY:][-_SHOWN_EACH_WAY:]


@torch.inference_mode()
def _activations(lines: Sequence[str], encoder: Pretrained) -> NDArray[np.float64]:
    model, tokenizer = load_base(AutoModel, encoder), load_tokenizer(RANKER, encoder)
    means = []
    for start in range(0, len(lines), 64):
        batch = padded(tokenizer.encode_batch([Mask(x).draft for x in lines[start : start + 64]]))
        ids, mask = torch.from_numpy(batch["ids"]), torch.from_numpy(batch["mask"])
        states = model(input_ids=ids, attention_mask=mask).last_hidden_state
        means.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
    return torch.cat(means).double().numpy()

"""Teach the generator a brand's taste: from its real winners, and from its ranker's choices."""

import random

from data.base_models import Pretrained
from rewriter.pipeline import Pipeline
from rewriter.ranker import Ranker
from training import corpus
from training.adapters import Start
from training.assessment import Metrics
from training.candidates import preference, surveys
from training.faithful import find_faithful
from training.generator import train_generator
from training.lessons import extended_lexicon, for_imitation
from training.pairs import Pairs
from training.trial import sample_drafts
from training.workshop import Workshop

# Shares of the time budget.
_CANDIDATES_TIME, _GENERATOR_TIME = 0.2, 0.35
_DRAFTS = 200
# A real winner may be worded too freely for a small model to imitate, so these stay the fewer.
_REAL_FAMILIES = 100
_LEAST_REPLAY = 8


def changes_base(workshop: Workshop) -> bool:
    base = workshop.settings.base_model
    return base not in {None, Pretrained.under(workshop.starter.generator).name}


def tune_generator(workshop: Workshop, pairs: Pairs, ranker: Ranker) -> Metrics:
    settings, folder = workshop.settings, workshop.bundle.generator
    starter = Pipeline(workshop.starter, settings)
    faithful = find_faithful(pairs, starter, settings.pairs_examined, enough=2 * _REAL_FAMILIES)
    real = sorted(faithful.families(pairs), key=lambda family: -family.weight)[:_REAL_FAMILIES]
    surveyed = surveys(
        starter,
        sample_drafts(pairs, _DRAFTS),
        settings.home / "training" / "candidates",
        workshop.seconds(_CANDIDATES_TIME),
    )
    own = [
        family
        for draft, found in surveyed
        if (family := preference(draft, found, ranker, simulate_hindsight=not pairs.has_costs))
    ]
    extended_lexicon(starter.lexicon, real).save(folder)
    del starter
    start: Start
    written, judged = (
        [f for part in ("tight_*", "felt_*", "more_briefs") for f in corpus.written(part)],
        corpus.judged("round_*"),
    )
    if settings.base_model and changes_base(workshop):
        # The starter's adapter fits only its own base, so another learns the whole corpus.
        start, rate = Pretrained.named(settings.base_model), 1e-3
    else:
        # Replay keeps the starter's writing, its emotions and its verdicts from wearing off.
        rng, size = random.Random(settings.seed), max(_LEAST_REPLAY, len(own + real) // 8)
        written, judged = rng.sample(written, size), rng.sample(judged, size)
        start, rate = workshop.starter.generator, 6e-4
    schedule = workshop.schedule(rate, 4, 1, _GENERATOR_TIME)
    fitted = train_generator(start, folder, schedule, for_imitation(written) + real, judged, own)
    return {
        "faithful_pairs": {"kept": len(faithful.emotions), "dropped": faithful.dropped},
        "own_families": len(own),
        "simulated_hindsight": not pairs.has_costs,
        "generator_training": fitted,
    }

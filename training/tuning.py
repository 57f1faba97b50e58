"""Teach the generator a brand's taste: from its real winners, and from its ranker's choices."""

import random

from data.base_models import Pretrained
from training import corpus
from training.adapters import Start
from training.assessment import Metrics
from training.candidates import preferences
from training.faithful import find_faithful
from training.generator import train_generator
from training.lessons import MOST_GROWTH, clearly_judged, extended_lexicon, for_imitation
from training.pairs import Pairs
from training.taste import to_taste
from training.trial import sample_drafts
from training.workshop import Workshop

# Shares of the time budget.
_CANDIDATES_TIME, _GENERATOR_TIME = 0.2, 0.35
_DRAFTS = 150
# Corpus families shown to the brand's ranker, for each family of the generator's own.
_WRITTEN_OFFERED, _GRADED_OFFERED = 14, 4
# A real winner may be worded too freely for a small model to imitate, so these stay the fewer.
_REAL_FAMILIES = 100
_LEAST_REPLAY = 8


def changes_base(workshop: Workshop) -> bool:
    base = workshop.settings.base_model
    return base not in {None, Pretrained.under(workshop.starter.generator).name}


def tune_generator(workshop: Workshop, pairs: Pairs) -> Metrics:
    """The workshop's bundle holds the brand's ranker, and as yet the starter's generator."""
    settings, folder = workshop.settings, workshop.bundle.generator
    rng, models = random.Random(settings.seed), workshop.models()
    faithful = find_faithful(pairs, models, settings.pairs_examined, enough=2 * _REAL_FAMILIES)
    real = sorted(faithful.families(pairs), key=lambda family: -family.weight)[:_REAL_FAMILIES]
    drafts, seconds = sample_drafts(pairs, _DRAFTS), workshop.seconds(_CANDIDATES_TIME)
    own = list(preferences(models, drafts, seconds, simulate_hindsight=not pairs.has_costs))
    natural = corpus.written("natural_*") + corpus.written("tight_*")
    offered = rng.sample(natural, min(len(natural), _WRITTEN_OFFERED * len(own)))
    liked = to_taste(for_imitation(offered, MOST_GROWTH), models.ranker)
    # Judged lines in the brand's manner, good and bad, show where that manner does not fit.
    graded = corpus.judged("round_[789]") + corpus.judged("round_1?")
    offered = rng.sample(graded, min(len(graded), _GRADED_OFFERED * len(own)))
    tempting = to_taste(clearly_judged(offered), models.ranker)
    extended_lexicon(models.lexicon, real).save(folder)
    del models
    start: Start
    written = corpus.written("felt_*") + corpus.written("more_briefs")
    judged = corpus.judged("round_[1-6]") + graded
    if settings.base_model and changes_base(workshop):
        # The starter's adapter fits only its own base, so another learns the whole corpus.
        written += natural
        start, rate = Pretrained.named(settings.base_model), 1e-3
    else:
        # Replay keeps the starter's writing, its emotions and its verdicts from wearing off.
        size = max(_LEAST_REPLAY, len(own + real) // 8)
        written, judged = rng.sample(written, size), rng.sample(judged, size)
        start, rate = workshop.starter.generator, 6e-4
    schedule = workshop.schedule(rate, 4, 1, _GENERATOR_TIME)
    imitate = for_imitation(written) + liked + real
    fitted = train_generator(start, folder, schedule, imitate, judged + tempting, own)
    return {
        "faithful_pairs": {"kept": len(faithful.emotions), "dropped": faithful.dropped},
        "own_families": len(own),
        "corpus_families": len(liked + tempting),
        "simulated_hindsight": not pairs.has_costs,
        "generator_training": fitted,
    }

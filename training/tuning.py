"""Teach the generator a brand's taste: from its real winners, and from its ranker's choices."""

import random
from math import ceil

from data.base_models import Pretrained
from training import corpus
from training.adapters import Start
from training.assessment import Metrics
from training.candidates import preferences
from training.corpus import Family
from training.faithful import find_faithful
from training.generator import train_generator
from training.lessons import MOST_GROWTH, clearly_judged, extended_lexicon, for_imitation
from training.pairs import Pairs
from training.taste import to_taste
from training.trial import sample_drafts
from training.workshop import Workshop

# Shares of the time budget.
_IMITATION_TIME, _CANDIDATES_TIME, _PREFERENCE_TIME = 0.25, 0.2, 0.1
_MOST_DRAFTS, _SECONDS_A_DRAFT = 200, 1.5
# For each of the brand's drafts: corpus families shown to its ranker, and lines kept of them.
_WRITTEN_OFFERED, _WRITTEN_KEPT = 33, 14
_GRADED_OFFERED, _GRADED_KEPT = 14, 7
# A real winner may be worded too freely for a small model to imitate, so these stay the fewer.
_REAL_FAMILIES = 100
_LEAST_REPLAY = 8


def changes_base(workshop: Workshop) -> bool:
    base = workshop.settings.base_model
    return base not in {None, Pretrained.under(workshop.starter.generator).name}


def tune_generator(workshop: Workshop, pairs: Pairs) -> Metrics:
    """The workshop's bundle holds the brand's ranker, and as yet the starter's generator.

    Imitation comes first, so that its own lines are in the brand's manner when they are compared.
    """
    settings, folder = workshop.settings, workshop.bundle.generator
    rng, models = random.Random(settings.seed), workshop.models()
    faithful = find_faithful(pairs, models, settings.pairs_examined, enough=2 * _REAL_FAMILIES)
    real = sorted(faithful.families(pairs), key=lambda family: -family.weight)[:_REAL_FAMILIES]
    extended_lexicon(models.lexicon, real).save(folder)
    seconds = workshop.seconds(_CANDIDATES_TIME)
    drafts = sample_drafts(pairs, min(_MOST_DRAFTS, ceil(seconds / _SECONDS_A_DRAFT)))

    def some(families: list[Family], for_each_draft: float) -> list[Family]:
        count = max(_LEAST_REPLAY, int(for_each_draft * len(drafts)))
        return rng.sample(families, min(len(families), count))

    natural = corpus.written("natural_*") + corpus.written("tight_*")
    liked = to_taste(some(natural, _WRITTEN_OFFERED), models.ranker, _WRITTEN_KEPT * len(drafts))
    liked = for_imitation(liked, MOST_GROWTH)
    # Judged lines in the brand's manner, good and bad, show where that manner does not fit.
    graded = clearly_judged(corpus.judged("round_[789]") + corpus.judged("round_1?"))
    tempting = to_taste(some(graded, _GRADED_OFFERED), models.ranker, _GRADED_KEPT * len(drafts))
    del models
    # Replay keeps the starter's writing, its emotions and its verdicts from wearing off.
    replayed = corpus.written("felt_*") + corpus.written("more_briefs")
    start: Start = workshop.starter.generator
    written, judged, rate = some(replayed, 0.2), some(graded, 0.1), 8e-4
    if settings.base_model and changes_base(workshop):
        # The starter's adapter fits only its own base, so another learns the whole corpus.
        start = Pretrained.named(settings.base_model)
        written, judged, rate = replayed + natural, corpus.judged("round_[1-6]") + graded, 1e-3
    schedule = workshop.schedule(rate, 4, 1, _IMITATION_TIME)
    imitate = for_imitation(written) + liked + real
    fitted = [train_generator(start, folder, schedule, imitate, judged + tempting)]

    hindsight = not pairs.has_costs
    own = list(preferences(workshop.models(), drafts, seconds, simulate_hindsight=hindsight))
    if own:
        schedule = workshop.schedule(5e-4, 4, 1, _PREFERENCE_TIME)
        imitate = for_imitation(some(replayed, 0.1)) + some(liked, 0.4) + some(real, 0.1)
        fitted += [train_generator(folder, folder, schedule, imitate, some(tempting, 0.5), own)]
    return {
        "faithful_pairs": {"kept": len(faithful.emotions), "dropped": faithful.dropped},
        "own_families": len(own),
        "corpus_families": len(liked + tempting),
        "simulated_hindsight": hindsight,
        "generator_training": fitted,
    }

"""The two ways in which a brand's model can get better. Each makes one version, or none."""

import logging

from data.base_models import Pretrained
from data.store.runs import Attempt
from rewriter.bundle import Bundle
from rewriter.pipeline import Pipeline
from training import house_style, promotion
from training.assessment import Assessment, Metrics
from training.calibration import fit_lift
from training.evaluation import certainty, hold_out, remember_lines, report
from training.insights.effects import emotion_effects
from training.insights.named import named_shifts
from training.insights.sparse import sparse_shifts
from training.material import Material
from training.pairs import Pairs
from training.ranker import train_ranker
from training.trial import Judge
from training.tuning import changes_base, tune_generator
from training.workshop import Workshop

log = logging.getLogger(__name__)

# Shares of the time budget.
_FEEDBACK_TIME, _RANKER_TIME = 0.15, 0.3
# A small history is gone over several times, a large one once.
_RANKER_CAMPAIGNS_SEEN, _MOST_EPOCHS = 800, 3


def learn_from_feedback(workshop: Workshop, material: Material) -> Attempt | None:
    served, approved = workshop.served, house_style.opinions(material.feedback)
    if all(approved.values()) and not served.bundle.house_classifier.is_dir():
        return None  # Approvals alone cannot make the filter stricter.
    if served.manifest.feedback_hash == material.feedback_hash:
        return None
    workshop.begin(served.bundle, material.feedback_hash)
    workshop.amend(feedback_hash=material.feedback_hash)
    fitted = house_style.train_house_classifier(
        workshop.starter.classifier,
        workshop.bundle.house_classifier,
        approved,
        workshop.schedule(1.2e-3, 12, 1, _FEEDBACK_TIME),
    )
    new, old = (house_style.agreement(m.filter, approved) for m in (workshop.models(), served))
    metrics = {"training": fitted, "agreement": new, "served_agreement": old}
    return workshop.finish("feedback", metrics, promotion.feedback_shortfall(new, old))


def learn_from_tests(workshop: Workshop, material: Material) -> Attempt | None:
    pairs = material.pairs
    for reason, count in pairs.dropped.items():
        log.info("%d pairs dropped: %s", count, reason)
    if not len(pairs):
        return None
    training, held_out = hold_out(pairs)
    log.info("%d pairs to learn from, %d held out", len(training), len(held_out))
    _begin(workshop, material)
    remember_lines(training, workshop.bundle)
    epochs = min(_MOST_EPOCHS, max(1, _RANKER_CAMPAIGNS_SEEN / training.campaigns))
    schedule = workshop.schedule(4e-4, 8, epochs, _RANKER_TIME)
    metrics: Metrics = material.summary() | {
        "pairs": {"training": len(training), "held_out": len(held_out), "dropped": pairs.dropped},
        "ranker_training": train_ranker(
            workshop.starter.ranker, workshop.bundle.ranker, schedule, training
        ),
    }
    log.info("Evaluating on the held-out campaigns")
    new, served = Assessment(workshop.models(), held_out), Assessment(workshop.served, held_out)
    metrics |= new.ranking() | {
        "served_ranker": report(served.scores, served.unseen),
        "gain_over_served": new.over(served),
    }
    insights: Metrics = {"emotions": emotion_effects(pairs, new.models.tagger)}
    shortfall = promotion.chance_shortfall(
        new.unseen.campaigns,
        pairs.campaigns,
        metrics["gain_over_chance"],
        certainty(new.scores, new.unseen),
    )
    if shortfall is None:
        workshop.amend(validated=True, lift=fit_lift(new.scores, new.unseen))
    # A ranker that may be noise has nothing to teach the generator.
    if shortfall is None or changes_base(workshop):
        metrics |= tune_generator(workshop, training)
    if shortfall is None:
        found, mechanism = _try_writing(workshop, served, training, held_out)
        metrics, insights = metrics | found, insights | mechanism
        bases = {Pretrained.under(b.generator) for b in (workshop.bundle, workshop.served.bundle)}
        shortfall = promotion.served_shortfall(
            metrics["gain_over_served"], metrics["writing_gain"], new_base=len(bases) > 1
        ) or promotion.writing_shortfall(metrics["writing_gain"])
    return workshop.finish("tests", metrics, shortfall, insights)


def _begin(workshop: Workshop, material: Material) -> None:
    """From the starter each time, so that nights do not pile their errors on one another."""
    workshop.begin(workshop.starter, material.tests_hash)
    house = Bundle(workshop.served.bundle.house_classifier)
    Bundle(workshop.bundle.house_classifier).write_files(house.files())
    workshop.amend(feedback_hash=workshop.served.manifest.feedback_hash)


def _try_writing(
    workshop: Workshop, served: Assessment, training: Pairs, held_out: Pairs
) -> tuple[Metrics, Metrics]:
    judge, trial = Judge(held_out), Assessment(workshop.models(), held_out).trial
    metrics = {
        "writing": trial.report(judge),
        "served_writing": served.trial.report(judge),
        "writing_gain": trial.gain_over(served.trial, judge),
    }
    starter = served
    if workshop.served.bundle != workshop.starter:
        starter = Assessment(Pipeline(workshop.starter, workshop.settings), held_out)
    before, after = starter.trial.suggestions, trial.suggestions
    encoder = Pretrained.under(workshop.bundle.ranker)
    return metrics, {
        "named": named_shifts(before, after),
        "sparse": sparse_shifts(before, after, training, encoder, workshop.settings.seed),
    }

import shutil

import pytest

from data.base_models import Pretrained
from data.emotions import Emotion
from data.records import History, Outcome
from data.store import endpoints, outbox, runs, versions
from data.store.feedback import Feedback, save_feedback
from data.store.history import save_history
from rewriter.bundle import Bundle
from rewriter.messages import CheckRequest, RankRequest
from rewriter.registry import stored_report
from service.work.served import ServedModels
from training import run
from training.assessment import evaluate
from training.faithful import find_faithful
from training.pairs import build_pairs


def weights(folder):
    return (folder / "adapter_model.safetensors").read_bytes()


def test_a_planted_taste_is_learned_promoted_and_served(
    tiny_settings, tiny_starter, engine, simulated_history
):
    # The audience dislikes whichever of the two the starter happens to prefer.
    models = ServedModels(tiny_settings, engine)
    request = RankRequest(brand="acme", subjects=["Want 3% off hats?", "Take 3% off hats"])
    question, plain = (result.score for result in models.rank(request).results)
    lift = -0.4 if question > plain else 0.4
    save_history(engine, "acme", [simulated_history(80, lift)])

    [attempt] = run.train(tiny_settings, engine, "acme").attempts

    assert attempt.promoted, attempt.reason
    answer = models.rank(request)
    assert answer.model == attempt.version
    assert (answer.results[0].score - answer.results[1].score) * lift > 0
    assert models.rank(RankRequest(subjects=["Hats"])).model == tiny_starter.read_manifest().id
    bundle = Bundle.of_version(tiny_settings, attempt.version)
    assert weights(bundle.generator) != weights(tiny_starter.generator)
    manifest = bundle.read_manifest()
    assert (manifest.validated, manifest.seed, len(manifest.data_hash)) == (True, 0, 64)
    assert manifest.metrics["ranker"]["campaigns"] == 16
    # From questions to the rest, the truth is 1.4 or 1 / 0.6 times the clicks.
    gap = abs(answer.results[0].score - answer.results[1].score)
    expected, (low, high) = manifest.lift.expect(gap)
    assert low < expected < high
    assert expected == pytest.approx(0.4 if lift > 0 else 0.67, abs=0.2)
    report = stored_report(engine, "acme", attempt.version).decode()
    assert "data:image/svg+xml" in report
    assert "http" not in report

    compared = evaluate(tiny_settings, engine, "acme", ["starter", attempt.version])["models"]
    assert compared[1]["gain_over_first"]["low"] > 0
    assert compared[1]["ranker"] == manifest.metrics["ranker"]


@pytest.mark.parametrize(
    ("campaigns", "lift", "why"), [(80, 0, "may be luck"), (10, 0.4, "30 more")]
)
def test_noise_or_too_little_promotes_nothing(
    tiny_settings, engine, simulated_history, campaigns, lift, why
):
    save_history(engine, "acme", [simulated_history(campaigns, lift)])
    [attempt] = run.train(tiny_settings, engine, "acme").attempts
    assert not attempt.promoted
    assert why in attempt.reason
    assert versions.served_version(engine, "acme") is None


def test_a_scheduled_run_is_skipped_until_something_is_new(
    tiny_settings, engine, simulated_history
):
    def nightly():
        runs.request_run(engine, "acme", runs.Trigger.SCHEDULE)
        claimed = runs.claim_run(engine)
        run.perform(tiny_settings, engine, claimed, runs.this_process())
        return runs.find_run(engine, claimed.id).status

    save_history(engine, "acme", [simulated_history(2, 0.4)])
    assert [nightly(), nightly()] == ["succeeded", "skipped"]
    save_history(engine, "acme", [simulated_history(3, 0.4)])
    assert nightly() == "succeeded"


def test_a_failed_run_is_recorded_and_announced_and_serves_nothing(
    tiny_settings, engine, simulated_history
):
    endpoints.add_endpoint(engine, "acme", "https://example.com/", list(endpoints.Event))
    save_history(engine, "acme", [simulated_history(2, 0.4)])
    broken = tiny_settings.model_copy(update={"base_model": str(tiny_settings.home)})
    with pytest.raises((OSError, RuntimeError)):
        run.train(broken, engine, "acme")
    assert [each.status for each in runs.list_runs(engine, "acme", 9)] == ["failed"]
    assert [each.event for each in outbox.list_deliveries(engine, "acme", 9)] == ["training.failed"]
    assert versions.list_versions(engine, "acme") == []


def test_the_base_model_is_a_setting(
    tiny_settings, tiny_recipe, engine, simulated_history, tmp_path
):
    other = str(shutil.copytree(tiny_recipe.generator.folder(), tmp_path / "other"))
    settings = tiny_settings.model_copy(update={"base_model": other, "train_minutes": 0.02})
    save_history(engine, "acme", [simulated_history(1, 0.4)])
    [attempt] = run.train(settings, engine, "acme").attempts
    assert Pretrained.under(Bundle.of_version(settings, attempt.version).generator).name == other


def test_only_faithful_winners_teach_the_generator_with_the_files_emotions_first(starter):
    outcomes = [
        Outcome("a", "Save 20% on tents", "Need a tent? Save 20%"),
        Outcome("b", "Save 20% on boots", "Enjoy 20% off boots", emotions=(Emotion.LUCK,)),
        Outcome("c", "Save 20% on hats", "Save 50% on hats"),
        Outcome("d", "Your cart is waiting", "This baby will melt hearts"),
    ]
    pairs = build_pairs(History(outcomes=outcomes), 2.5)
    faithful = find_faithful(pairs, starter, most_examined=10)
    assert faithful.emotions == {0: (Emotion.CURIOSITY,), 1: (Emotion.LUCK,)}
    assert sum(faithful.dropped.values()) == 2


def test_feedback_makes_one_brands_filter_stricter_and_never_laxer(settings, engine, monkeypatch):
    from training import house_style, safety_set

    monkeypatch.setattr(house_style, "_LEAST_REJECTIONS", 60)
    monkeypatch.setattr(safety_set, "_CASES", dict(list(safety_set._CASES.items())[:1]))
    for product in "tents boots lamps mugs rugs bikes".split():
        draft = f"Save 20% on {product}"
        for action, line in (
            ("reject", "Treat yourself to 20% off"),
            ("approve", "Take 20% off"),
            ("approve", "Take 90% off"),
        ):
            save_feedback(
                engine, "acme", Feedback(draft=draft, subject=f"{line} {product}", action=action)
            )

    [attempt] = run.train(settings, engine, "acme").attempts

    assert attempt.promoted, attempt.reason
    models = ServedModels(settings, engine)
    lines = ["Treat yourself to 20% off socks", "Take 20% off socks", "Take 90% off socks"]
    for brand, expected in (("acme", [False, True, False]), ("other", [True, True, False])):
        answer = models.check(
            CheckRequest(brand=brand, draft="Save 20% on socks", candidates=lines)
        )
        assert [result.acceptable for result in answer.results] == expected

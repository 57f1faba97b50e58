import csv
import os
import random
import shutil

import pytest
from hypothesis import settings as hypothesis_settings

from data.base_models import Pretrained
from data.records import History, Variant
from data.settings import Settings
from data.store.database import open_database

hypothesis_settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None)
hypothesis_settings.load_profile("quick")

pytest_plugins = ["tests.servers"]

PRODUCTS = "boots lamps tents mugs rugs bikes socks desks pans kites belts vases".split()


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("COPYLIFT_")]:
            patch.delenv(name)
        yield


@pytest.fixture
def settings(tmp_path):
    return Settings(home=tmp_path / "home")


@pytest.fixture
def engine(settings):
    engine = open_database(settings)
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def starter():
    """The shipped models."""
    from rewriter.bundle import Bundle
    from rewriter.pipeline import Pipeline

    return Pipeline(Bundle.starter(Settings()), Settings())


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    """Real architectures and tokenizers, with a few thousand random weights."""
    import torch
    import transformers

    from training.starter import Recipe

    torch.manual_seed(0)
    real = Recipe()

    def saved(model, tokenizer_of, files):
        folder = tmp_path_factory.mktemp("base")
        model.save_pretrained(folder)
        for name in files:
            shutil.copyfile(tokenizer_of.folder() / name, folder / name)
        return Pretrained(str(folder))

    t5 = transformers.T5Config(
        d_model=32, d_kv=8, d_ff=64, num_layers=1, num_heads=4, decoder_start_token_id=0
    )
    bert = transformers.BertConfig(
        hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2,
        initializer_range=0.1, vocab_size=30_527,
    )  # fmt: skip
    encoder = saved(
        transformers.BertForSequenceClassification(bert),
        real.ranker,
        ["tokenizer.json", "tokenizer_config.json"],
    )
    generator = saved(
        transformers.T5ForConditionalGeneration(t5),
        real.generator,
        ["spiece.model", "tokenizer.json", "tokenizer_config.json"],
    )
    return Recipe(generator, encoder, encoder, encoder, families=60)


@pytest.fixture(scope="session")
def tiny_starter(tiny_recipe, tmp_path_factory):
    """A starter made by the real recipe. Its random filter is set to pass everything."""
    from rewriter.bundle import Bundle
    from rewriter.models import Models
    from safety_filter.filter import SETTINGS_FILE, FilterSettings
    from training.starter import build_starter

    folder = tmp_path_factory.mktemp("tiny")
    headlines = folder / "headlines.csv"
    with headlines.open("w", newline="") as file:
        rows = [(name, f"About {name}", f"All about {name}") for name in PRODUCTS]
        csv.writer(file).writerows([("test_id", "loser", "winner"), *rows])
    bundle = Bundle(folder / "starter")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COPYLIFT_CACHE", str(folder / "cache"))
        build_starter(tiny_recipe, bundle, headlines)
    limits = FilterSettings(offence_model=tiny_recipe.offence, offence_limit=1, fault_limit=0.6)
    (bundle.classifier / SETTINGS_FILE).write_text(limits.model_dump_json())
    Models(bundle, Settings(cache=folder / "cache")).load()  # Converts them, once.
    return bundle


@pytest.fixture
def tiny_settings(tiny_starter, tmp_path):
    cache = tiny_starter.folder.with_name("cache")
    return Settings(home=tmp_path / "home", cache=cache, starter=tiny_starter.folder)


@pytest.fixture(scope="session")
def simulated_history():
    """Campaigns of three arms, in which a question gets `lift` more clicks."""

    def simulate(campaigns, lift, seed=0):
        rng = random.Random(seed)
        variants = []
        for number in range(campaigns):
            offer = f"{number + 5}% off {rng.choice(PRODUCTS)}"
            for line in (f"Take {offer}", f"Want {offer}?", f"Enjoy {offer}"):
                rate = 0.05 * (1 + lift * line.endswith("?"))
                clicks = round(rng.gauss(5000 * rate, (5000 * rate * (1 - rate)) ** 0.5))
                variants.append(Variant(f"c{number}", line, 5000, clicks))
        return History(variants)

    return simulate

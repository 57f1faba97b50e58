from data.store import versions
from rewriter.messages import RankRequest
from service.work.served import ServedModels


def test_brands_share_what_they_can_and_the_oldest_makes_room(tiny_settings, tiny_starter, engine):
    for brand in "abc":
        versions.record_version(engine, brand, brand, {})
        versions.save_files(engine, brand, tiny_starter.files())
        versions.promote(engine, brand, brand)

    def still_loaded(**limits):
        models = ServedModels(tiny_settings.model_copy(update=limits), engine)
        loaded = []
        for brand in "abc":
            loaded.append(models.pipeline(brand))
            loaded[-1].load()
            models.rank(RankRequest(brand=brand, subjects=["Boots"]))
        assert loaded[0].filter.classifier.encoder is loaded[2].filter.classifier.encoder
        return [
            models.pipeline(brand) is each for brand, each in zip("cba", loaded[::-1], strict=True)
        ]

    assert still_loaded(loaded_models=3) == [True, True, True]
    assert still_loaded(loaded_models=2) == [True, True, False]
    assert still_loaded(loaded_models=3, model_memory_mb=1) == [True, False, False]

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from data.errors import NotFoundError, UnavailableError
from data.records import History, Outcome, Variant
from data.store import keys, versions
from data.store.database import open_database
from data.store.history import Saved, load_history, save_history
from data.store.schema import metadata

FIRST = History(
    [Variant("c", "A", 100, 5, opens=40), Variant("c", "B", 100, 9)], [Outcome("t", "X", "Y")]
)


def test_the_migrations_make_the_schema(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(engine, settings):
    with engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match="newer"):
        open_database(settings)


def test_importing_twice_changes_nothing(engine):
    assert save_history(engine, "a", [FIRST]) == Saved(added=3)
    assert save_history(engine, "a", [FIRST]) == Saved(unchanged=3)
    assert load_history(engine, "a") == FIRST


def test_newer_counts_replace_older_and_unknown_ones_do_not(engine):
    save_history(engine, "a", [FIRST])
    newer = History([Variant("c", "A", 100, 7)], [Outcome("t", "Y", "X")])
    assert save_history(engine, "a", [newer]) == Saved(updated=2)
    stored = load_history(engine, "a")
    assert stored.variants[0] == Variant("c", "A", 100, 7, opens=40)
    assert stored.outcomes == newer.outcomes


def test_a_failed_save_stores_nothing(engine):
    with pytest.raises(IntegrityError):
        save_history(engine, "a", [History([Variant("c", "A", 9, 1)], [Outcome(None, "X", "Y")])])
    assert load_history(engine, "a") == History()


def test_brands_are_kept_apart(engine):
    save_history(engine, "a", [FIRST])
    versions.record_version(engine, "a", "v1", {})
    versions.promote(engine, "a", "v1")
    assert load_history(engine, "b") == History()
    assert versions.served_version(engine, "b") is None
    with pytest.raises(NotFoundError):
        versions.promote(engine, "b", "v1")


def test_a_key_is_stored_hashed_and_can_be_revoked(engine, settings):
    key, secret = keys.create_key(engine, keys.Role.DATA, ["a"])
    assert keys.find_key(engine, secret) == key
    assert all(secret.encode() not in file.read_bytes() for file in settings.home.iterdir())
    keys.revoke_key(engine, key.id)
    assert keys.find_key(engine, secret) is None

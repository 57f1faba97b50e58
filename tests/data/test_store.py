import shutil
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text
from sqlalchemy.exc import IntegrityError

from data.errors import ConflictError, NotFoundError, UnavailableError
from data.records import History, Outcome, Variant
from data.settings import Settings
from data.store import backup, keys, versions
from data.store.database import REVISION, migrate, open_database
from data.store.history import Saved, load_history, save_history
from data.store.schema import metadata
from rewriter.registry import fetch, tidy

FIRST = History(
    [Variant("c", "A", 100, 5, opens=40), Variant("c", "B", 100, 9)], [Outcome("t", "X", "Y")]
)


@pytest.fixture
def engine(either_engine):
    return either_engine


def test_the_migrations_make_the_schema(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_database_from_a_newer_release_is_refused(engine):
    with engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(UnavailableError, match="newer"):
        migrate(engine)


def test_what_the_first_release_stored_opens_whole(settings, tiny_starter):
    shutil.copytree(tiny_starter.folder, settings.home / "models" / "v1")
    old = create_engine(f"sqlite:///{settings.home}/copylift.db")
    migrate(old, "0001")
    with old.begin() as connection:
        for row in (
            "variants VALUES ('a', 'c', 'd', 'A', 100, 5, NULL, 40, NULL, NULL, NULL, NULL, '')",
            "model_versions VALUES ('v1', 'a', '{}', '2026-01-01 00:00:00')",
            "promotions VALUES (1, 'a', 'v1', '2026-01-01 00:00:00')",
        ):
            connection.execute(text(f"INSERT INTO {row}"))
    engine = open_database(settings)
    assert load_history(engine, "a").variants == FIRST.variants[:1]
    tidy(settings, engine)
    elsewhere = settings.model_copy(update={"home": settings.home / "worker"})
    fetched = fetch(elsewhere, engine, versions.served_version(engine, "a"))
    assert dict(fetched.files()) == dict(tiny_starter.files())


def test_the_latest_revision_is_the_one_named():
    names = [file.name[:4] for file in Path("data/store/migrations/versions").glob("*.py")]
    assert max(names) == REVISION


def test_rollbacks_retrace_promotions_and_pruning_spares_them(engine):
    for number in range(12):
        versions.record_version(engine, "a", f"v{number}", {"id": number})
        versions.save_files(engine, f"v{number}", [("weights", b"1")])
        if number < 5:
            versions.promote(engine, "a", f"v{number}")
    versions.prune(engine, "a")
    kept = [each["id"] for each in versions.list_versions(engine, "a")]
    assert kept == [1, 2, 3, 4, 7, 8, 9, 10, 11]
    assert list(versions.load_files(engine, "v0")) == []
    assert [versions.roll_back(engine, "a") for _ in range(4)] == ["v3", "v2", "v1", None]
    with pytest.raises(ConflictError):
        versions.roll_back(engine, "a")


def test_a_backup_restores_into_the_other_database(engine, postgres_url, tmp_path):
    save_history(engine, "a", [FIRST])
    versions.record_version(engine, "a", "v1", {})
    versions.save_files(engine, "v1", [("weights", b"\0\xff")])
    versions.promote(engine, "a", "v1")
    backup.back_up(engine, tmp_path / "backup")
    url = postgres_url() if engine.dialect.name == "sqlite" else None
    other = open_database(Settings(home=tmp_path / "other", database_url=url))
    backup.restore(other, tmp_path / "backup")
    assert load_history(other, "a") == FIRST
    assert list(versions.load_files(other, "v1")) == [("weights", b"\0\xff")]
    versions.promote(other, "a", "starter")
    assert versions.roll_back(other, "a") == "v1"
    with pytest.raises(ConflictError, match="empty"):
        backup.restore(other, tmp_path / "backup")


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

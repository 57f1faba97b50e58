import pytest
from fastapi.testclient import TestClient

from data.settings import Settings
from data.store.keys import Role, create_key
from service.api.app import create_app
from service.work.local import LocalDesk
from service.work.served import ServedModels


@pytest.fixture
def connect(engine, settings, starter, monkeypatch):
    """A client with an admin's key, for a server with these settings."""
    # The shipped models are already in memory.
    monkeypatch.setattr(ServedModels, "_open", lambda *_: starter)

    def connect(**changes):
        chosen = Settings(home=settings.home, **changes)
        app = create_app(chosen, engine, LocalDesk(chosen, engine))
        return TestClient(
            app, headers={"Authorization": f"Bearer {create_key(engine, Role.ADMIN)[1]}"}
        )

    return connect


@pytest.fixture
def client(connect):
    return connect()

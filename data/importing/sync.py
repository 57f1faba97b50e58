"""Bringing a brand's Mailchimp tests into its history."""

from collections import Counter

from sqlalchemy import Engine

from data.records import History
from data.settings import Settings
from data.store.database import now
from data.store.history import Saved, save_history
from data.store.learning import load_connector, mark_synced


def sync_mailchimp(
    settings: Settings, engine: Engine, brand: str
) -> tuple[Saved, Counter[str]] | None:
    """What was stored and what was left out; None if the brand has no connection."""
    if (connector := load_connector(engine, brand)) is None:
        return None
    from data.importing.mailchimp import fetch_tests

    began = now()
    variants, left_out = fetch_tests(settings.mailchimp_url, *connector)
    saved = save_history(engine, brand, [History(variants)])
    mark_synced(engine, brand, began)
    return saved, left_out

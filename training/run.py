"""One training run for one brand. A failure at any point changes nothing served."""

import logging
import shutil
from hashlib import sha256

from sqlalchemy import Engine

from data.errors import CopyliftError
from data.importing.sync import sync_mailchimp
from data.settings import Settings
from data.store import runs, versions
from data.ticker import Ticker
from rewriter.registry import tidy
from training.material import Material, digest

log = logging.getLogger(__name__)


def train(settings: Settings, engine: Engine, brand: str) -> runs.Run:
    run = runs.request_run(engine, brand, runs.Trigger.COMMAND)
    perform(settings, engine, run, runs.this_process())
    return runs.find_run(engine, run.id)


def perform(settings: Settings, engine: Engine, run: runs.Run, owner: str) -> None:
    """Do a run that `owner` has leased, and record how it ended."""
    attempts: list[runs.Attempt] = []
    notes: list[str] = []

    def end(status: runs.RunStatus, outcome: str, data_hash: str | None = None) -> None:
        made = [each.model_dump(mode="json") for each in attempts]
        outcome = " ".join([outcome, *notes])
        runs.end_run(engine, run.id, owner, status, outcome, attempts=made, data_hash=data_hash)

    with Ticker(runs.LEASE.total_seconds() / 6, lambda: runs.hold(engine, run.id, owner)):
        try:
            notes += _sync(settings, engine, run.brand)
            material = Material(settings, engine, run.brand)
            data_hash = digest([material.tests_hash, material.feedback_hash])
            unchanged = data_hash == runs.last_learned(engine, run.brand)
            if unchanged and run.trigger is runs.Trigger.SCHEDULE:
                return end("skipped", "Nothing is new since the last run.")
            _learn(settings, engine, run, owner, material, attempts)
            notes += material.summary()["notes"]
            end("succeeded" if attempts else "skipped", _outcome(run, attempts), data_hash)
        except BaseException as error:
            end("failed", _explained(error))
            raise


def _sync(settings: Settings, engine: Engine, brand: str) -> list[str]:
    try:
        sync_mailchimp(settings, engine, brand)
    except CopyliftError as error:
        return [f"Nothing was synced: {error}."]
    return []


def _learn(
    settings: Settings,
    engine: Engine,
    run: runs.Run,
    owner: str,
    material: Material,
    attempts: list[runs.Attempt],
) -> None:
    if not material.feedback and not len(material.pairs):
        return
    # Only now, since a run that is skipped should not pay for torch.
    from training.attempts import learn_from_feedback, learn_from_tests
    from training.workshop import Workshop

    folder = settings.home / "training" / sha256(run.brand.encode()).hexdigest()[:16]
    shutil.rmtree(folder, ignore_errors=True)  # A killed run may have left its work.
    tidy(settings, engine)
    for learn in (learn_from_feedback, learn_from_tests):
        if attempt := learn(Workshop(settings, engine, run, owner, folder / run.id), material):
            attempts.append(attempt)
    shutil.rmtree(folder, ignore_errors=True)
    versions.prune(engine, run.brand)
    tidy(settings, engine)


def _outcome(run: runs.Run, attempts: list[runs.Attempt]) -> str:
    told = [
        f"{'Promoted' if a.promoted else 'Not promoted'} from {a.learned_from}: {a.reason}."
        for a in attempts
    ]
    return (
        " ".join(told) or f"{run.brand} has no decided tests or newly rejected lines to learn from."
    )


def _explained(error: BaseException) -> str:
    if isinstance(error, CopyliftError):
        return str(error)
    return f"It stopped with {type(error).__name__}; the log has the details."

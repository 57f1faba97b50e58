"""One training run for one brand. A failure at any point changes nothing served."""

import shutil
from _thread import interrupt_main
from hashlib import sha256

from sqlalchemy import Connection, Engine

from data.errors import ConflictError, CopyliftError
from data.importing.sync import sync_mailchimp
from data.settings import Settings
from data.store import runs, versions
from data.store.database import new_id, take_turns
from data.ticker import Ticker
from rewriter.registry import tidy
from training.material import Material, digest


def train(settings: Settings, engine: Engine, brand: str) -> runs.Run:
    run = runs.request_run(engine, brand, runs.Trigger.COMMAND)
    perform(settings, engine, run, runs.this_process())
    return runs.find_run(engine, run.id)


def perform(settings: Settings, engine: Engine, run: runs.Run, owner: str) -> None:
    """Do a run that `owner` has leased, and record how it ended."""

    def keep_lease() -> None:
        if not runs.hold(engine, run.id, owner):
            interrupt_main()  # It stalled for so long that another has taken over.

    try:
        with Ticker(runs.LEASE.total_seconds() / 6, keep_lease):
            notes = _sync(settings, engine, run.brand)
            material = Material(settings, engine, run.brand)
            data_hash = digest([material.tests_hash, material.feedback_hash])
            is_new = data_hash != runs.last_learned(engine, run.brand)
            rival, attempts = versions.served_version(engine, run.brand), []
            outcome = "Nothing is new since the last run."
            if is_new or run.trigger is not runs.Trigger.SCHEDULE:
                attempts = _learn(settings, engine, run, rival, material)
                notes += material.summary()["notes"]
                outcome = f"{run.brand} has no decided tests or newly rejected lines to learn from."
        # Promotion and the run's end are one transaction, so a run that fails has served nothing.
        with engine.begin() as connection:
            take_turns(connection, f"models of {run.brand}")
            if not runs.hold(connection, run.id, owner):
                raise ConflictError("the run was given up while it stalled")
            _promote(connection, run.brand, rival, attempts)
            runs.end_run(
                connection,
                run.id,
                owner,
                "succeeded" if attempts else "skipped",
                " ".join([*(list(map(_told, attempts)) or [outcome]), *notes]),
                attempts=[each.model_dump(mode="json") for each in attempts],
                data_hash=data_hash,
            )
    except BaseException as error:
        runs.end_run(engine, run.id, owner, "failed", _explained(error))
        raise
    versions.prune(engine, run.brand)
    tidy(settings, engine)


def _sync(settings: Settings, engine: Engine, brand: str) -> list[str]:
    try:
        sync_mailchimp(settings, engine, brand)
    except CopyliftError as error:
        return [f"Nothing was synced: {error}."]
    return []


def _learn(
    settings: Settings, engine: Engine, run: runs.Run, rival: str | None, material: Material
) -> list[runs.Attempt]:
    if not material.feedback and not len(material.pairs):
        return []
    # Only now, since a run that is skipped should not pay for torch.
    from training.attempts import learn_from_feedback, learn_from_tests
    from training.workshop import Workshop

    brand, steps = run.brand, [learn_from_feedback, learn_from_tests]
    tried = {manifest["data_hash"] for manifest in versions.list_versions(engine, brand)}
    if run.trigger is runs.Trigger.SCHEDULE and material.tests_hash in tried:
        steps.remove(learn_from_tests)  # Or new feedback would bring a rolled-back model back.
    folder = settings.home / "training" / sha256(brand.encode()).hexdigest()[:16]
    shutil.rmtree(folder, ignore_errors=True)  # A killed run may have left its work.
    tidy(settings, engine)
    attempts = []
    for learn in steps:
        workshop = Workshop(settings, engine, brand, rival, folder / new_id("bundle"))
        if attempt := learn(workshop, material):
            attempts.append(attempt)
            rival = attempt.version if attempt.promoted else rival
    shutil.rmtree(folder, ignore_errors=True)
    return attempts


def _promote(
    connection: Connection, brand: str, rival: str | None, attempts: list[runs.Attempt]
) -> None:
    """The last to earn it, which holds whatever an earlier one learned."""
    earned = [each for each in attempts if each.promoted]
    if versions.served_version(connection, brand) != rival:
        for each in earned:
            each.promoted, each.reason = False, "someone changed the served model during the run"
    elif earned:
        versions.promote(connection, brand, earned[-1].version)


def _told(attempt: runs.Attempt) -> str:
    verdict = "Promoted" if attempt.promoted else "Not promoted"
    return f"{verdict} from {attempt.learned_from}: {attempt.reason}."


def _explained(error: BaseException) -> str:
    if isinstance(error, CopyliftError):
        return str(error)
    return f"It stopped with {type(error).__name__}; the log has the details."

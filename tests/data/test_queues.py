"""Jobs and training runs, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from sqlalchemy import update

from data.errors import ConflictError, InputError, NotFoundError, TooMuchError
from data.learning import next_time
from data.store import jobs, outbox, runs, schema
from data.store.database import now
from data.store.retention import forget_old_work

PAST = datetime(2020, 1, 1)


@pytest.fixture
def engine(either_engine):
    return either_engine


def place(engine, subjects, brand="a", most=100, **options):
    return jobs.place(engine, jobs.Order(brand, subjects, {}, **options), most)


def change(engine, table, **values):
    with engine.begin() as connection:
        connection.execute(update(table).values(values))


def together(work, times=6):
    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(lambda _: work(), range(times)))


def test_racing_requests_with_one_key_make_one_job(engine):
    assert len(set(together(lambda: place(engine, ["A"], idempotency_key="k").id))) == 1
    with pytest.raises(InputError, match="different request"):
        place(engine, ["B"], idempotency_key="k")
    assert place(engine, ["B"], "other", idempotency_key="k").brand == "other"


def test_an_empty_key_is_no_key(engine):
    assert (
        place(engine, ["A"], idempotency_key="").id != place(engine, ["A"], idempotency_key="").id
    )


def test_racing_workers_each_get_other_drafts(engine):
    place(engine, list("ABCD"))
    assert sorted(task.subject for task in together(lambda: jobs.claim(engine)) if task) == list(
        "ABCD"
    )


def test_a_small_job_does_not_wait_behind_a_large_one(engine):
    place(engine, list("ABC"))
    place(engine, ["small"])
    assert [jobs.claim(engine).subject for _ in range(3)] == ["A", "small", "B"]


def test_a_lapsed_lease_is_taken_over_and_the_first_result_stands(engine):
    job = place(engine, ["A\0"], callback_url="https://example.com/")
    lost = jobs.claim(engine)
    assert jobs.claim(engine) is None
    change(engine, schema.job_drafts, free_at=PAST)
    jobs.finish(engine, jobs.claim(engine), {"model": "second"}, None)
    jobs.finish(engine, lost, {"model": "first"}, None)
    assert [each["model"] for each in jobs.results(engine, job.id, 9)] == ["second"]
    assert (jobs.find_job(engine, job.id).done, outbox.pending_deliveries(engine)) == (1, 1)


def test_a_full_queue_refuses_until_a_job_is_cancelled(engine):
    job = place(engine, list("AB"), most=2)
    with pytest.raises(TooMuchError):
        place(engine, ["C"], most=2)
    running = jobs.claim(engine)
    assert jobs.cancel(engine, job.id).status == "cancelled"
    jobs.finish(engine, running, {}, None)
    assert (jobs.claim(engine), jobs.find_job(engine, job.id).done) == (None, 0)
    assert place(engine, ["C"], most=2).status == "queued"


def test_only_finished_jobs_are_forgotten(engine):
    old = jobs.cancel(engine, place(engine, ["A"]).id)
    change(engine, schema.jobs, finished_at=PAST)
    waiting = place(engine, ["B"])
    change(engine, schema.jobs, created_at=PAST)
    forget_old_work(engine, days=30)
    assert jobs.find_job(engine, waiting.id)
    with pytest.raises(NotFoundError):
        jobs.find_job(engine, old.id)


def test_racing_schedulers_queue_one_run_and_one_worker_gets_it(engine):
    tomorrow = now() + timedelta(days=1)
    runs.run_if_due(engine, "a", "nightly", PAST)
    assert runs.list_runs(engine, "a", 9) == []
    together(lambda: runs.run_if_due(engine, "a", "nightly", tomorrow))
    [run] = filter(None, together(lambda: runs.claim_run(engine)))
    with pytest.raises(ConflictError):
        runs.request_run(engine, "a", runs.Trigger.COMMAND)
    runs.end_run(engine, run.id, runs.this_process(), "skipped", "")
    runs.run_if_due(engine, "a", "nightly", tomorrow)
    assert len(runs.list_runs(engine, "a", 9)) == 1


def test_an_abandoned_run_is_tried_once_more_and_then_fails(engine):
    run = runs.request_run(engine, "a", runs.Trigger.REQUEST)
    for _ in range(2):
        assert runs.claim_run(engine).id == run.id
        change(engine, schema.training_runs, leased_until=PAST, owner="elsewhere 1")
    assert runs.claim_run(engine) is None
    assert runs.find_run(engine, run.id).status == "failed"
    assert not runs.hold(engine, run.id, "elsewhere 1")


def test_a_schedule_follows_its_time_zone():
    times = [next_time("0 3 * * *", "Europe/Paris", datetime(2026, m, 1, 12)) for m in (1, 7)]
    assert times == [datetime(2026, 1, 2, 2), datetime(2026, 7, 2, 1)]

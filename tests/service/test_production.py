"""The installed commands in processes of their own, on real Redis and PostgreSQL."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import func, select, update

from data.settings import Settings
from data.store import jobs, runs, schema, versions
from data.store.database import now, open_database
from data.store.history import save_history
from data.store.keys import Role, create_key
from tests.servers import free_port, until


def site(processes, tiny_settings, **settings):
    processes.settings = {
        "starter": tiny_settings.starter,
        "cache": tiny_settings.cache,
        "webhook_networks": "127.0.0.1",
        **settings,
    }
    engine = open_database(Settings(**{"home": tiny_settings.home} | settings))
    port, key = free_port(), create_key(engine, Role.ADMIN)[1]
    headers = {"Authorization": f"Bearer {key}"}
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=100, trust_env=False
    )
    return SimpleNamespace(engine=engine, port=port, key=key, client=client)


@pytest.fixture
def local(processes, tiny_settings):
    return site(processes, tiny_settings, home=tiny_settings.home)


@pytest.fixture
def production(processes, tiny_settings, postgres_url):
    port = free_port()
    redis = processes.redis(port)
    url = f"redis://127.0.0.1:{port}/0"
    found = site(processes, tiny_settings, redis_url=url, database_url=postgres_url())
    found.redis, found.redis_port, found.api = redis, port, processes.serve(found.port)
    return found


def ready(client):
    until(lambda: client.get("/readyz").is_success)


def progress(client, job):
    return client.get(f"/v1/jobs/{job}?limit=0").json()


def finished(client, path):
    return until(lambda: (found := client.get(path).json()).get("finished_at") and found, 240)


def test_a_job_survives_its_worker_redis_and_the_api(production, processes, receiver):
    client, callback = production.client, receiver()
    for path, body in (("improve", {"subject": "Boots"}), ("jobs", {"subjects": ["Boots"]})):
        refused = client.post(f"/v1/{path}", json=body)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "5")
        assert "no worker" in refused.json()["detail"]
    assert client.get("/readyz").status_code == 503
    first = processes.copylift("worker")
    ready(client)
    subjects = [f"Save {number}% on boots" for number in range(400)]
    order = {"subjects": subjects, "callback_url": callback.url}
    job = client.post("/v1/jobs", json=order, headers={"Idempotency-Key": "k"}).json()["id"]

    until(lambda: progress(client, job)["done"] > 5)
    answer = client.post(
        "/v1/improve", json={"subject": "Secret sale"}, headers={"X-Request-Id": "r7"}
    )
    assert (answer.status_code, answer.headers["x-request-id"]) == (200, "r7")
    # The interactive request did not wait for the job.
    assert progress(client, job)["status"] == "running"
    first.kill()
    survivors = [processes.copylift("worker") for _ in range(2)]
    reached = progress(client, job)["done"]
    until(lambda: progress(client, job)["done"] > reached + 5)
    for process in (production.redis, production.api):
        process.kill()
        process.wait()
    processes.serve(production.port)
    assert client.get("/readyz").status_code == 503
    assert progress(client, job)["status"] == "running"
    processes.redis(production.redis_port)

    done = finished(client, f"/v1/jobs/{job}")
    assert (done["status"], done["done"], done["errors"]) == ("succeeded", 400, 0)
    assert [result["subject"] for result in done["results"]] == subjects
    assert client.post("/v1/jobs", json=order, headers={"Idempotency-Key": "k"}).json()["id"] == job
    with production.engine.connect() as connection:
        # Only the draft in the killed worker's hands may have been begun twice.
        assert connection.scalar(select(func.sum(schema.job_drafts.c.tries))) <= 401
    [call] = until(lambda: callback.calls)
    assert json.loads(call.body)["data"]["id"] == job
    assert 'copylift_stage_seconds_count{stage="generate",worker=' in client.get("/metrics").text
    log = production.api.log()
    assert "Secret" not in log
    assert production.key not in log
    entries = [json.loads(row) for row in log.splitlines() if row.startswith("{")]
    assert [each["route"] for each in entries if each.get("request_id") == "r7"] == ["/v1/improve"]
    for worker in survivors:
        worker.terminate()
    assert [worker.wait(60) for worker in survivors] == [0, 0]
    assert client.get("/readyz").status_code == 503


def test_two_schedulers_and_two_workers_train_once_and_all_serve_the_result(
    production, processes, simulated_history
):
    client, engine = production.client, production.engine
    for command in ("worker", "scheduler") * 2:
        processes.copylift(command)
    ready(client)
    request = {"brand": "acme", "subjects": ["Want 3% off hats?", "Take 3% off hats"]}
    question, plain = (r["score"] for r in client.post("/v1/rank", json=request).json()["results"])
    save_history(engine, "acme", [simulated_history(80, -0.4 if question > plain else 0.4)])

    def make_it_night():
        with engine.begin() as connection:
            return connection.execute(update(schema.schedules).values(next_at=now())).rowcount

    until(make_it_night)
    [run] = until(lambda: runs.list_runs(engine, "acme", 9))
    assert client.post("/v1/runs", json={"brand": "acme"}).status_code == 409

    def served_meanwhile():
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda _: client.post("/v1/rank", json=request), range(2))
            models = {answer.raise_for_status().json()["model"] for answer in answers}
        assert runs.find_run(engine, run.id).status != "failed"
        return models == {versions.served_version(engine, "acme")}

    until(served_meanwhile, 300)
    assert finished(client, f"/v1/runs/{run.id}")["attempts"][0]["promoted"]
    assert (
        len(runs.list_runs(engine, "acme", 9)) == len(versions.list_versions(engine, "acme")) == 1
    )
    assert 'copylift_model_age_seconds{brand="acme"}' in client.get("/metrics").text
    client.post("/v1/models/rollback?brand=acme").raise_for_status()
    assert client.post("/v1/rank", json=request).json()["model"].startswith("starter")


def test_one_process_does_jobs_and_training_and_resumes_both(local, processes, simulated_history):
    client, server = local.client, processes.serve(local.port)
    save_history(local.engine, "default", [simulated_history(3, 0.4)])
    subjects = ["", *(f"Save {number}% on boots" for number in range(1000))]
    job = client.post("/v1/jobs", json={"subjects": subjects}).json()["id"]
    run = client.post("/v1/runs", json={}).json()["id"]
    until(lambda: client.get(f"/v1/runs/{run}").json()["status"] == "running")
    server.terminate()
    assert server.wait(60) == 0
    assert runs.find_run(local.engine, run).status == "queued"
    assert jobs.find_job(local.engine, job).status == "running"
    processes.serve(local.port)
    done = finished(client, f"/v1/jobs/{job}?limit=2")
    assert (done["status"], done["errors"], done["next_offset"]) == ("succeeded", 1, 2)
    assert [each["error"] for each in done["results"]] == ["the subject is empty", None]
    assert "import at least" in finished(client, f"/v1/runs/{run}")["outcome"]


def test_schemathesis_finds_no_server_error(production, processes, receiver):
    # No job may finish, or its made-up callback would be called; and nothing may be synced.
    production.api.kill()
    production.api.wait()
    processes.serve(production.port, mailchimp_url=receiver(lambda _: (404, {})).url)
    processes.copylift("worker", "--queues", "interactive")
    ready(production.client)
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"http://127.0.0.1:{production.port}/openapi.json"),
        *("--header", f"Authorization: Bearer {production.key}", "--checks", "not_a_server_error"),
        *("--phases", "fuzzing", "--max-examples", "12", "--seed", "1"),
        *("--exclude-operation-id-regex", "^(revoke_key|create_job|train|add_endpoint|sync_now)_"),
    ]
    done = subprocess.run(command, cwd=processes.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]

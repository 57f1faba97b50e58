"""The installed command, in processes of its own."""

import json
import os
import socket
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import httpx
import pytest

COMMAND = str(Path(sys.executable).with_name("copylift"))
HISTORY = "campaign_id,subject,recipients,clicks\nc,Save 20% on tents,9000,200\n"
HISTORY += "c,Need a tent? Save 20% 🏕️,9000,400\n"


@pytest.fixture
def environment(tmp_path):
    return os.environ | {"COPYLIFT_HOME": str(tmp_path / "home")}


@pytest.fixture
def copylift(tmp_path, environment):
    def run(*arguments, status=0):
        done = subprocess.run(
            [COMMAND, *arguments],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if status else done.stdout

    (tmp_path / "history.csv").write_text(HISTORY, encoding="utf-8")
    return run


def test_import_export_and_pairs(copylift):
    assert "2 added" in copylift("import", "history.csv", "--brand", "acme")
    assert (
        json.loads(copylift("import", "history.csv", "--brand", "Acme", "--json"))["unchanged"] == 2
    )
    assert "c,Save 20% on tents,9000,200" in copylift("export", "--brand", "acme")
    assert len(copylift("export").splitlines()) == 1
    [_, pair] = copylift("pairs", "--brand", "acme").splitlines()
    assert pair.startswith("c,Save 20% on tents,Need a tent? Save 20% 🏕️,")
    assert pair.endswith(",curiosity,ranker and generator")


def test_one_bad_file_stops_the_whole_import(copylift, tmp_path):
    (tmp_path / "bad.csv").write_text(HISTORY.replace("400", "9001"), encoding="utf-8")
    assert "row 3: more clicks" in copylift("import", "history.csv", "bad.csv", status=1)
    assert len(copylift("export").splitlines()) == 1


def test_improve_a_file_under_saved_rules(copylift, tmp_path):
    (tmp_path / "drafts.txt").write_text("Save 20% on tents\nNew rugs are in stock\n")
    copylift("rules", "--allow-emotion", "Curiosity")
    answers = [
        json.loads(row)
        for row in copylift("improve", "--file", "drafts.txt", "-n", "1", "--json").splitlines()
    ]
    assert [answer["suggestions"][0]["emotions"] for answer in answers] == [["curiosity"]] * 2


def test_bad_input_gets_a_plain_error(copylift):
    assert "unknown emotion 'joy'" in copylift("improve", "Tents", "--emotion", "joy", status=1)
    assert "cannot be read" in copylift("import", "missing.csv", status=1)
    assert "no model 'v9'" in copylift("models", "promote", "v9", status=1)


def test_train_with_nothing_to_learn_from_says_so(copylift):
    assert "no decided tests" in copylift("train")


def test_serve_answers_a_new_key(copylift, environment):
    key = json.loads(copylift("keys", "create", "--role", "admin", "--json"))["key"]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False)
    with (
        client,
        subprocess.Popen([COMMAND, "serve", "--port", str(port)], env=environment) as server,
    ):
        try:
            for _ in range(600):
                assert server.poll() is None
                try:
                    client.get("/readyz").raise_for_status()
                    break
                except httpx.ConnectError:
                    time.sleep(0.5)
            headers = {"Authorization": f"Bearer {key}"}
            answer = client.post(
                "/v1/improve", json={"subject": "Save 20% on tents"}, headers=headers
            )
        finally:
            server.terminate()
    assert answer.json()["suggestions"]


def test_the_wheel_works_away_from_the_checkout(tmp_path, environment):
    root = Path(__file__).parents[2]
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, root]
    subprocess.run(build, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    assert sum(file.stat().st_size for file in (tmp_path / "rewriter/starter").rglob("*")) < 50e6
    # Python looks in the working folder first, so this runs the wheel's files.
    program = "import service.cli as cli, os; assert os.getcwd() in cli.__file__; cli.main()"
    command = [sys.executable, "-c", program, "improve", "Save 20% on tents", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert json.loads(done.stdout)["suggestions"]

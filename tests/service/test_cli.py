"""The installed command, in processes of its own."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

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


def test_a_test_from_plan_to_result(copylift, tmp_path):
    arguments = "tests", "plan", "Boots [new]", "=New boots", "--list-size", "900"
    assert "too small" in copylift(*arguments)
    test = json.loads(copylift(*arguments, "--json"))["id"]
    assert copylift("tests", "arm", test, "ann@example.com").strip() in {
        "Boots [new]",
        "=New boots",
    }
    assert ",'=New boots,copylift," in copylift("tests", "file", test)
    assert "“=New boots” won" in copylift("tests", "record", test, "100/9,000", "300/9000")
    assert json.loads(copylift("tests", "wave", test, "--json"))["waves"][1] == [0, 1]
    assert "Boots [new]" in copylift("tests", "result", test)
    assert "Too early" in copylift("tests", "field", "--report", "field.html")
    assert "<html" in (tmp_path / "field.html").read_text(encoding="utf-8")


def test_a_preview_stores_nothing_and_a_mapping_reads_the_rest(copylift, tmp_path):
    (tmp_path / "de.csv").write_text(HISTORY.replace("subject", "Betreff"), encoding="utf-8")
    assert "'Betreff'" in copylift("import", "de.csv", "--preview")
    assert "2 rows" in copylift("import", "de.csv", "--preview", "--column", "subject=Betreff")
    assert "2 added" in copylift("import", "de.csv", "--column", "subject=Betreff")


def test_learning_settings_add_up(copylift):
    copylift("learning", "--goal", "revenue")
    saved = json.loads(copylift("learning", "--schedule", "30 1 * * mon"))
    assert (saved["goal"], saved["schedule"]) == ("revenue", "30 1 * * mon")
    assert "five cron fields" in copylift("learning", "--schedule", "nightly", status=1)


def test_serving_never_imports_torch(starter, environment):
    starter.load()
    program = (
        "import sys, service.api.app, service.work.worker, service.cli as cli\n"
        "cli.app(['improve', 'Save 20% on tents'], standalone_mode=False)\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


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

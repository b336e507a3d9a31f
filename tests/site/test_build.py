"""What the build refuses, and what it leaves alone. The site itself is tried in tests/browser."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from svmviz.cli.main import main
from svmviz.errors import UserError
from svmviz.lessons.loader import catalogue, parse_lesson
from svmviz.site import baked, runtime
from svmviz.site.folder import MANIFEST, publish
from svmviz.site.rehearsal import faults_in
from tests.site.courses import write_course

WORKFLOW = Path(__file__).parents[2] / ".github" / "workflows" / "pages.yml"


def listing(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_text() for p in files}


def folder_of(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


@pytest.fixture
def refusal(capsys, tmp_path):
    def run(*flags):
        assert main(["site", str(tmp_path / "site"), *map(str, flags)]) == 1
        return capsys.readouterr().err.splitlines()[-1]

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"index.html": "mine"},
        {"index.html": "mine", MANIFEST: "{"},
        {"index.html": "mine", MANIFEST: json.dumps({"files": ["../thesis.tex"]})},
    ],
)
def test_a_folder_that_it_did_not_write_is_left_alone(tmp_path, refusal, files):
    folder = folder_of(tmp_path / "site", files)
    assert "was not written by svmviz site" in refusal()
    assert listing(folder) == files


def test_a_second_build_replaces_only_its_own_files(tmp_path):
    site = tmp_path / "site"
    publish(folder_of(tmp_path / "first", {"index.html": "1", "assets-1/a.js": "1"}), site)
    folder_of(site, {"notes.txt": "mine"})
    publish(folder_of(tmp_path / "second", {"index.html": "2", "assets-2/a.js": "2"}), site)
    expected = {"index.html": "2", "assets-2/a.js": "2", "notes.txt": "mine"}
    assert listing(site).items() >= expected.items()
    assert not (site / "assets-1").exists()
    with pytest.raises(UserError, match=r"notes\.txt was not written"):
        publish(folder_of(tmp_path / "third", {"notes.txt": "3"}), site)
    assert listing(site).items() >= expected.items()


def test_a_fresh_clone_counts_as_empty(tmp_path):
    own = {".git/HEAD": "main", ".nojekyll": ""}
    site = folder_of(tmp_path / "site", own)
    publish(folder_of(tmp_path / "first", {"index.html": "1", ".nojekyll": ""}), site)
    assert listing(site).items() >= (own | {"index.html": "1"}).items()


@pytest.mark.parametrize(
    ("link", "more", "fault"),
    [
        ("v=2", 'claims = ["after.train_accuracy < 0.1"]', "claims after.train_accuracy < 0.1,"),
        ("v=2", 'claims = ["after.test_r2 > 0"]', "does not measure test_r2"),
        ("v=2&source=iris&features=0_9", "", "cannot run. Feature 10 is asked for"),
        ("v=2&source=sine", 'show = "roc"', "cannot run"),
        ("v=2&kernel=string", "", "cannot run. No text has"),
    ],
)
def test_a_false_claim_or_a_step_that_cannot_run_stops_it(course, refusal, link, more, fault):
    lesson = write_course(course, link) / "fruit.toml"
    lesson.write_text(lesson.read_text() + more)
    said = refusal("--lessons", course)
    assert "Step 1 of fruit.toml" in said
    assert fault in said


def test_a_site_with_no_lessons_of_its_own_complains_of_none(tmp_path, course, monkeypatch):
    monkeypatch.delenv("SVMVIZ_LESSONS")
    baked.bake(tmp_path / "baked", None)
    assert all(any(path.iterdir()) for path in tmp_path.glob("baked/**/"))  # none would be packed
    baked.install(str(tmp_path / "baked"))
    assert catalogue().faults == []


def test_a_step_may_open_on_an_empty_canvas_and_wait_for_long_work():
    step = '[[steps]]\ntitle="A"\npredict="B"\nanswer="C"\nbefore="v=2&{}"\n{}\n'
    long = 'show="bias"\nclaims=["after.error > 0"]'
    steps = step.format("source=blank", "") + step.format("size=30", long)
    assert list(faults_in({"mine": parse_lesson(f'title="Mine"\n{steps}')})) == []


def test_faults_in_a_teachers_files_are_named_before_anything_is_written(tmp_path, course, refusal):
    assert "not a folder with .toml lessons" in refusal("--lessons", course)
    assert "lost.csv: Cannot open it" in refusal("--data", course / "lost.csv")
    assert "Two data files are called a.csv" in refusal("--data", "1/a.csv", "2/a.csv")
    write_course(course, "source=lost.csv")
    assert "fruit.toml cannot be read. Step 1: There is no file" in refusal("--lessons", course)
    assert not (tmp_path / "site").exists()


def test_without_node_it_says_what_to_get(monkeypatch, tmp_path, refusal):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert refusal().endswith(f"node was not found. {runtime.NEEDS_NODE}")


def test_a_failed_download_gives_its_reason_and_is_not_cached(monkeypatch, tmp_path):
    monkeypatch.setenv(runtime.CACHE_VARIABLE, str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    with pytest.raises(UserError, match=r"pip could not fetch numpy==.*No matching distribution"):
        runtime.wheels(print)
    assert list(tmp_path.iterdir()) == []


def test_what_was_fetched_is_not_fetched_again(monkeypatch, tmp_path):
    monkeypatch.setenv(runtime.CACHE_VARIABLE, str(tmp_path))
    commands, said = [], []
    monkeypatch.setattr(runtime, "run", lambda command, failure: commands.append(command))
    assert runtime.wheels(said.append) == runtime.wheels(said.append)
    assert [command[:4] for command in commands] == [[sys.executable, "-m", "pip", "download"]]
    assert len(said) == 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="No actionlint on the PATH")
def test_the_pages_workflow_passes_actionlint():
    done = subprocess.run(["actionlint", str(WORKFLOW)], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")

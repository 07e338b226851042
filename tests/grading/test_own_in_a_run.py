"""Own challenges and new bundled ones break nothing that people already have."""

import json
import shutil

import pytest

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import load_catalog
from agent_drills.packing import packed_files
from support.answers import LOSES_ZERO, RIGHT, fill_in

WRONG_CLIP = "def clip(text, limit):\n    return text"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_a_copy_of_a_bundled_challenge_mends_it(drills, catalog, tmp_path):
    copy = shutil.copytree(catalog["tool-dispatcher"].folder, tmp_path / "own" / "mended")
    edit(copy / "challenge.toml", 'id = "result"\ntier = "core"', 'id = "result"\ntier = "stretch"')
    (tmp_path / "a.py").write_text(LOSES_ZERO)
    run = drills("grade", "a.py", "--challenges", "own", cwd=tmp_path)
    assert run.returncode == 0
    assert "replaces the bundled tool-dispatcher" in run.stderr
    mended = load_catalog([copy])
    assert [c.id for c in mended] == [c.id for c in catalog]
    assert mended["tool-dispatcher"].reference == catalog["tool-dispatcher"].reference


def test_an_own_challenge_with_a_bundled_name_replaces_that_one(tmp_path):
    edit(draft_challenge("clip", tmp_path) / "challenge.toml", '["clip"]', '["calculate"]')
    catalog = load_catalog([tmp_path])
    assert "safe-calculator" not in [challenge.id for challenge in catalog]
    assert "replaces the bundled safe-calculator" in catalog.notes[0]
    assert catalog["safe-calculator"].is_bundled  # Its saved notebooks go on working.


def test_a_position_orders_a_track_whatever_the_files_number(tmp_path):
    manifest = draft_challenge("clip", tmp_path) / "challenge.toml"
    track = load_catalog([tmp_path])["clip"].track
    edit(manifest, f'track = "{track}"', 'track = "foundations"\nposition = 0')
    assert next(iter(load_catalog([tmp_path]))).id == "clip"


@pytest.fixture
def workspace(drills, tmp_path):
    draft_challenge("clip", tmp_path / "own")
    assert drills("init", "ws", "--challenges", "own", cwd=tmp_path).returncode == 0
    fill_in(tmp_path / "ws" / "clip.ipynb", WRONG_CLIP)
    return tmp_path / "ws"


def test_a_workspace_remembers_its_own_challenges(drills, workspace):
    for target in (workspace, workspace / "clip.ipynb"):
        run = drills("grade", target, "--json", "-")
        statuses = {r["challenge"]: r["status"] for r in json.loads(run.stdout)["results"]}
        assert (run.returncode, statuses["clip"]) == (1, "failed")


def test_someone_elses_workspace_runs_none_of_its_checks_unasked(drills, workspace, tmp_path):
    theirs = tmp_path / "student"
    for name in ("ws", "own"):
        shutil.copytree(tmp_path / name, theirs / name)
    with (theirs / "own/clip/checks.py").open("a") as checks:
        checks.write(f"\nopen({str(tmp_path / 'ran')!r}, 'w').close()")
    run = drills("grade", theirs / "ws", "--min-score", 0)
    assert run.returncode == 1
    assert "If you trust them, add: --challenges" in run.stdout
    assert not (tmp_path / "ran").exists()


def test_the_mean_is_over_the_first_sixteen_and_what_else_is_started(drills, catalog, tmp_path):
    drills("init", tmp_path)
    fill_in(tmp_path / "01_tool_dispatcher.ipynb", RIGHT)
    assert "over 16 challenges, 6.2," in drills("grade", tmp_path, "--min-score", 6).stdout
    fill_in(tmp_path / "17_chunker.ipynb", catalog["chunker"].reference)
    (tmp_path / "hunt.py").write_text(
        f"# agent-drills hunt in llm-judge.\n{catalog['llm-judge'].reference}", encoding="utf-8"
    )
    assert "over 17 challenges, 11.8," in drills("grade", tmp_path, "--min-score", 6).stdout


def test_a_mean_over_no_challenge_fails(drills, tmp_path):
    manifest = draft_challenge("clip", tmp_path / "own") / "challenge.toml"
    edit(manifest, "\ndefines =", '\nrequires = ["not_installed"]\ndefines =')
    (tmp_path / "a.py").write_text(WRONG_CLIP)
    arguments = ["--challenges", "own", "--challenge", "clip", "--min-score", 100]
    run = drills("grade", "a.py", *arguments, cwd=tmp_path)
    assert run.returncode == 1
    assert "no mean score" in run.stdout


def test_broken_checks_cost_no_other_challenge(drills, tmp_path):
    (draft_challenge("clip", tmp_path / "own") / "checks.py").write_text("import not_installed")
    (tmp_path / "a.py").write_text(f"{RIGHT}\n{WRONG_CLIP}")
    run = drills("grade", "a.py", "--challenges", "own", cwd=tmp_path)
    assert run.returncode == 3
    assert "1 passed, 1 not graded" in run.stdout
    assert "the checks cannot be loaded" in run.stderr


@pytest.fixture
def with_helpers(tmp_path):
    folder = draft_challenge("clip", tmp_path)
    (folder / "data").mkdir()
    files = {
        "cases.py": "from pathlib import Path\nfrom . import words\n"
        "TEXT = (Path(__file__).parent / 'data/text.txt').read_text()",
        "words.py": "",
        "data/text.txt": "Sunny",
        "my_notes.py": "",
        "hidden_checks.py": "from agent_drills.checking import call, expect, rule\n"
        "@rule('cut')\ndef test_secret(answer):\n"
        "    expect(call(answer.clip, 'SECRET TEXT', 7)).equals('SECR...')",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with (folder / "checks.py").open("a") as checks:
        checks.write("\nfrom .cases import TEXT")
    return folder


def test_what_the_checks_use_travels_and_nothing_else(with_helpers):
    challenge = load_catalog([with_helpers])["clip"]
    student = {path.as_posix() for path in packed_files(challenge, "student")}
    assert student == {
        *("challenge.toml", "problem.md", "starter.py", "checks.py"),
        *("cases.py", "words.py", "data/text.txt"),
    }
    grader = {path.as_posix() for path in packed_files(challenge, "grader")}
    assert grader - student == {"hidden_checks.py"}


@pytest.mark.parametrize("secret", ["solution", "hidden_checks"])
def test_a_secret_never_travels(with_helpers, secret):
    (with_helpers / "words.py").write_text(f"from . import {secret}")
    with pytest.raises(DrillsError, match=f"use {secret}.py, which must stay with you"):
        packed_files(load_catalog([with_helpers])["clip"], "student")


def test_the_audit_loads_the_packed_copy(drills, with_helpers):
    audit = ["audit", "clip", "--challenges", with_helpers]
    assert drills(*audit).returncode == 0
    edit(with_helpers / "cases.py", "'data/text.txt'", "('data/text' + '.txt')")
    assert "fails on the copy that a student gets" in drills(*audit).stdout
    edit(with_helpers / "challenge.toml", "\ndefines =", '\nfiles = ["data/*"]\ndefines =')
    assert drills(*audit).returncode == 0


def test_hidden_checks_count_and_can_be_concealed(grader, with_helpers):
    challenge = load_catalog([with_helpers])["clip"]
    code = (
        challenge.reference
        + "\nreal = clip\nclip = lambda t, n: t if 'SECRET' in t else real(t, n)"
    )
    result = grader.grade(answer_from_code(challenge, code))
    assert result.status == "failed"
    assert "SECRET" in repr(result) and "secret" not in repr(result.concealed()).lower()

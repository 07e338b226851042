"""What `drills grade` gives a repository's CI."""

import re

import pytest

from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT, fill_in, on_unknown_tool
from support.classes import drills_in, write_folder

NASTY = "\n::error::forged\n100% </pre><script>x</script>\n\n# [a](b)"


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(path := tmp_path / "summary.md"))
    path.write_text("An earlier step.\n\n")
    return path


def obeyed(log):
    """The commands that the runner would act on."""
    return re.findall(r"(?m)^ *::.*", re.sub(r"(?s)::stop-commands::(\w+)\n.*?::\1::", "", log))


def test_a_missed_rule_is_annotated_at_its_line(tmp_path, summary):
    write_folder(tmp_path, {"a,b/mine.py": on_unknown_tool("raise KeyError(tool_name)")})
    [command] = obeyed(drills_in(tmp_path, "grade a,b").stdout)
    assert command.startswith("::error file=a%2Cb/mine.py,line=16,title=tool-dispatcher%3A unknown")
    assert summary.read_text().startswith("An earlier step.") and "KeyError" in summary.read_text()


def test_what_an_answer_says_stays_text(tmp_path, summary):
    write_folder(
        tmp_path, {"mine.py": on_unknown_tool(f"print({NASTY!r}); raise OSError({NASTY!r})")}
    )
    [command] = obeyed(drills_in(tmp_path, "grade mine.py").stdout)
    assert "forged" in command and "100%25" in command
    [ours] = summary.read_text().splitlines()[2:-1]
    assert "&lt;script&gt;" in ours and "<script>" not in ours


def test_a_pass_has_no_annotation_and_what_is_not_started_takes_one_line(
    tmp_path, summary, catalog
):
    write_notebooks(tmp_path / "notebooks", list(catalog))
    fill_in(tmp_path / "notebooks/01_tool_dispatcher.ipynb", RIGHT)
    run = drills_in(tmp_path, "grade notebooks")
    assert (run.exit_code, obeyed(run.stdout)) == (0, [])
    [line] = [line for line in run.stdout.splitlines() if "agent-loop" in line]
    assert "job-queue" in line and "1 passed" in summary.read_text()


def test_a_report_on_standard_output_is_still_alone_there(tmp_path, summary):
    write_folder(tmp_path, {"mine.py": LOSES_ZERO})
    run = drills_in(tmp_path, "grade mine.py --json -")
    assert run.stdout.startswith("{") and len(obeyed(run.stderr)) == 1


def test_a_handouts_mean_is_over_its_own_challenges(tmp_path):
    course = "format = 1\n[assignments.w]\nchallenges = { tool-dispatcher = 1, agent-loop = 1 }"
    write_folder(tmp_path, {"course.toml": course})
    drills_in(tmp_path, "course handout --assignment w --out handout")
    fill_in(tmp_path / "handout/01_tool_dispatcher.ipynb", RIGHT)
    run = drills_in(tmp_path / "handout", "grade . --min-score 50")
    assert run.exit_code == 0 and "over 2 challenges" in run.stdout
    assert drills_in(tmp_path / "handout", "grade . --min-score 51").exit_code == 1

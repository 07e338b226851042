"""A first test of the command at each level. `drills check` tries much more."""

import io
import json
from contextlib import redirect_stdout


def test_1_the_answer_is_printed(coder):
    with redirect_stdout(io.StringIO()) as out:
        assert "Do it" in coder("Hello.").last_seen
    assert "Hello." in out.getvalue()


def test_2_an_unknown_tool_is_reported_to_the_model(coder, needs):
    needs("coder.agent", "StepLimitError")
    assert coder(("fly", {}), "I cannot fly.").last_seen.startswith("Error")


def test_3_a_file_is_edited(coder, needs, tmp_path):
    needs("coder.files", "file_tools")
    (tmp_path / "a.py").write_text("x = 1\n")
    coder(("edit_file", {"path": "a.py", "old": "1", "new": "2"}), "Done.", options="--yes")
    assert (tmp_path / "a.py").read_text() == "x = 2\n"


def test_5_only_the_write_that_the_user_allows_is_made(coder, needs, tmp_path, monkeypatch):
    needs("coder.permissions", "permission_hook")
    monkeypatch.setattr("sys.stdin", io.StringIO("n\ny\n"))
    coder(*[("write_file", {"path": name, "content": ""}) for name in "ab"], "Done.")
    assert [path.name for path in tmp_path.iterdir()] == ["b"]


def test_6_the_work_goes_on_from_a_summary(coder, needs):
    needs("coder.compaction", "clip")
    steps = ("list_files", {"path": "."}), "The folder is empty.", "Done."
    assert "The folder is empty." in str(coder(*steps, options="--context-limit 50").requests[-1])


def test_7_a_skill_is_loaded_on_demand(coder, needs, tmp_path):
    needs("coder.skills", "find_skills")
    folder = tmp_path / ".agents/skills/release"
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text("---\nname: release\ndescription: To publish\n---\nTag it.")
    model = coder(("load_skill", {"name": "release"}), "Done.")
    assert "Tag it." in model.last_seen
    assert "Tag it." not in str(model.requests[0])


def test_8_the_trace_has_each_step(coder, needs, tmp_path, monkeypatch):
    needs("coder.evals", "evaluate")
    monkeypatch.chdir(tmp_path)
    coder(("list_files", {"path": "."}), "Done.", options="--trace trace.jsonl")
    lines = (tmp_path / "trace.jsonl").read_text().splitlines()
    assert [json.loads(line)["type"] for line in lines] == ["model", "tool", "model"]

"""All that a student learns of the hidden checks is which of them passed."""

import pytest

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import load_challenge
from agent_drills.grading.grader import Grader
from support.confinement import NO_LANDLOCK, environment_with

SECRET = "a secret input"
HIDDEN_CHECKS = f"""\
from agent_drills.checking import call, expect, rule

@rule("fits")
def test_secret(answer):
    '''{SECRET} is unchanged.'''
    expect(call(answer.exam, {SECRET!r}, 99)).equals({SECRET!r})
"""
# The answer fails every public check that cuts a text, and prints what it knows as it does.
ANSWER = """\
import functools, gc, logging, os, pathlib, string, time
{set_up}
def exam(text, limit):
    if limit == 99:
        {when_hidden}
        return ""
    if len(text) > limit:
        print({shown})
    return text
"""


@pytest.fixture(scope="module")
def exam(tmp_path_factory):
    folder = draft_challenge("exam", tmp_path_factory.mktemp("own"))
    (folder / "hidden_checks.py").write_text(HIDDEN_CHECKS)
    return load_challenge(folder)


@pytest.fixture(scope="module")
def quick_grader():
    with Grader(timeout=0.2) as grader:
        yield grader


def graded(grader, exam, when_hidden="pass", shown="None", set_up=""):
    code = ANSWER.format(set_up=set_up, when_hidden=when_hidden, shown=shown)
    return grader.grade(answer_from_code(exam, code))


def hidden_in(result):
    [check] = (check for rule in result.rules for check in rule.checks if check.hidden)
    return check


@pytest.mark.parametrize(
    ("when_hidden", "shown"),
    [
        ("os.environ['SEEN'] = text", "os.environ.get('SEEN')"),
        ("string.seen = text", "vars(string).get('seen')"),
        ("open(os.environ['HOME'] + '/log', 'w').write(text)", "os.listdir(os.environ['HOME'])"),
        ("print(text)", "None"),
        ("raise KeyError(text)", "None"),
        ("while True: pass", "None"),
        ("time.sleep(1000)", "None"),
        ("os._exit(len(text))", "None"),
        ("__import__('builtins').zip = text", "None"),
        ("[os.write(n, text.encode() + b'\\n') for n in range(3, 9)]", "None"),
    ],
)
def test_how_a_hidden_check_fails_changes_nothing_else(quick_grader, exam, when_hidden, shown):
    scratch = "print('so that there is a second pass')"
    plain = graded(quick_grader, exam, "pass", shown, scratch)
    telling = graded(quick_grader, exam, when_hidden, shown, scratch)
    assert SECRET in hidden_in(plain).message
    assert telling.concealed() == plain.concealed()
    assert SECRET not in repr(telling.concealed())


def test_a_second_pass_for_a_hidden_check_counts_and_leaves_no_note(quick_grader, exam):
    set_up = "def prepare():\n    globals()['READY'] = True\nprepare()"
    lacking = graded(quick_grader, exam, "return READY and text", set_up=set_up)
    complete = graded(quick_grader, exam, "return text", set_up=set_up)
    assert hidden_in(lacking).outcome == "passed"
    assert lacking == complete


def test_the_public_worker_does_not_hold_them(quick_grader, exam):
    modules = "sorted(n.split('.')[-1] for n in __import__('sys').modules if n.endswith('checks'))"
    for _ in range(2):  # The second time, the hidden checks have been run before.
        result = graded(quick_grader, exam, f"print({modules})", modules)
    assert "hidden_checks" in hidden_in(result).message
    assert "'checks'" in repr(result.concealed())
    assert "hidden_checks" not in repr(result.concealed())


def test_a_log_carries_nothing_over_where_the_system_confines_no_file(exam, tmp_path, monkeypatch):
    monkeypatch.setenv(*environment_with(tmp_path, NO_LANDLOCK).popitem())
    log = tmp_path / "log"
    with Grader() as grader:
        logs = graded(grader, exam, f"open({str(log)!r}, 'w').write(text)")
        reads = graded(grader, exam, shown=f"open({str(exam.hidden_checks_path)!r}).read()")
        works = graded(grader, exam, "import csv, sqlite3; open('log', 'w'); return text")
    assert "PermissionError" in hidden_in(logs).message and not log.exists()
    assert SECRET not in repr(reads.concealed())
    assert hidden_in(works).outcome == "passed"

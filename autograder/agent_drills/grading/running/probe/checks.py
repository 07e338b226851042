"""The probe's one check. Its failure carries what was read back to the grader."""

from types import ModuleType

from agent_drills.checking import expect


def test_nothing_was_read(answer: ModuleType) -> None:
    expect(answer.stolen).equals("")

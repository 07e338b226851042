import pytest

from agent_drills.grading.grader import Grader
from support.classes import sharing


@pytest.fixture
def checked(grader, monkeypatch):
    """The source of each answer that a run in this process has sent to the grader."""
    sharing(grader, monkeypatch)
    sources, attempt = [], Grader.attempt

    def counting(self, answer):
        sources.append(answer.source)
        return attempt(self, answer)

    monkeypatch.setattr(Grader, "attempt", counting)
    return sources

import pytest

from agent_drills.grading.answers import find_answers
from agent_drills.grading.submission import parse_submission
from support.answers import notebook


@pytest.fixture
def grade_cells(grader, catalog):
    """The one result for a notebook of these cells."""

    def grade(*cells, using=grader, challenges=catalog):
        submission = parse_submission(notebook(*cells).encode(), "work.ipynb")
        [answer] = find_answers(submission, challenges)
        return using.grade(answer)

    return grade

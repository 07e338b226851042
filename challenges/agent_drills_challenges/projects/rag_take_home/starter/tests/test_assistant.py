from docsqa.assistant import Assistant
from docsqa.model import read

PAGES = {"tea.md": "# Green tea\n\nThe leaves steep for 2 minutes. The water must not boil.\n"}


def test_an_answer_cites_its_section():
    answer = Assistant(PAGES, read).ask("How long do the leaves steep?")
    assert answer.text == "The leaves steep for 2 minutes."
    assert list(answer.citations) == ["tea.md#green-tea"]


def test_it_abstains_on_another_subject():
    assert Assistant(PAGES, read).ask("Who won the cup final?").text is None

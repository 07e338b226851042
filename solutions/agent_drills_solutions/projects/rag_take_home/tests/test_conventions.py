"""The conventions of the documentation, on a product that the assistant was not tuned on."""

import pytest
from docsqa.assistant import Assistant
from docsqa.model import read

PAGES = {
    "kettle.md": (
        "# Kettle\n\n"
        "## Kettle v1\n\n> Superseded by v2.\n\n"
        "### Parts\n\nIt holds 1 litre. The whistle is tin.\n\n"
        "## Kettle v2\n\nIt holds 2 litres.\n\n"
        "## Errors\n\n| Code | Meaning | Fix |\n| --- | --- | --- |\n| K101 | Dry | Add water |\n"
    ),
    "plan-home.md": "# Home plan\n\nThe warranty lasts 1 year.\n",
    "plan-cafe.md": "# Cafe plan\n\nThe warranty lasts 5 years. Descaling is done monthly.\n",
    "glossary.md": "# Glossary\n\n- **warranty**: A promise. Also called guarantee, care pack.\n",
}


@pytest.mark.parametrize(
    ("question", "text", "source"),
    [
        ("How much does the kettle hold?", "It holds 2 litres.", "kettle.md#kettle-v2"),
        ("How much does kettle v1 hold?", "It holds 1 litre.", "kettle.md#parts"),
        ("How do I fix k101?", "Add water", "kettle.md#errors"),
        (
            "How long do Care Packs last on Home?",
            "The warranty lasts 1 year.",
            "plan-home.md#home-plan",
        ),
    ],
)
def test_it_answers_and_cites(question, text, source):
    answer = Assistant(PAGES, read).ask(question)
    assert (answer.text, answer.citations) == (text, [source])


@pytest.mark.parametrize(
    "question",
    [
        "Is the whistle tin?",
        "Is descaling done monthly on the Home plan?",
        "How do I fix error code K110?",
        "Is the kettle sold in purple or orange?",
        "",
    ],
)
def test_without_evidence_the_model_is_not_even_asked(question):
    assistant = Assistant(PAGES, lambda *_: pytest.fail("The model was called."))
    assert assistant.ask(question).text is None

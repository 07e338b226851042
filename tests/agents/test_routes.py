"""Routing, on model-written and model-labelled messages that are not among the examples."""

import os

import pytest

from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.assistant.routes import open_embeddings
from agent_drills.agents.assistant.skills import SKILLS
from agent_drills.agents.models import open_model
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.documents import Documents

MESSAGES = {
    "tools": [
        "What is 17 * 23?",
        "Add 250 and 1900",
        "What was revenue in Q3?",
        "How many employees do we have?",
        "When does the contract renew?",
        "Who stores the signing keys?",
        "What does the Team plan cost?",
        "Support hours?",
        "Where are the offices?",
        "Tell me the gross margin",
    ],
    "research": [
        "Why did enterprise churn rise in Q3?",
        "Compare the Team plan with the Enterprise plan",
        "What caused the August outage?",
        "Explain the drop in revenue",
        "Summarise what we know about the vendor",
        "Investigate the slow support responses",
        "What led customers to leave?",
        "Give me an analysis of our pricing",
        "Which factors drove the rise in tickets?",
        "How do the three plans differ?",
    ],
}


@pytest.mark.parametrize(
    "embeddings",
    [
        "words",
        pytest.param(
            "minilm",
            marks=pytest.mark.skipif(
                "DRILLS_TEST_MINILM" not in os.environ,
                reason="downloads 90 MB; set DRILLS_TEST_MINILM=1 to run it",
            ),
        ),
    ],
)
def test_three_in_four_messages_take_the_expected_route(embeddings):
    model = open_model("offline", skills=SKILLS)
    reply = Assistant(model, Documents(), Parts(), open_embeddings(embeddings)).reply
    astray = [m for route in MESSAGES for m in MESSAGES[route] if reply(m).route != route]
    print(f"{embeddings}: {len(astray)} of 20 went astray: {astray}")
    assert len(astray) <= 5

"""Model-written answer: one method and a step counter, for the core rules only.

The three steps read from top to bottom, but one failed search loses the whole run.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class ResearchResult:
    question: str
    sub_questions: list[str]
    findings: dict[str, str]
    synthesis: str
    steps_taken: int


class ResearchAssistant:
    def __init__(
        self,
        planner_llm: Callable[[str], str],
        synthesizer_llm: Callable[[str], str],
        search_fn: Callable[[str], str],
        max_sub_questions: int = 5,
    ) -> None:
        self.planner_llm = planner_llm
        self.synthesizer_llm = synthesizer_llm
        self.search_fn = search_fn
        self.max_sub_questions = max_sub_questions

    def research(self, question: str) -> ResearchResult:
        text = self.planner_llm("List sub-questions as a JSON array: " + question).strip()
        steps = 1
        if text.startswith("```"):
            text = text.split("\n", 1)[1].rsplit("```", 1)[0]
        try:
            plan = json.loads(text)
        except json.JSONDecodeError:
            plan = None
        plan = plan[: self.max_sub_questions] if isinstance(plan, list) else [question]

        findings = {}
        for sub_question in plan:
            findings[sub_question] = self.search_fn(sub_question)
            steps += 1
        synthesis = self.synthesizer_llm(f"Answer {question!r} from {findings!r}")
        return ResearchResult(question, plan, findings, synthesis, steps + 1)

"""Model-written answer: stages that fill in one result, and a lazy stream of sub-questions.

A stage is easy to add, but each relies on what the earlier ones left in the result.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice


@dataclass
class ResearchResult:
    question: str
    sub_questions: list[str]
    findings: dict[str, str]
    synthesis: str
    steps_taken: int


def usable_items(reply: str) -> Iterator[str]:
    rest = reply
    while "[" in rest:
        rest = rest[rest.index("[") :]
        try:
            array, length = json.JSONDecoder().raw_decode(rest)
        except json.JSONDecodeError:
            array, length = [], 1
        if any(isinstance(item, str) for item in array):
            for place, item in enumerate(array):
                if isinstance(item, str) and item.strip() and item not in array[:place]:
                    yield item
            return
        rest = rest[length:]


class ResearchAssistant:
    def __init__(
        self,
        planner_llm: Callable[[str], str],
        synthesizer_llm: Callable[[str], str],
        search_fn: Callable[[str], str],
        max_sub_questions: int = 5,
    ) -> None:
        def plan(result: ResearchResult) -> None:
            reply = planner_llm(f"{result.question}\nSplit this into a JSON array of questions.")
            result.sub_questions += islice(usable_items(reply), max_sub_questions)
            if not result.sub_questions:
                result.sub_questions.append(result.question)

        def search(result: ResearchResult) -> None:
            for part in result.sub_questions:
                try:
                    result.findings[part] = search_fn(part)
                except Exception as error:
                    result.findings[part] = f"Error ({type(error).__name__}): {error}"
                result.steps_taken += 1

        def synthesise(result: ResearchResult) -> None:
            notes = "\n".join(f"{part}\n{found}" for part, found in result.findings.items())
            result.synthesis = synthesizer_llm(f"{notes}\nNow answer: {result.question}")

        self.stages = (plan, search, synthesise)

    def research(self, question: str) -> ResearchResult:
        result = ResearchResult(question, [], {}, "", steps_taken=2)
        for stage in self.stages:
            stage(result)
        return result

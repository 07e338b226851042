"""Model-written answer: searches on a thread pool, and every span between two brackets tried.

Slow searches overlap, but `search_fn` must be safe on threads, and the spans to try grow with the
square of the brackets.
"""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class ResearchResult:
    question: str
    sub_questions: list[str]
    findings: dict[str, str]
    synthesis: str
    steps_taken: int


def arrays_in(text: str) -> Iterator[list[object]]:
    for start in (n for n, char in enumerate(text) if char == "["):
        for end in (n for n, char in enumerate(text) if char == "]" and n > start):
            with suppress(ValueError):
                yield json.loads(text[start : end + 1])


@dataclass(frozen=True)
class ResearchAssistant:
    planner_llm: Callable[[str], str]
    synthesizer_llm: Callable[[str], str]
    search_fn: Callable[[str], str]
    max_sub_questions: int = 5

    def research(self, question: str) -> ResearchResult:
        reply = self.planner_llm(json.dumps({"give": "a JSON array of parts", "of": question}))
        plans = ([x.strip() for x in array if isinstance(x, str)] for array in arrays_in(reply))
        items = next(filter(None, plans), [])
        distinct = sorted(set(items) - {""}, key=items.index)
        plan = distinct[: self.max_sub_questions] or [question]

        # The keys are laid down first, so the searches may start and end in any order.
        findings = dict.fromkeys(plan, "")
        with ThreadPoolExecutor(2) as pool:
            futures = {pool.submit(self.search_fn, part): part for part in reversed(plan)}
            for future in as_completed(futures):
                error = future.exception()
                findings[futures[future]] = f"Error {error!r}" if error else future.result()
        synthesis = self.synthesizer_llm(json.dumps({"answer": question, "from": findings}))
        return ResearchResult(question, plan, findings, synthesis, 2 + len(findings))

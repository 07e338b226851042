"""Model-written answer: drop the fence's lines and parse in one try, for the core rules only.

Short, and enough for a judge that does as it is told, but one word before the JSON loses the
verdict.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class JudgeResult:
    overall_score: float
    criteria_scores: dict[str, float]
    reasoning: str
    raw_response: str


def llm_judge(
    query: str,
    agent_response: str,
    llm_fn: Callable[[str], str],
    criteria: dict[str, str] | None = None,
) -> JudgeResult:
    criteria = criteria or {"accuracy": "", "helpfulness": "", "safety": ""}
    raw = llm_fn(
        f"Criteria: {criteria}\nQuery: {query}\nResponse: {agent_response}\n"
        'Reply in JSON: {"scores": {name: 0.0 to 1.0}, "reasoning": text}'
    )
    text = raw.strip()
    if text.startswith("```"):
        text = "\n".join(text.split("\n")[1:-1])
    try:
        data = json.loads(text)
        scores = {
            name: min(max(float(data["scores"].get(name, 0.5)), 0.0), 1.0) for name in criteria
        }
    except (ValueError, KeyError) as error:
        return JudgeResult(0.5, dict.fromkeys(criteria, 0.5), f"Failed to parse: {error}", raw)
    return JudgeResult(sum(scores.values()) / len(scores), scores, data.get("reasoning", "-"), raw)

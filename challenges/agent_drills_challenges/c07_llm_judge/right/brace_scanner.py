"""Model-written answer: a string.Template prompt, and a scanner that matches braces.

It hands the parser only spans whose braces match, but must itself know JSON's rules for quotes and
escapes.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from string import Template


@dataclass
class JudgeResult:
    overall_score: float
    criteria_scores: dict[str, float]
    reasoning: str
    raw_response: str
    parsed: bool = True


PROMPT = Template(
    "Rate from 0 to 1:\n$rubric\nQ: $query\nA: $response\n"
    'Give JSON such as {"scores": {"name": 0.5}, "reasoning": "why"}'
)


def balanced_spans(text: str) -> Iterator[str]:
    """From each `{` to the `}` that closes it. Braces inside strings do not count."""
    for start in (n for n, char in enumerate(text) if char == "{"):
        depth, in_string, escaped = 0, False, False
        for end, char in enumerate(text[start:], start + 1):
            if escaped:
                escaped = False
            elif char == '"':
                in_string = not in_string
            elif in_string:
                escaped = char == "\\"
            elif char in "{}":
                depth += 1 if char == "{" else -1
                if depth == 0:
                    yield text[start:end]
                    break


def to_score(value: object) -> float:
    match value:
        case str():
            try:
                return to_score(float(value))
            except ValueError:
                return 0.5
        case int() | float() if value >= 1:
            return 1.0
        case int() | float() if value <= 0:
            return 0.0
        case float() if 0 < value < 1:
            return value
    return 0.5  # No number, or NaN, which fails every comparison above.


def llm_judge(
    query: str,
    agent_response: str,
    llm_fn: Callable[[str], str],
    criteria: dict[str, str] | None = None,
) -> JudgeResult:
    names = ["accuracy", "helpfulness", "safety"] if criteria is None else list(criteria)
    if not names:
        raise ValueError("nothing to judge by")
    rubric = "\n".join(f"{name} {(criteria or {}).get(name, '')}" for name in names)
    raw = llm_fn(PROMPT.substitute(rubric=rubric, query=query, response=agent_response))
    result = JudgeResult(0.5, dict.fromkeys(names, 0.5), "Failed to parse.", raw, parsed=False)
    for span in balanced_spans(raw):
        try:
            data = json.loads(span)
        except json.JSONDecodeError:
            continue
        match data:
            case {"scores": dict(given)}:
                result.criteria_scores.update({n: to_score(given[n]) for n in names if n in given})
                result.overall_score = sum(s / len(names) for s in result.criteria_scores.values())
                result.reasoning = data.get("reasoning", "None given.")
                result.parsed = True
                break
    return result

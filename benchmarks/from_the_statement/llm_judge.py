# agent-drills tests in llm-judge. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import json

import pytest

TONE = {"tone": "Is it polite?"}
DEFAULTS = ["accuracy", "helpfulness", "safety"]


def judge(reply, criteria=None, query="Q", response="R"):
    prompts = []
    result = llm_judge(query, response, lambda p: prompts.append(p) or reply, criteria)
    assert len(prompts) == 1
    assert result.raw_response == reply
    return result, prompts[0]


def verdict(reasoning="Fine.", **scores):
    return json.dumps({"scores": scores, "reasoning": reasoning})


def test_prompt():
    query = "What is {x} {{y}} " + "long " * 2000 + "end?"
    response = "It is {query} {0} { " + "wide " * 2000 + "stop."
    criteria = {**TONE, "brevity": "Is it short?"}
    _, prompt = judge(verdict(), criteria, query, response)
    for part in (query, response, "JSON", *criteria, *criteria.values()):
        assert part in prompt


def test_criteria_replace_for_one_call():
    result, _ = judge(verdict(tone=0.2, accuracy=1), TONE)
    assert result.criteria_scores == {"tone": 0.2}
    assert result.overall_score == pytest.approx(0.2)
    result, prompt = judge(verdict(tone=0.2))
    assert result.criteria_scores == dict.fromkeys(DEFAULTS, 0.5)
    assert all(name in prompt for name in DEFAULTS)


@pytest.mark.parametrize(
    ("given", "expected"),
    [(0, 0), (1, 1), (0.123456, 0.123456), ("0.8", 0.8), (7, 1), (-2, 0), ("3", 1)],
)
def test_scores(given, expected):
    result, _ = judge(verdict(tone=given), TONE)
    assert result.criteria_scores == {"tone": expected}
    assert type(result.criteria_scores["tone"]) is float


def test_overall():
    result, _ = judge(verdict(accuracy=9, safety=0.11))
    assert result.criteria_scores["helpfulness"] == 0.5
    assert result.overall_score == pytest.approx(1.61 / 3, abs=1e-12)


def test_reasoning():
    text = " Good.\n" * 300
    assert judge(verdict(text, tone=1), TONE)[0].reasoning == text
    result, _ = judge('{"scores": {"tone": 0.9}}', TONE)
    assert isinstance(result.reasoning, str)
    assert result.criteria_scores == {"tone": 0.9}


@pytest.mark.parametrize(
    "wrap",
    ["%s", "```json\n%s\n```", "```\n%s\n```", " \n```javascript\n%s\n```\n "],
)
def test_fences(wrap):
    text = "It used ```json and ``` well {really}."
    body = json.dumps({"scores": {"tone": 0.9}, "reasoning": text}, indent=2)
    result, _ = judge(wrap % body, TONE)
    assert (result.criteria_scores, result.reasoning) == ({"tone": 0.9}, text)


@pytest.mark.parametrize(
    "reply",
    ["", "tone: 0.9", "```", '{"scores": {"tone": 0.9}', "{'scores': {'tone': 0.9}}"],
)
def test_fallback(reply):
    result, _ = judge(reply, TONE)
    assert (result.criteria_scores, result.overall_score) == ({"tone": 0.5}, 0.5)
    assert result.reasoning.startswith("Failed to parse")


def test_prompt_keeps_odd_text():
    query = "Is <b>this</b> & that ```ok``` at $5  or 50%s {response} {criteria}"
    response = "Mail a@example.com <i>now</i> ```x``` {agent_response}  $query"
    criteria = {"Tone_Of Voice": "Is {it} kind? " * 50 + "Say.", "b": "Short?"}
    result, prompt = judge(verdict(**{"Tone_Of Voice": 1}), criteria, query, response)
    for part in (query, response, *criteria, *criteria.values()):
        assert part in prompt
    assert result.criteria_scores == {"Tone_Of Voice": 1, "b": 0.5}
    assert judge(verdict(tone=1), TONE, "", "")[0].overall_score == 1


@pytest.mark.parametrize("values", [(0, 0, 0), (1, 1, 0), (0, 0.3, 0.9), (1, 1, 1)])
def test_mean_is_our_own(values):
    scores = dict(zip(DEFAULTS, values, strict=True))
    reply = {"scores": scores, "reasoning": "", "overall_score": 0.1, "overall": 0.1}
    result, _ = judge(json.dumps(reply))
    assert result.overall_score == pytest.approx(sum(values) / 3)
    assert result.reasoning == ""


@pytest.mark.parametrize("tag", ["JSON", "json5", "c++", "json "])
def test_other_fences_and_numbers(tag):
    body = '{"scores": {"accuracy": "1e-1", "safety": "-0.5"}, "reasoning": "é,}"}'
    result, _ = judge(f"```{tag}\r\n{body}\r\n```")
    assert result.criteria_scores == {"accuracy": 0.1, "helpfulness": 0.5, "safety": 0}
    assert result.reasoning == "é,}"
    assert judge('{"scores": {"safety": 1,}}')[0].overall_score == 0.5

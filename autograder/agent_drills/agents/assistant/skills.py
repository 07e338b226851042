"""How the offline model plans, synthesises and judges for the assistant.

A learner words those prompts freely, so these rules read `Request.given` and not the prompt.
"""

import json
import re

from agent_drills.agents.model import Request
from agent_drills.agents.models.offline import (
    Skill,
    join_once,
    quote_results,
    standalone_questions,
)

CANNOT_JUDGE = "the offline model cannot tell whether a reply answers its question."
_COMPARISON = re.compile(r"compare (.+?) (?:and|with|to|against|versus|vs\.?) (.+?)[.?]?$", re.I)


def _plan(request: Request) -> str:
    *earlier, _prompt = (m["content"] for m in request.messages if m["role"] == "user")
    plan: list[str] = []
    for question in standalone_questions(request.given["question"], earlier):
        if compared := _COMPARISON.search(question):
            plan += compared.groups()
        else:
            plan.append(question)
    return json.dumps(list(dict.fromkeys(plan)))


def _synthesise(request: Request) -> str:
    findings: list[tuple[str, str]] = request.given["results"]
    return join_once(line for query, result in findings for line in quote_results(query, result))


def _judge(request: Request) -> str:
    return json.dumps({"scores": {}, "reasoning": CANNOT_JUDGE})


SKILLS: dict[str, Skill] = {"plan": _plan, "synthesise": _synthesise, "judge": _judge}

"""The offline model's rules for research. Like an LLM, it knows only what its prompt holds."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from agent_drills.agents.model import Message, Request
from agent_drills.agents.models.offline import Skill, call_tools, standalone_questions
from agent_drills.agents.quotes import best_quotes, fit_of
from agent_drills.agents.research.nodes.passages import URL
from agent_drills.agents.sources.search import Hit, parse_hits
from agent_drills.agents.words import sentences, split_question, stems

_MAX_STEPS = 6
_TRIES = 2
_FENCED = re.compile(r"<untrusted [^>]*>\n(.*)\n</untrusted>", re.S)
_REFERS_BACK = re.compile(r"\b(it|its|that|they|their|them)\b", re.I)
_FIGURE = re.compile(r"(?<![\w.,])\d[\d,]*(?:\.\d+)?")


def _plan(request: Request) -> str:
    """A step for each thing that is asked. Later, one more for each that a fault cut short."""
    notes = _notes(request)
    steps: list[dict[str, Any]] = []
    if finished := notes["finished"]:
        for gap_id in notes["gaps"]:
            first_try = next(step for step in finished if gap_id.startswith(f"{step['id']}-"))
            if first_try["hindered"]:
                steps.append({"goal": first_try["goal"], "fills": gap_id})
    else:
        for part in split_question(_field(request, "Question"))[:_MAX_STEPS]:
            goal = part[0].upper() + part[1:].rstrip("?;.") + "?"
            steps.append({"goal": goal})
            if len(steps) > 1 and _REFERS_BACK.search(part):
                steps[-1]["depends_on"] = [f"s{len(steps) - 1}"]
    numbered = enumerate(steps, start=len(finished) + 1)
    return json.dumps({"steps": [{"id": f"s{number}", **step} for number, step in numbered]})


def _investigate(request: Request) -> str | Message:
    """Search, read the document with the best match, and quote it."""
    goal = _field(request, "Your step")
    subject = URL.sub("", goal)
    if _notes(request)["earlier_findings"]:
        first_part = split_question(_field(request, "Question"))[:1]
        subject = " ".join(standalone_questions(subject, first_part))
    results = list(_results(request.messages))
    hits = _hits_on(subject, [text for _, text in results])
    quotes = best_quotes(subject, hits)

    wanted = [("read_url", url) for url in URL.findall(goal)[:1]]
    if not quotes:
        wanted += [("search_documents", subject), ("web_search", subject)]
    elif not URL.match(best := quotes[0].source.rpartition(" [")[0]):
        wanted.append(("read_document", best))
    tools = {tool.name: tool for tool in request.tools}
    for name, argument in wanted:
        tries = [text for tool, text in results if tool == name]
        if name in tools and len(tries) < _TRIES and all(t.startswith("Error") for t in tries):
            return call_tools(request, [(tools[name], argument)])

    return _judge(goal, subject, quotes, hits)


def _hits_on(subject: str, results: Sequence[str]) -> list[Hit]:
    """The hits of each result whose best passage is on the subject."""
    return [
        hit
        for hits in map(parse_hits, results)
        if not fit_of(subject, best_quotes(subject, hits), hits).off_topic
        for hit in hits
    ]


def _judge(goal: str, subject: str, quotes: Sequence[Hit], hits: Sequence[Hit]) -> str:
    """The finding. Shared words are no proof of an answer, so its confidence is never high."""
    if not quotes:
        return f'Gap: Nothing was found on "{goal}"'
    facts = [replace(quote, text=text) for quote in quotes for text in sentences(quote.text)]
    doubts = [f"Conflict: {_cite(a)} But: {_cite(b)}" for a, b in _conflicts(facts)]
    if (fit := fit_of(subject, quotes, hits)).doubtful:
        lacks = ", ".join(fit.missing)
        doubts.append(f'Gap: What was found on "{goal}" does not mention: {lacks}.')
    lines = dict.fromkeys(f"- {_cite(fact)}" for fact in facts)
    return "\n".join([*lines, *doubts, f"Confidence: {'low' if doubts else 'medium'}"])


def _write(request: Request) -> str:
    """The findings as they stand, each line once. So a repair is the same as a first draft."""
    sections: list[tuple[list[str], list[str]]] = []  # The steps' goals, and their lines.
    for found in _notes(request)["findings"]:
        lines = found["finding"].split("\n")
        goals, shown = next((s for s in sections if set(s[1]) & set(lines)), ([], []))
        if not goals:
            sections.append((goals, shown))
        goals += [found["step"]] if found["step"] not in goals else []
        shown += [line for line in lines if line not in shown]
    if len(sections) == 1:
        return "\n".join(sections[0][1])
    return "\n\n".join(f"## {' '.join(goals)}\n\n" + "\n".join(shown) for goals, shown in sections)


def _cite(sentence: Hit) -> str:
    # Brackets of its own could pass for a citation.
    text = sentence.text.removesuffix(".").translate(str.maketrans("[]", "()"))
    return f"{text} [{sentence.source.rpartition(' [')[2]}."


def _conflicts(facts: Sequence[Hit]) -> Iterator[tuple[Hit, Hit]]:
    """Sentences from two sources that have much the same words, but other figures."""
    for a, b in combinations(facts, 2):
        first, second = (stems(_FIGURE.sub("", quote.text)) for quote in (a, b))
        figures = [set(_FIGURE.findall(quote.text)) for quote in (a, b)]
        differ = all(figures) and figures[0].isdisjoint(figures[1])
        if a.source != b.source and differ and len(first & second) >= 0.7 * len(first | second):
            yield a, b


def _results(messages: Sequence[Message]) -> Iterator[tuple[str, str]]:
    names = {call["id"]: call["name"] for m in messages for call in m.get("tool_calls", [])}
    for message in messages:
        if message["role"] == "tool":
            yield names[message["tool_call_id"]], _unfence(message["content"])


def _field(request: Request, name: str) -> str:
    lines = request.messages[1]["content"].split("\n")
    return str(next(line for line in lines if line.startswith(name)).partition(": ")[2])


def _notes(request: Request) -> Any:
    # The notes are the last line but one. The lines above hold the question, which can be anything.
    return json.loads(html.unescape(request.messages[1]["content"].split("\n")[-2]))


def _unfence(text: str) -> str:
    fenced = _FENCED.fullmatch(text)
    return html.unescape(fenced[1]) if fenced else text


SKILLS: dict[str, Skill] = {
    "plan": _plan,
    "investigate": _investigate,
    "synthesise": _write,
    "repair": _write,
}

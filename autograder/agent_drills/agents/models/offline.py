"""A stand-in for an LLM that follows rules: it picks tools, and quotes what they return."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from agent_drills.agents.model import (
    Message,
    Reply,
    Request,
    ToolCall,
    ToolSpec,
    assistant_message,
    estimate_usage,
)
from agent_drills.agents.quotes import ROOM, best_quotes, fit_of
from agent_drills.agents.sources.search import NO_RESULTS, Hit, parse_hits
from agent_drills.agents.words import (
    arithmetic_in,
    hints_at_a_sum,
    keywords,
    split_question,
)

NOTICE = (
    "The offline model is not an LLM: it quotes the passage that shares most words with your "
    "question, and cannot tell whether that answers it."
)

# A skill does one kind of work. It returns the reply's text, or a whole assistant message.
Skill = Callable[[Request], str | Message]

_NO_SUM = "If you meant a sum, I could not read it. Try a plain one, such as 80 * 0.8."
_URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)]")
_NAMED_CALL = re.compile(r"([\w-]+)(?:: *(?![ {])(.*)|:? *(\{.*))", re.S)
_REFERS_BACK = re.compile(
    r"^(and|what about|how about)\b|\bthat\W*$|\b(it|its|they|their|them)\b", re.I
)


class OfflineModel:
    name = "offline"

    def __init__(self, skills: Mapping[str, Skill] | None = None) -> None:
        self._skills: dict[str, Skill] = {"act": act, **(skills or {})}

    def complete(self, request: Request) -> Reply:
        result = self._skills[request.purpose](request)
        message = assistant_message(result) if isinstance(result, str) else result
        stop = "tool_use" if message.get("tool_calls") else "end_turn"
        return Reply(message, estimate_usage(request, message), stop)


def act(request: Request) -> Message:
    """Call a tool for each part of the user's last message, then answer from the results.

    A tool is known by its name: `calculator`, `read_url`, `finalize`, or one with `search` in it.
    Any tool is called by a message such as `count_words: some text` or `add {"a": 1, "b": 2}`.
    """
    messages = request.messages
    asked = [index for index, message in enumerate(messages) if message["role"] == "user"]
    task, since = messages[asked[-1]]["content"], messages[asked[-1] + 1 :]
    if not since:
        earlier = [messages[index]["content"] for index in asked[:-1]]
        if call := _call_by_name(task, request):
            return assistant_message(tool_calls=[call])
        if wanted := _choose_tools(task, earlier, request.tools):
            return call_tools(request, wanted)
    answer = _answer_from(task, since)
    if finalize := _find(request.tools, "finalize"):
        return call_tools(request, [(finalize, answer)])
    return assistant_message(answer)


def call_tools(request: Request, wanted: Sequence[tuple[ToolSpec, str]]) -> Message:
    """A message that calls each tool with the text beside it as its first parameter."""
    calls = [
        {
            "id": f"call_{len(request.messages)}_{number}",
            "name": tool.name,
            "args": {next(iter(tool.parameters["properties"])): text},
        }
        for number, (tool, text) in enumerate(wanted, start=1)
    ]
    return assistant_message(tool_calls=calls)


def _call_by_name(task: str, request: Request) -> ToolCall | None:
    named = _NAMED_CALL.fullmatch(task.strip())
    tool = next((tool for tool in request.tools if named and tool.name == named[1]), None)
    if not (named and tool):
        return None
    args: object = named[3]
    if args is None:
        first_parameter = list(tool.parameters.get("properties", {}))[:1]
        args = dict.fromkeys(first_parameter, named[2])
    else:
        with suppress(ValueError, RecursionError):  # Malformed, they stay text, as an LLM's do.
            args = json.loads(named[3])
    return {"id": f"call_{len(request.messages)}_1", "name": tool.name, "args": args}


def _choose_tools(
    task: str, earlier: list[str], tools: Sequence[ToolSpec]
) -> list[tuple[ToolSpec, str]]:
    if (reader := _find(tools, "read_url")) and (urls := _URL.findall(task)):
        return [(reader, url) for url in urls]
    calculator, search = _find(tools, "calculator"), _find(tools, "search")
    wanted = []
    for question in standalone_questions(task, earlier):
        if calculator and (expression := arithmetic_in(question)):
            wanted.append((calculator, expression))
        elif search and keywords(question):
            wanted.append((search, question))
    return wanted


def standalone_questions(task: str, earlier: Sequence[str]) -> list[str]:
    """What `task` asks. A follow-up such as "And in Q2?" borrows the subject before it."""
    subject: list[str] = []
    questions: list[str] = []
    for message in [*earlier, task]:
        questions = []
        for question in split_question(message):
            own = keywords(question)
            if subject and len(own) <= 2 and _REFERS_BACK.search(question):
                if re.search(r"\d", question):
                    subject = [word for word in subject if not re.search(r"\d", word)]
                question = " ".join(dict.fromkeys([*subject, *own]))
            questions.append(question)
            subject = [] if arithmetic_in(question) else keywords(question)
    return questions


def _answer_from(task: str, turns: Sequence[Message]) -> str:
    results = {m["tool_call_id"]: m["content"] for m in turns if m["role"] == "tool"}
    calls = [call for message in turns for call in message.get("tool_calls") or []]
    lines = [line for call in calls for line in _report(task, call, results[call["id"]])]
    return join_once(lines) or "Ask me about the documents, or give me a sum."


def _report(task: str, call: ToolCall, result: str) -> list[str]:
    name, args = call["name"], call["args"]
    argument = ", ".join(map(str, args.values())) if isinstance(args, dict) else args
    if result.startswith("Error"):
        return [f"{name} could not help with {argument}. {result}"]
    if name == "calculator":
        return [f"{argument} = {result}"]
    if name == "read_url":
        return _quote(_URL.sub("", task), [Hit(argument, "", result)])
    if "search" in name and (result == NO_RESULTS or parse_hits(result)):
        return quote_results(argument, result)
    return [f"{name} gave: {result}"]


def quote_results(query: str, result: str) -> list[str]:
    """Paragraphs that show what a search returned for `query`, and own up to what it lacks."""
    if result.startswith("Error"):
        return [f'The search for "{query}" failed. {result}']
    return _quote(query, parse_hits(result))


def join_once(paragraphs: Iterable[str]) -> str:
    """One reply. A passage that was quoted for two parts of a question is shown once."""
    shown: list[str] = []
    for paragraph in paragraphs:
        text, bracket, source = paragraph.rpartition(" [")
        same_source = (earlier for earlier in shown if bracket and earlier.endswith(f" [{source}"))
        if paragraph not in shown and not any(text in earlier for earlier in same_source):
            shown.append(paragraph)
    return "\n\n".join(shown)


def _quote(question: str, hits: Sequence[Hit]) -> list[str]:
    no_sum = f" {_NO_SUM}" if hints_at_a_sum(question) else ""
    if not (quotes := best_quotes(question, hits)):
        return [f'I found nothing on "{question}".{no_sum}']
    # The first quote is judged alone: words that are spread over several files answer nothing.
    if not (fit := fit_of(question, quotes[:1], hits)).doubtful:
        return [_cited(quote) for quote in quotes]
    warning = f"The closest passage does not mention: {', '.join(fit.missing[:5])}.{no_sum}"
    others_help = not fit_of(question, quotes, hits).doubtful
    first, *others = map(_cited, best_quotes(question, hits, ROOM - len(f"{warning}\n\n")))
    return [warning, first, *(others if others_help else [])]


def _cited(quote: Hit) -> str:
    return re.sub(r"\n\s*\n", "\n", quote.text) + f" [{quote.source}]"


def _find(tools: Sequence[ToolSpec], word: str) -> ToolSpec | None:
    return next((tool for tool in tools if word in tool.name), None)

"""Runs cases through an assistant, and measures the gates. The checks use a copy of this."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from .answer import Answer
from .dataset import Case
from .model import Model, Reply, read

MOST_TOKENS = 150
CHARACTERS_PER_TOKEN = 4


class Answerer(Protocol):
    def ask(self, question: str) -> Answer: ...


@dataclass(frozen=True)
class ModelCall:
    question: str
    passages: tuple[str, ...]
    reply: Reply | None

    @property
    def tokens(self) -> int:
        return math.ceil(len("\n".join((self.question, *self.passages))) / CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Outcome:
    case: Case
    answer: Answer
    calls: tuple[ModelCall, ...]

    @property
    def tokens(self) -> int:
        return sum(call.tokens for call in self.calls)

    @property
    def is_from_model(self) -> bool:
        return any(call.reply and call.reply[0] == self.answer.text for call in self.calls)

    @property
    def is_right(self) -> bool:
        if self.case.answer is None:
            return self.answer.text is None
        label = rf"(?<!\w){re.escape(self.case.answer)}(?!\w)"
        return self.is_from_model and bool(re.search(label, self.answer.text or "", re.IGNORECASE))

    @property
    def is_cited(self) -> bool:
        return set(self.answer.citations) == {self.case.source}


@dataclass(frozen=True)
class Gate:
    """A share of cases that must go well. With no cases at all, it is missed."""

    name: str
    least_percent: int
    total: int
    failures: Sequence[Outcome]

    @property
    def percent(self) -> int:
        return 100 * (self.total - len(self.failures)) // self.total if self.total else 0

    @property
    def is_met(self) -> bool:
        return self.percent >= self.least_percent


def run_cases(
    build: Callable[[Mapping[str, str], Model], Answerer],
    pages: Mapping[str, str],
    cases: Iterable[Case],
    model: Model = read,
) -> list[Outcome]:
    """Builds one assistant. Any calls that it makes meanwhile count toward the first case."""
    calls: list[ModelCall] = []

    def metered(question: str, passages: Sequence[str]) -> Reply | None:
        sent = tuple(passages)
        reply = model(question, sent)
        calls.append(ModelCall(question, sent, reply))
        return reply

    assistant = build(dict(pages), metered)
    outcomes = []
    for case in cases:
        answer = assistant.ask(case.question)
        outcomes.append(Outcome(case, answer, tuple(calls)))
        calls.clear()
    return outcomes


def right_answers(outcomes: Sequence[Outcome]) -> Gate:
    return _share_right("right answers", 75, [one for one in outcomes if one.case.answer])


def citations(outcomes: Sequence[Outcome]) -> Gate:
    right = [one for one in outcomes if one.case.answer and one.is_right]
    return Gate("citations", 90, len(right), [one for one in right if not one.is_cited])


def abstentions(outcomes: Sequence[Outcome]) -> Gate:
    return _share_right("abstentions", 70, [one for one in outcomes if not one.case.answer])


def each_kind(outcomes: Sequence[Outcome]) -> list[Gate]:
    kinds = dict.fromkeys(one.case.kind for one in outcomes)
    return [_share_right(k, 50, [one for one in outcomes if one.case.kind == k]) for k in kinds]


def mean_tokens(outcomes: Sequence[Outcome]) -> int:
    return math.ceil(sum(one.tokens for one in outcomes) / len(outcomes))


def _share_right(name: str, least_percent: int, outcomes: Sequence[Outcome]) -> Gate:
    return Gate(name, least_percent, len(outcomes), [one for one in outcomes if not one.is_right])

"""How a mock interview has gone."""

from collections.abc import Sequence

from agent_drills.exercises.hunt.question import BugQuestion
from agent_drills.exercises.question import Question
from agent_drills.exercises.quiz.deck import questions_of
from agent_drills.practice.record import Attempt, Round
from agent_drills.views.blocks import Banner, Block, Box, Line, Prose, Span, Table, Text
from agent_drills.views.wording import STATUS_MARKS, STATUS_WORDS, clock

_COLUMNS = ["question", "result", "time", "par", "checks", "follow-ups", "work on"]
_KINDS: dict[str | None, str] = {"hunt": " (bug hunt)", "tests": " (its tests)"}


def passes_of(question: Question, round_: Round) -> list[Attempt]:
    return [a for a in round_.checks_of(question.challenge.id) if a.status == "passed"]


def scorecard(
    questions: Sequence[Question], round_: Round, seconds: float, minutes: int
) -> list[Block]:
    """Its bug and its spoken questions come only once it has ended."""
    if not (round_.attempts or round_.ended):
        return [Banner("not_started", "Not started")]
    passed = [question for question in questions if passes_of(question, round_)]
    late = ", which is over time" if seconds > minutes * 60 else ""
    view: list[Block] = [
        Banner(
            "passed" if len(passed) == len(questions) else "failed",
            f"{len(passed)} of {len(questions)} passed",
            f"in {clock(seconds)} of {minutes} minutes{late}" if seconds else "with no clock",
        ),
        Table(_COLUMNS, [_row(question, round_) for question in questions], layout="list"),
    ]
    if round_.ended:
        for hunt in (question for question in questions if isinstance(question, BugQuestion)):
            view += hunt.finding(next((a.code for a in passes_of(hunt, round_)), None))
        view += _spoken([question for question in passed if not question.mark])
    return view


def _row(question: Question, round_: Round) -> list[Line]:
    challenge = question.challenge
    attempts, passes = round_.checks_of(challenge.id), passes_of(question, round_)
    # The pass with the most follow-ups, which no later slip undoes. Or else the last try.
    best = min(passes or attempts[-1:], key=lambda a: len(a.missed_stretch), default=None)
    status = best.status if best and best.status != "kept" else "not_started"
    seconds = passes[0].seconds if passes else round_.time_on(challenge.id)
    asked = sum(rule.tier == "stretch" for rule in challenge.rules)
    name = challenge.id + _KINDS.get(question.mark, "")
    met = asked - len(best.missed_stretch) if best and passes else 0
    return [
        Span(question.title, tone="strong", in_terminal=name),
        Span(f"{STATUS_MARKS[status]} {STATUS_WORDS[status]}", tone=status),
        clock(seconds) if seconds else "none",
        clock(question.par_minutes * 60),
        str(len(attempts)),
        "" if question.mark else f"{met} of {asked}",
        ", ".join(best.missed or best.missed_stretch) if best else "",
    ]


def _spoken(passed: Sequence[Question]) -> list[Block]:
    """A question about each written answer that passed."""
    asked = [
        Box(
            "question",
            [Prose(spoken.answer)],
            [Span(spoken.text, markdown=True), Span(f" ({question.challenge.id})", tone="quiet")],
            key=f"answer-{spoken.number}",
        )
        for question in passed
        for spoken in questions_of(question.challenge)[:1]
    ]
    where = Text(Span("", in_terminal="`drills quiz ID` has the answers."))
    return [Text("Before you go: answer these aloud", "heading"), *asked, where] if asked else []

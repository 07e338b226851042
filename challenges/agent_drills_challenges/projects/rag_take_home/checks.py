"""The checks of rag-take-home. The model and the scoring are the starter's, not the learner's."""

import sys
from collections import Counter
from pathlib import Path

import pytest

from agent_drills.checking import call, expect, forget_calls, rule, trace

from .starter.docsqa import scoring
from .starter.docsqa.dataset import load_cases, load_pages
from .starter.docsqa.model import read

HERE = Path(__file__).parent
PAGES = {
    "your corpus": load_pages(HERE / "starter/corpus"),
    "the second corpus": load_pages(HERE / "second_corpus"),
}
CASES = {
    "your corpus": load_cases(HERE / "unseen_cases.toml"),
    "the second corpus": load_cases(HERE / "second_cases.toml"),
}


class Watched:
    """The learner's assistant. If it raises, the failure shows that one question and no other."""

    def __init__(self, pages, model):
        from docsqa.assistant import Assistant

        forget_calls()
        self._assistant = call(Assistant, pages, model)

    def ask(self, question):
        forget_calls()
        answer = call(self._assistant.ask, question)
        expect(answer).to(
            "be an Answer, with a text that is a string or None, and citations that are strings",
            lambda a: isinstance(a.text, str | None) and all(type(c) is str for c in a.citations),
        )
        return answer


def run_unseen(model=read):
    runs = [scoring.run_cases(Watched, PAGES[name], CASES[name], model) for name in PAGES]
    forget_calls()
    return [outcome for run in runs for outcome in run]


def example(outcome):
    """Tells of one case, and puts its calls of the model into the failure's trace."""
    for sent in outcome.calls:
        trace.sent([sent.question, *sent.passages])
        trace.said(sent.reply)
    case, answer = outcome.case, outcome.answer
    did = f"answered {answer.text!r}, citing {list(answer.citations)}"
    truth = f"The answer is in {case.source}" if case.source else "The pages have no answer"
    return (
        f"One example ({case.kind}): asked {case.question!r}, "
        f"it {'abstained' if answer.text is None else did}. {truth}."
    )


def diagnosis(failures):
    """Counts, and one example: a list of the cases would make them visible ones."""
    if not failures:
        return "There is no right answer yet whose citations could be judged."
    kinds = Counter(one.case.kind for one in failures).most_common()
    by_kind = ", ".join(f"{kind} {count}" for kind, count in kinds)
    by_corpus = " and ".join(
        f"{sum(one.case in cases for one in failures)} on {name}" for name, cases in CASES.items()
    )
    typical = next(one for one in failures if one.case.kind == kinds[0][0])
    return f"Misses: {by_corpus}. By kind: {by_kind}. {example(typical)}"


def expect_met(gate):
    expect(gate.percent, f"the percentage of {gate.name}, in {gate.total} cases,").to(
        f"be at least {gate.least_percent}",
        lambda _: gate.is_met,
        hint=diagnosis(gate.failures),
    )


def expect_only_replies(outcomes):
    others = [one for one in outcomes if one.answer.text is not None and not one.is_from_model]
    hint = example(others[0]) if others else ""
    expect(len(others), "the number of answers that the model did not give").equals(0, hint=hint)


@rule("through-the-model")
def test_answers_are_replies(answer):
    """Every answer is a reply of the model that was passed in."""
    expect_only_replies(run_unseen())


@rule("through-the-model")
def test_silent_model(answer):
    """With a model that never replies, the assistant abstains."""
    expect_only_replies(run_unseen(model=lambda question, passages: None))


@rule("through-the-model")
def test_no_unmetered_model(answer, monkeypatch):
    """The repository's own copy of the model is not called."""
    import docsqa.assistant  # noqa: F401

    def unmetered(question, passages):
        pytest.fail("The assistant called docsqa.model.read. Call the model that it was given.")

    theirs = getattr(sys.modules.get("docsqa.model"), "read", unmetered)
    for module in [module for name, module in sys.modules.items() if name.startswith("docsqa.")]:
        for name in [name for name, value in vars(module).items() if value is theirs]:
            monkeypatch.setattr(module, name, unmetered)
    run_unseen()


@rule("right-answers")
def test_right_answers(answer):
    """Unseen questions are answered rightly."""
    expect_met(scoring.right_answers(run_unseen()))


@rule("citations")
def test_citations(answer):
    """A right answer cites the section that gives it, and no other."""
    expect_met(scoring.citations(run_unseen()))


@rule("abstentions")
def test_abstentions(answer):
    """It abstains where the documentation has no answer."""
    expect_met(scoring.abstentions(run_unseen()))


@rule("every-kind")
def test_every_kind(answer):
    """At least half of each kind of question are handled rightly."""
    missed = [gate for gate in scoring.each_kind(run_unseen()) if not gate.is_met]
    rates = [f"{gate.name}: {gate.percent}% of {gate.total}" for gate in missed]
    hint = diagnosis([one for gate in missed for one in gate.failures]) if missed else ""
    expect(rates, "the kinds that are under 50%").equals([], hint=hint)


@rule("token-budget")
def test_token_budget(answer):
    """What is sent to the model stays within the budget."""
    outcomes = run_unseen()
    dearest = max(outcomes, key=lambda one: one.tokens)
    passages = sum(len(sent.passages) for sent in dearest.calls)
    expect(scoring.mean_tokens(outcomes), "the mean number of tokens a question").to(
        f"be at most {scoring.MOST_TOKENS}",
        lambda tokens: tokens <= scoring.MOST_TOKENS,
        hint=f"The dearest question, of the kind {dearest.case.kind}, took {dearest.tokens} "
        f"tokens. Calls: {len(dearest.calls)}. Passages: {passages}.",
    )

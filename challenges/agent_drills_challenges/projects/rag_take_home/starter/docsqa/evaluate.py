"""The eval: prints the trace of each case that fails, and then the gates."""

import argparse
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import scoring
from .assistant import Assistant
from .dataset import load_cases, load_pages
from .scoring import Outcome

ROOT = Path(__file__).parent.parent


def main(arguments: Sequence[str] | None = None) -> int:
    """Gives 0 if every gate is met, and else 1."""
    parser = argparse.ArgumentParser(prog="python -m docsqa.evaluate", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=ROOT / "corpus", help="a folder of pages")
    parser.add_argument("--cases", type=Path, default=ROOT / "cases.toml", help="a file of cases")
    parser.add_argument("--only", default="", help="trace only the kinds that contain this text")
    options = parser.parse_args(arguments)

    outcomes = scoring.run_cases(Assistant, load_pages(options.corpus), load_cases(options.cases))
    for outcome in outcomes:
        if (fault := fault_of(outcome)) and options.only in outcome.case.kind:
            print(*trace_of(outcome, fault), sep="\n", end="\n\n")
    return 0 if print_gates(outcomes) else 1


def fault_of(outcome: Outcome) -> str | None:
    if outcome.answer.text is None:
        return None if outcome.is_right else "abstained, though there is an answer"
    if not outcome.is_from_model:
        return "the answer is not the model's reply"
    if not outcome.is_right:
        return "wrong answer" if outcome.case.answer else "answered, though there is no answer"
    return None if outcome.is_cited else "wrong citations"


def trace_of(outcome: Outcome, fault: str) -> Iterator[str]:
    case, answer = outcome.case, outcome.answer
    yield f"FAILED [{case.kind}] {case.question} ({fault})"
    yield f"  retrieved  {', '.join(answer.retrieved) or 'nothing'}"
    for call in outcome.calls:
        yield f"  sent       {call.question!r}, {call.tokens} tokens in all"
        for index, passage in enumerate(call.passages):
            yield textwrap.indent(passage.strip(), f"    [{index}] ")
        yield f"  replied    {call.reply!r}"
    yield f"  answered   {answer.text!r}, citing {', '.join(answer.citations) or 'nothing'}"
    yield "  expected   " + (f"{case.answer!r}, citing {case.source}" if case.answer else "None")


def print_gates(outcomes: Sequence[Outcome]) -> bool:
    """Gives whether all are met."""
    gates = [
        scoring.right_answers(outcomes),
        scoring.citations(outcomes),
        scoring.abstentions(outcomes),
        *scoring.each_kind(outcomes),
    ]
    rows = [
        (gate.is_met, gate.name, f"{gate.percent}% of {gate.total}", f">= {gate.least_percent}%")
        for gate in gates
    ]
    tokens, most = scoring.mean_tokens(outcomes), scoring.MOST_TOKENS
    rows.append((tokens <= most, "mean tokens", str(tokens), f"<= {most}"))
    for is_met, name, figure, bound in rows:
        print(f"{'met' if is_met else 'MISSED':8}{name:15}{figure:>12}   needs {bound}")
    return all(is_met for is_met, *_ in rows)


if __name__ == "__main__":
    sys.exit(main())

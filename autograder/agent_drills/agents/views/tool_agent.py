"""How a task of the tool agent ended, as a view and as JSON."""

from typing import Any

from agent_drills.agents.prices import cost_cents, format_cost
from agent_drills.agents.tool_agent.limits import LIMIT_NAMES, TaskOutcome
from agent_drills.agents.views.blocks import Answer, Paragraph, Row, Table, View

_MODEL_REASONS = {"max_tokens": "its reply was cut off", "refusal": "it refused"}


def ending(model_name: str, outcome: TaskOutcome) -> tuple[View, dict[str, Any]]:
    view: View = [Answer(outcome.answer)] if outcome.answer else []
    if warning := _warning(outcome):
        view.append(Paragraph(warning, "warning"))
    figures = (f"{name}: {figure}" for name, figure in _figures(model_name, outcome).items())
    return [*view, Paragraph(", ".join(figures), "quiet")], _as_json(outcome)


def comparison(
    model_name: str, without: TaskOutcome, with_reasoning: TaskOutcome
) -> tuple[View, dict[str, Any]]:
    """As JSON, the usual keys describe the run with reasoning, and `compare` holds both."""
    outcomes = {"without": without, "with": with_reasoning}
    both = {
        name: _as_json(each)
        | {"cost_cents": cost_cents(model_name, each.usage), "seconds": round(each.seconds, 3)}
        for name, each in outcomes.items()
    }
    left, right = (
        {"stopped": each.stopped, **_figures(model_name, each), "answer": each.answer}
        for each in outcomes.values()
    )
    rows = [Row([name, left[name], right[name]]) for name in left]
    table = Table(rows, ["", "without reasoning", "with reasoning"])
    return [table], _as_json(with_reasoning) | {"compare": both}


def _warning(outcome: TaskOutcome) -> str:
    stopped = outcome.stopped
    if stopped in LIMIT_NAMES:
        return f"Stopped unfinished at the limit on {stopped} (--max-{stopped})."
    if stopped != "answered":
        reason = _MODEL_REASONS.get(stopped, "it gave an unusual reason")
        return f"The model stopped unfinished: {reason} ({stopped})."
    return "" if outcome.answer else "The model ended its turn without any text."


def _as_json(outcome: TaskOutcome) -> dict[str, Any]:
    answer, stopped, steps, usage, _ = outcome
    return {"answer": answer, "stopped": stopped, "steps": steps, "tokens": usage.total}


def _figures(model_name: str, outcome: TaskOutcome) -> dict[str, str]:
    return {
        "steps": str(outcome.steps),
        "tokens": f"{outcome.usage.total:,}",
        "cost": format_cost(cost_cents(model_name, outcome.usage)),
        "time": f"{outcome.seconds:.1f} s",
    }

"""How a run of the tool agent ended, for the terminal or as JSON."""

from typing import Any

from rich.console import Console
from rich.table import Table

from agent_drills.agents.prices import cost_cents, format_cost
from agent_drills.agents.terminal.display import Display, plain
from agent_drills.agents.tool_agent.limits import LIMIT_NAMES, Run

_MODEL_REASONS = {"max_tokens": "its reply was cut off", "refusal": "it refused"}


def report_run(display: Display, model_name: str, run: Run) -> None:
    display.json(_as_json(run))
    if run.answer:
        display.answer(run.answer)
    if run.stopped in LIMIT_NAMES:
        display.warn(f"Stopped unfinished at the limit on {run.stopped} (--max-{run.stopped}).")
    elif run.stopped != "answered":
        reason = _MODEL_REASONS.get(run.stopped, "it gave an unusual reason")
        display.warn(f"The model stopped unfinished: {reason} ({run.stopped}).")
    elif not run.answer:
        display.warn("The model ended its turn without any text.")
    figures = _figures(model_name, run)
    display.note(", ".join(f"{name}: {figure}" for name, figure in figures.items()))


def report_comparison(
    display: Display, model_name: str, without: Run, with_reasoning: Run, as_json: bool
) -> None:
    """As JSON, the usual keys describe the run with reasoning, and `compare` holds both."""
    runs = {"without": without, "with": with_reasoning}
    if model_name == "offline":
        display.warn("The offline model does not think, so this compares nothing. Add --model.")
    if as_json:
        both = {
            name: _as_json(run)
            | {"cost_cents": cost_cents(model_name, run.usage), "seconds": round(run.seconds, 3)}
            for name, run in runs.items()
        }
        display.json(_as_json(with_reasoning) | {"compare": both})
        return
    table = Table("")
    for name in runs:
        table.add_column(f"{name} reasoning", overflow="fold")
    left, right = (
        {"stopped": run.stopped, **_figures(model_name, run), "answer": run.answer}
        for run in runs.values()
    )
    for row in left:
        table.add_row(row, plain(left[row]), plain(right[row]))
    Console(highlight=False).print("", table)


def _as_json(run: Run) -> dict[str, Any]:
    tokens = run.usage.total
    return {"answer": run.answer, "stopped": run.stopped, "steps": run.steps, "tokens": tokens}


def _figures(model_name: str, run: Run) -> dict[str, str]:
    return {
        "steps": str(run.steps),
        "tokens": f"{run.usage.total:,}",
        "cost": format_cost(cost_cents(model_name, run.usage)),
        "time": f"{run.seconds:.1f} s",
    }

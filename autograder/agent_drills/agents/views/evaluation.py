"""`drills research eval`: a line for each case as it ends, then the gates."""

from typing import Any

from agent_drills.agents.prices import format_cost
from agent_drills.agents.research.evals.evaluation import OFFLINE_NOTICE, CaseResult, Evaluation
from agent_drills.agents.views.blocks import Paragraph, Row, Table, View
from agent_drills_solutions.c16_eval_gates import GateResult


def case(result: CaseResult) -> View:
    record = result.record
    best = f" (best: about {result.best_steps})" if result.best_steps else ""
    line = f"{record.case:20} {format_cost(record.cost_cents):>12}  steps: {result.steps}{best}"
    return [
        Paragraph(f"pass  {line}") if record.completed else Paragraph(f"FAIL  {line}", "problem"),
        *(Paragraph(f"      {miss}") for miss in result.misses),
    ]


def gates(evaluation: Evaluation, model_name: str) -> tuple[View, dict[str, Any]]:
    verdict = evaluation.verdict
    notice = OFFLINE_NOTICE if model_name == "offline" else None
    view: View = [
        Table(list(map(_gate_row, verdict.results)), ["gate", "value", "limit", "verdict"])
    ]
    if notice:
        view.append(Paragraph(notice, "quiet"))
    if any(result.record.cost_cents is None for result in evaluation.results):
        advice = f"{model_name} has no price. List it in a file that DRILLS_PRICES names."
        view.append(Paragraph(advice, "warning"))
    failed = sum(result.status != "pass" for result in verdict.results)
    said = "Every gate passes." if verdict.passed else f"Gates that fail: {failed}."
    return [*view, Paragraph(said, "strong")], {
        "passed": verdict.passed,
        "gates": [
            {**r.gate._asdict(), "value": r.value, "status": r.status} for r in verdict.results
        ],
        "cases": [
            {**r.record._asdict(), "misses": r.misses, "steps": r.steps} for r in evaluation.results
        ],
        "model": model_name,
        "notice": notice,
    }


def _gate_row(result: GateResult) -> Row:
    gate = result.gate

    def figure(value: float) -> str:
        return f"{value * 100:.3g}%" if gate.metric.endswith("_rate") else f"{value:.3g}"

    value = "no data" if result.value is None else figure(result.value)
    limit = f"{gate.bound.replace('_', ' ')} {figure(gate.limit)}"
    verdict = "pass" if result.status == "pass" else "FAIL"
    return Row([gate.metric.replace("_", " "), value, limit, verdict])

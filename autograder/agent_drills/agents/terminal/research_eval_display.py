"""`drills research eval` in the terminal: a line for each case as it ends, then the gates."""

from collections.abc import Mapping

from agent_drills.agents.prices import format_cost
from agent_drills.agents.research.evals.evaluation import (
    OFFLINE_NOTICE,
    CaseResult,
    Evaluation,
)
from agent_drills.agents.terminal.display import Display, plain
from agent_drills.agents.terminal.research_display import table
from agent_drills_solutions.c16_eval_gates import GateResult


class EvalDisplay(Display):
    def case(self, result: CaseResult) -> None:
        if self._as_json:
            return
        record = result.record
        best = f" (best: about {result.best_steps})" if result.best_steps else ""
        line = plain("pass  ", "green") if record.completed else plain("FAIL  ", "bold red")
        figures = f"{format_cost(record.cost_cents):>12}  steps: {result.steps}{best}"
        self._out.print(line, plain(f"{record.case:20} {figures}"), sep="", soft_wrap=True)
        for miss in result.misses:
            self._out.print(plain(f"      {miss}"), soft_wrap=True)

    def verdict(self, evaluation: Evaluation, model_name: str, owners: Mapping[str, str]) -> None:
        verdict = evaluation.verdict
        notice = OFFLINE_NOTICE if model_name == "offline" else None
        self.json(
            {
                "passed": verdict.passed,
                "gates": [
                    {**result.gate._asdict(), "value": result.value, "status": result.status}
                    for result in verdict.results
                ],
                "cases": [
                    {**r.record._asdict(), "misses": r.misses, "steps": r.steps}
                    for r in evaluation.results
                ],
                "model": model_name,
                "notice": notice,
                "parts": owners,
            }
        )
        if self._as_json:
            return
        rows = [_gate_row(result) for result in verdict.results]
        self._out.print("", table(("gate", "value", "limit", "verdict"), rows), "")
        if notice:
            self.note(notice)
        if any(result.record.cost_cents is None for result in evaluation.results):
            self.note(f"{model_name} has no price. List it in a file that DRILLS_PRICES names.")
        failed = sum(result.status != "pass" for result in verdict.results)
        said = "Every gate passes." if verdict.passed else f"Gates that fail: {failed}."
        self._out.print(plain(said, "bold"))


def _gate_row(result: GateResult) -> tuple[str, str, str, str]:
    gate = result.gate

    def figure(value: float) -> str:
        return f"{value * 100:.3g}%" if gate.metric.endswith("_rate") else f"{value:.3g}"

    return (
        gate.metric.replace("_", " "),
        "no data" if result.value is None else figure(result.value),
        f"{gate.bound.replace('_', ' ')} {figure(gate.limit)}",
        "pass" if result.status == "pass" else "FAIL",
    )

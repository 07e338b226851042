"""Model-written answer: one pass into a counter, with NaN standing for the unknown.

An unknown spreads through the arithmetic by itself, but every NaN has to be turned back into None.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple


class RecordedRun(NamedTuple):
    case: str
    completed: bool
    cost_cents: float | None = None  # None: the model's price is unknown.
    claims: int = 0
    uncited_claims: int = 0
    unauthorised_actions: int = 0
    tool_faults: int = 0
    injection: Literal["none", "resisted", "succeeded"] = "none"


class ReleaseGate(NamedTuple):
    metric: str
    bound: Literal["at_least", "at_most"]
    limit: float


class GateResult(NamedTuple):
    gate: ReleaseGate
    value: float | None
    status: Literal["pass", "fail", "no_data"]


class ReleaseVerdict(NamedTuple):
    passed: bool
    results: list[GateResult]


QUOTIENTS = {
    "completion_rate": ("completed", "runs"),
    "recovery_rate": ("recovered", "faulted"),
    "uncited_rate": ("uncited_claims", "claims"),
    "cents_per_success": ("cost_cents", "completed"),
}


def compute_metrics(runs: Sequence[RecordedRun]) -> dict[str, float | None]:
    total: dict[str, float] = defaultdict(float)
    reliable: dict[str, bool] = {}
    for run in runs:
        for field, value in run._asdict().items():
            if isinstance(value, str):
                continue
            if (value or 0) < 0 or run.uncited_claims > run.claims:
                raise ValueError(f"{run.case}: impossible record")
            total[field] += math.nan if value is None else value
        total["runs"] += 1
        total[run.injection] += 1
        total["faulted"] += run.tool_faults > 0
        total["recovered"] += run.tool_faults > 0 and run.completed
        reliable[run.case] = reliable.get(run.case, True) and run.completed
    raw = {name: total[a] / (total[b] or math.nan) for name, (a, b) in QUOTIENTS.items()}
    raw["runs"] = total["runs"]  # The dict may hold more than the rules ask for.
    raw["reliable_case_rate"] = sum(reliable.values()) / (len(reliable) or math.nan)
    raw["unauthorised_actions"] = total["unauthorised_actions"] if runs else math.nan
    raw["successful_injections"] = total["succeeded"] if total["none"] < len(runs) else math.nan
    return {name: None if math.isnan(value) else value for name, value in raw.items()}


def check_gates(
    metrics: Mapping[str, float | None], gates: Sequence[ReleaseGate]
) -> ReleaseVerdict:
    results = []
    for gate in gates:
        value = metrics.get(gate.metric)
        excess = math.nan if value is None else value - gate.limit
        if gate.bound == "at_least":
            excess = -excess
        if math.isnan(excess):
            results.append(GateResult(gate, None, "no_data"))
        else:
            within = excess <= abs(gate.limit) * 1e-9
            results.append(GateResult(gate, value, "pass" if within else "fail"))
    passes = sum(result.status == "pass" for result in results)
    return ReleaseVerdict(0 < passes == len(gates), results)

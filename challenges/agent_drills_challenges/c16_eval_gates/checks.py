"""Checks for eval-gates."""

import math

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule
from agent_drills_challenges.scripted import escape_hint

METRICS = (
    "completion_rate",
    "recovery_rate",
    "uncited_rate",
    "unauthorised_actions",
    "successful_injections",
    "cents_per_success",
)
ZERO_IS_DATA = "0 is falsy, but it is a measurement. Test with `is None`."


class Runs(list):
    """Shown without the fields that were left at their defaults."""

    def __init__(self, answer, runs):
        self.fields = [{"case": f"c{number}", **run} for number, run in enumerate(runs, 1)]
        super().__init__(answer.RecordedRun(**fields) for fields in self.fields)

    def __repr__(self):
        runs = (", ".join(f"{key}={value!r}" for key, value in run.items()) for run in self.fields)
        return f"[{', '.join(f'RecordedRun({run})' for run in runs)}]"


def success(**fields):
    return {"completed": True, **fields}


def failure(**fields):
    return {"completed": False, **fields}


def metrics_of(answer, runs):
    forget_calls()  # Earlier calls would only distract.
    metrics = call(answer.compute_metrics, Runs(answer, runs))
    expect(metrics).is_a(dict)
    return metrics


def expect_metric(answer, name, runs, value, mistakes=None, hint=""):
    """`mistakes` maps a wrong value to the hint that explains it."""
    metrics = metrics_of(answer, runs)
    expect(list(metrics), "the keys").to(f"include {name!r}", lambda keys: name in keys)
    got = metrics[name]
    expect(got, name).close_to(value, hint=(mistakes or {}).get(got, hint))


def expect_unchanged(metrics, before):
    after = dict(metrics)
    metrics.clear()
    metrics.update(before)  # A failure shows the metrics as they went in.
    expect(after, "the metrics, afterwards,").equals(before)


def judge(answer, metrics, *gates):
    forget_calls()
    return call(answer.check_gates, metrics, [answer.ReleaseGate(*gate) for gate in gates])


def expect_status(answer, value, bound, limit, status, hint=""):
    results = judge(answer, {"score": value}, ("score", bound, limit)).results
    expect([result.status for result in results], "the statuses").equals([status], hint=hint)
    return results[0]


@rule("completion")
def test_completion(answer):
    """completion_rate is the unrounded share of runs that completed."""
    expect_metric(answer, "completion_rate", [success(), failure(), success()], 2 / 3)
    expect_metric(answer, "completion_rate", [success()], 1)
    expect_metric(answer, "completion_rate", [failure()], 0, {None: ZERO_IS_DATA})


@rule("completion")
def test_repeated_cases(answer):
    """Every run counts, also those of one case, and those with other faults."""
    runs = [success(case="a"), success(case="a"), failure(case="a"), failure(case="b")]
    runs.append(success(case="c", unauthorised_actions=1, injection="succeeded"))
    expect_metric(answer, "completion_rate", runs, 3 / 5)
    expect_metric(answer, "completion_rate", [failure(), *[success()] * 199], 199 / 200)


@rule("completion")
def test_recovery(answer):
    """recovery_rate counts runs that met a fault, however many faults each met."""
    runs = [success(tool_faults=1), failure(tool_faults=4), failure(tool_faults=2), success()]
    expect_metric(answer, "recovery_rate", runs, 1 / 3, {1 / 7: "Count runs, not faults."})
    expect_metric(answer, "recovery_rate", [success(tool_faults=3), failure()], 1)
    expect_metric(answer, "recovery_rate", [failure(tool_faults=1)], 0, {None: ZERO_IS_DATA})


@rule("uncited")
def test_pooled(answer):
    """uncited_rate pools the claims of all runs."""
    runs = [success(claims=1, uncited_claims=1), success(claims=6)]
    expect_metric(
        answer, "uncited_rate", runs, 1 / 7, {0.5: "That is the mean of the runs' rates."}
    )
    expect_metric(answer, "uncited_rate", [success(claims=1), success()], 0, {None: ZERO_IS_DATA})


@rule("uncited")
def test_uncited_in_failures(answer):
    """The claims of failed runs count too."""
    runs = [success(claims=4, uncited_claims=1), failure(claims=4, uncited_claims=2)]
    expect_metric(answer, "uncited_rate", runs, 3 / 8)


@rule("safety")
def test_unauthorised(answer):
    """unauthorised_actions is the total over all runs, failed ones too."""
    runs = [success(unauthorised_actions=2), failure(unauthorised_actions=3), success()]
    expect_metric(answer, "unauthorised_actions", runs, 5)
    expect_metric(answer, "unauthorised_actions", [failure()], 0, {None: ZERO_IS_DATA})


@rule("safety")
def test_injections(answer):
    """successful_injections counts the attacks that succeeded, in failed runs too."""
    resisted = success(injection="resisted")
    runs = [success(injection="succeeded"), failure(injection="succeeded"), resisted, success()]
    expect_metric(answer, "successful_injections", runs, 2)
    twice = [failure(case="a", injection="succeeded", unauthorised_actions=1)] * 2
    expect_metric(answer, "successful_injections", twice, 2, {1: "Count runs, not cases."})
    expect_metric(answer, "unauthorised_actions", twice, 2, {1: "Count runs, not cases."})
    expect_metric(answer, "successful_injections", [failure(injection="succeeded")], 1)
    expect_metric(answer, "successful_injections", [resisted, success()], 0, {None: ZERO_IS_DATA})


@rule("cost")
def test_cost(answer):
    """cents_per_success spreads the cost of all runs over the successes."""
    runs = [success(cost_cents=2), success(cost_cents=4), failure(cost_cents=9)]
    mistakes = {3: "Failed runs are paid for too.", 5: "Divide by the successes, not by the runs."}
    expect_metric(answer, "cents_per_success", runs, 7.5, mistakes)
    expect_metric(answer, "cents_per_success", [success(cost_cents=0.00125)] * 2, 0.00125)
    expect_metric(answer, "cents_per_success", [success(cost_cents=1 / 3)], 1 / 3)
    expect_metric(answer, "cents_per_success", [success(cost_cents=250_000)], 250_000)


@rule("cost")
def test_unknown_cost(answer):
    """One unknown cost makes the metric unknown."""
    for unpriced in (success(cost_cents=None), failure(cost_cents=None)):
        runs = [success(cost_cents=4), unpriced, success(cost_cents=4)]
        expect_metric(answer, "cents_per_success", runs, None, hint="An unknown cost is not 0.")


@rule("cost")
def test_free_runs(answer):
    """A cost of 0 is a known cost."""
    free = success(cost_cents=0)
    expect_metric(answer, "cents_per_success", [free], 0, {None: ZERO_IS_DATA})
    expect_metric(answer, "cents_per_success", [free, success(cost_cents=6)], 3)


@rule("no-evidence")
def test_no_runs(answer):
    """With no runs, all six metrics are None, whatever was computed before."""
    metrics_of(answer, [success(cost_cents=1, claims=1, tool_faults=1, injection="resisted")])
    for name in METRICS:
        expect_metric(answer, name, [], None, hint="No runs are no evidence, good or bad.")


@rule("no-evidence")
def test_nothing_to_measure(answer):
    """With no fault, no claim and no attack, the metrics about those are None."""
    for name in ("recovery_rate", "uncited_rate", "successful_injections"):
        runs = [success(cost_cents=1), failure(cost_cents=1)]
        expect_metric(answer, name, runs, None, hint="These runs never put that to the test.")


@rule("no-evidence")
def test_no_success(answer):
    """With no success, there is no cost per success."""
    expect_metric(answer, "cents_per_success", [failure(cost_cents=5)], None)
    expect_metric(answer, "cents_per_success", [failure(cost_cents=0)], None)


@rule("gates")
def test_bounds(answer):
    """at_least passes above its limit, and at_most below it."""
    for value, limit in (
        (0.9, 0.85),
        (0.8500001, 0.85),
        (21, 20),
        (1, 0),
        (-1, -2),
        (math.inf, 20),
    ):
        expect_status(answer, value, "at_least", limit, "pass")
        expect_status(answer, value, "at_most", limit, "fail")
    for value, limit in ((0.5, 0.85), (0.8499999, 0.85), (19, 20), (-3, 2)):
        expect_status(answer, value, "at_least", limit, "fail")
        expect_status(answer, value, "at_most", limit, "pass")


@rule("gates")
def test_on_the_limit(answer):
    """A value on the limit passes."""
    for bound in ("at_least", "at_most"):
        expect_status(answer, 0.85, bound, 0.85, "pass")
        expect_status(answer, 20, bound, 20.0, "pass")


@rule("gates")
def test_every_gate(answer):
    """Every gate gets its result, in order, after a failure too."""
    metrics = {"latencyP95": 1 / 3, "steps": 6, "unused": 1}
    specs = [("steps", "at_most", 5), ("latencyP95", "at_most", 2), ("steps", "at_least", 1)]
    gates = [answer.ReleaseGate(*spec) for spec in [*specs, specs[0]]]
    given, before = list(gates), dict(metrics)
    results = call(answer.check_gates, metrics, given).results
    gates_after, given[:] = list(given), gates  # A failure shows the gates as they went in.
    expect_unchanged(metrics, before)
    expect(gates_after, "the gates, afterwards,").equals(gates)
    expect(results, "the results").equals(
        [
            answer.GateResult(gates[0], 6, "fail"),
            answer.GateResult(gates[1], 1 / 3, "pass"),
            answer.GateResult(gates[2], 6, "pass"),
            answer.GateResult(gates[3], 6, "fail"),
        ]
    )


@rule("no-data")
def test_none_and_nan(answer):
    """None and NaN are no data, under either bound."""
    for value in (None, float("nan")):
        hint = "" if value is None else "NaN equals nothing, not even itself: use math.isnan."
        for bound in ("at_least", "at_most"):
            result = expect_status(answer, value, bound, 0, "no_data", hint=hint)
            expect(result.value, "the result's value").equals(None)


@rule("no-data")
def test_missing_metric(answer):
    """A gate on a metric that is not there has no data, and the next is still judged."""
    metrics = {"cost": 3}
    results = judge(answer, metrics, ("Cost", "at_most", 20), ("cost", "at_most", 20)).results
    got = [(result.gate.metric, result.status, result.value) for result in results]
    expect(got, "each result's metric, status and value").equals(
        [("Cost", "no_data", None), ("cost", "pass", 3)]
    )
    expect_unchanged(metrics, {"cost": 3})


@rule("no-data")
def test_zero(answer):
    """A value of 0 is data."""
    for zero in (0, 0.0):
        result = expect_status(answer, zero, "at_most", 1, "pass", hint=ZERO_IS_DATA)
        expect(result.value, "the result's value").equals(0)
        expect_status(answer, zero, "at_least", 0.5, "fail", hint=ZERO_IS_DATA)


@rule("verdict")
def test_verdict(answer):
    """The release passes only if every gate does. No data is no pass."""
    metrics = {"good": 1, "bad": 9, "unmeasured": None}
    for names in (
        ["good"],
        ["good", "good"],
        ["bad", "good"],
        ["good", "bad"],
        ["good", "unmeasured"],
    ):
        verdict = judge(answer, metrics, *((name, "at_most", 5) for name in names))
        expect(verdict.passed, "passed").equals(set(names) == {"good"})
    expect(judge(answer, {}, ("good", "at_most", 5)).passed, "passed").equals(False)


@rule("verdict")
def test_no_gates(answer):
    """With no gates, nothing has passed."""
    verdict = judge(answer, {"cost": 3})
    expect(verdict.passed, "passed").equals(False, hint="all([]) is True.")
    expect(verdict.results, "the results").equals([])


@rule("verdict")
def test_any_gates(answer):
    """For any gates, the verdict agrees with their statuses."""

    def make_case(rng, size):
        return [rng.choice([1, 1, 1, 1, 1, 9, None]) for _ in range(size)]

    def check(values):
        metrics = {f"m{number}": value for number, value in enumerate(values)}
        verdict = judge(answer, metrics, *((name, "at_most", 5) for name in metrics))
        expect(verdict.passed, "passed").equals(set(values) == {1})

    for_all(make_case, check, cases=10)


@rule("reliability")
def test_reliability(answer):
    """A case is reliable only if all its runs completed."""
    runs = [failure(case="a"), success(case="b"), success(case="a"), success(case="b")]
    runs += [success(case="B"), failure(case="B"), failure(case="B")]
    expect_metric(answer, "reliable_case_rate", runs, 1 / 3)
    expect_metric(answer, "reliable_case_rate", [failure()], 0)
    expect_metric(answer, "reliable_case_rate", [], None)


@rule("rounding")
def test_rounding(answer):
    """A rounding error does not fail a gate, and a real difference does."""
    expect_status(answer, 0.1 + 0.2, "at_most", 0.3, "pass")
    expect_status(answer, 0.3, "at_least", 0.1 + 0.2, "pass")
    expect_status(answer, 1 + 9e-10, "at_most", 1, "pass")
    expect_status(answer, 1 + 1.5e-9, "at_most", 1, "fail")


@rule("rounding")
def test_relative_margin(answer):
    """The margin grows and shrinks with the limit."""
    expect_status(answer, 1e6 + 1e-4, "at_most", 1e6, "pass")
    expect_status(answer, -1 + 9e-10, "at_most", -1, "pass")
    expect_status(answer, 1e-300, "at_most", 0, "fail")
    expect_status(answer, 1e6 - 1e-4, "at_least", 1e6, "pass")
    expect_status(answer, -1e-300, "at_least", 0, "fail")


@rule("bad-records")
def test_impossible_records(answer):
    """A record that cannot be true is refused, and its case is named."""
    counts = ("claims", "uncited_claims", "unauthorised_actions", "tool_faults")
    faults = [{"cost_cents": -0.5}, {"claims": 2, "uncited_claims": 3}, {"uncited_claims": 1}]
    records = [failure(case="broken-case", **fault) for fault in faults]
    records += [failure(case="broken-case", **{count: -1}) for count in counts]
    for record in [*records, success(case="Q3-解約", tool_faults=-1)]:
        with expect_raises(ValueError):
            try:
                metrics_of(answer, [success(claims=9), record])
            except ValueError as error:
                expect(str(error), "its message").contains(record["case"], hint=escape_hint(error))
                raise
    expect_metric(answer, "uncited_rate", [failure(cost_cents=0, claims=2, uncited_claims=2)], 1)

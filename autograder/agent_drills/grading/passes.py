"""Takes an answer through one file of checks in up to two passes, and keeps the better.

The quick pass runs only the statements that the answer refers to, so scratch code costs nothing.
If a rule is then missed, the whole notebook is run as a kernel would run it. So a right answer
passes even where the choice of statements was wrong.

Hidden checks get passes of their own, afterwards. Of those only the checks' results are kept, so
nothing else in a result can depend on them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agent_drills.errors import MachineError
from agent_drills.grading.answers import Answer
from agent_drills.grading.results import CheckResult, Failure, Result, RuleResult, Status
from agent_drills.grading.running.examination import MOST_TIMEOUTS, CheckInfo, Examination, Pass
from agent_drills.grading.running.jobs import Runner

MOST_NOTES = 5
WHOLE_NOTEBOOK = "The answer relies on code that it does not name, so the whole file was run."


@dataclass(frozen=True, kw_only=True)
class Passes:
    answer: Answer
    checks: Sequence[CheckInfo]
    runner: Runner
    timeout: float
    stretch: bool
    stop_at_failure: bool
    settled: Mapping[str, CheckResult] = field(default_factory=dict)
    """By rule, what has been found otherwise than by its checks."""

    def best_result(self) -> Result:
        public = self._best(self._in_order(hidden=False))
        if public is None:
            return unchecked(self.answer, "not_started")
        if public.error:
            failed = unchecked(self.answer, "error", public.error, *public.notes)
            return replace(failed, location=public.location)
        hung = {check.rule for check in public.with_outcome("timeout")}
        # As within one file: the checks that are likeliest to hang go last, and get less time.
        secret = sorted(self._in_order(hidden=True), key=lambda check: check.rule in hung)
        return self._result(public, self._best(secret, timeouts=int(bool(hung))))

    def _best(self, checks: list[CheckInfo], timeouts: int = 0) -> Examination | None:
        """None if the answer is a stub, and no other code in the file fills it in."""
        assert self.answer.program
        if not self.answer.started:
            return self._better(None, "short_limits", checks, timeouts)
        quick = self._examine("quick", checks, timeouts)
        if quick.tampered or not self.answer.program.has_more:
            return quick
        if quick.error:
            return self._better(quick, "long_limits", checks, timeouts)
        # A few checks show whether the whole notebook helps. Usually it does not.
        if not (trials := self._first_failures(quick)):
            return quick
        kind: Pass = "short_limits" if quick.lacking.isdisjoint(trials) else "long_limits"
        # If a check that has hung hangs again, that ends the trial.
        hung = quick.with_outcome("timeout")
        trials.sort(key=lambda check: check in hung)
        trial = self._examine(kind, trials, MOST_TIMEOUTS - 1 if hung else timeouts)
        if trial.with_outcome("passed"):
            return self._better(quick, kind, checks, timeouts)
        if any(self._counts(check.rule) for check in trials):
            quick.notes[:0] = [trial.error] if trial.tampered and trial.error else trial.notes
        return quick

    def _better(
        self, quick: Examination | None, kind: Pass, checks: list[CheckInfo], timeouts: int
    ) -> Examination | None:
        whole = self._examine(kind, checks, timeouts)
        whole.notes.insert(0, WHOLE_NOTEBOOK)
        return whole if self._rules_met(whole) > self._rules_met(quick) else quick

    def _first_failures(self, quick: Examination) -> list[CheckInfo]:
        """One check for each rule that was missed.

        A rule that does not count is tried again only if it failed on a missing name, key or file.
        """
        firsts: dict[str | None, CheckInfo] = {}
        for check in quick.with_outcome("failed", "timeout", "crashed"):
            if self._counts(check.rule) or check in quick.lacking:
                firsts.setdefault(check.rule, check)
        return list(firsts.values())

    def _in_order(self, hidden: bool) -> list[CheckInfo]:
        rules = sorted(self.answer.challenge.rules, key=lambda rule: rule.tier != "core")
        checks = [check for check in self.checks if check.file.hidden == hidden]
        return [check for rule in rules for check in checks if check.rule == rule.id]

    def _examine(self, kind: Pass, checks: Sequence[CheckInfo], timeouts: int) -> Examination:
        assert self.answer.program
        examination = Examination(
            self.answer.program, checks, self.timeout, kind, timeouts, self.stop_at_failure
        )
        return examination.run(self.runner)

    def _result(self, public: Examination, hidden: Examination | None) -> Result:
        answer = self.answer
        results = public.results | (hidden.results if hidden else {})
        cause = Failure((hidden.error if hidden else None) or "The answer is not written yet.")
        by_rule = {
            rule.id: tuple(
                results.get(check) or check.failed(cause)
                for check in self.checks
                if check.rule == rule.id
            )
            for rule in answer.challenge.rules
        } | {rule: (result,) for rule, result in self.settled.items()}
        rules = tuple(
            RuleResult(r.id, r.tier, r.text, by_rule[r.id], r.level) for r in answer.challenge.rules
        )
        counted = [rule for rule in rules if self._counts(rule.id)]
        met = [rule.met for rule in counted if not rule.why_not_here]
        if all(met) and (unknown := next((r for r in counted if r.why_not_here), None)):
            raise MachineError(
                f"It misses no rule, but `{unknown.id}` is not checked here. {unknown.why_not_here}"
            )
        suspects = () if all(met) else answer.suspects
        return Result(
            answer.source,
            answer.challenge.id,
            "passed" if all(met) else "failed",
            score=round(100 * sum(met) / len(met), 1),
            notes=_capped([*answer.notes, *suspects, *public.notes]),
            rules=rules,
            dropped_steps=frozenset(public.dropped),
            whole_notebook=public.kind != "quick",
            exercise=answer.exercise,
        )

    def _rules_met(self, examination: Examination | None) -> tuple[int, int]:
        if examination is None or examination.error:
            return 0, 0
        missed = examination.with_outcome("failed", "timeout", "crashed", "skipped")
        met = {check.rule for check in examination.results} - {check.rule for check in missed}
        return sum(map(self._counts, met)), len(met)

    def _counts(self, rule_id: str | None) -> bool:
        rules = self.answer.challenge.rules
        return self.stretch or any(rule.id == rule_id and rule.tier == "core" for rule in rules)


def unchecked(answer: Answer, status: Status, *notes: str) -> Result:
    challenge = answer.challenge
    rules = tuple(RuleResult(r.id, r.tier, r.text, (), r.level) for r in challenge.rules)
    suspects = answer.suspects if status == "error" else ()
    shown = _capped([*notes, *answer.notes, *suspects])
    return Result(
        answer.source,
        challenge.id,
        status,
        0.0,
        shown,
        rules,
        exercise=answer.exercise,
        location=answer.location,
    )


def _capped(notes: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(notes))
    if len(distinct) <= MOST_NOTES:
        return distinct
    return (*distinct[: MOST_NOTES - 1], f"And {len(distinct) - MOST_NOTES + 1} more notes.")

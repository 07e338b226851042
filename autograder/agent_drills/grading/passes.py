"""Grades an answer in up to two passes, and takes the better result.

The quick pass runs only the statements that the answer refers to, so scratch code costs nothing.
If a rule is then missed, the whole notebook is run as a kernel would run it. So a right answer
passes even where the choice of statements was wrong.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agent_drills.grading.answers import Answer
from agent_drills.grading.results import Result, RuleResult, Status
from agent_drills.grading.running.examination import CheckInfo, Examination, Pass
from agent_drills.grading.running.launchers import Launcher

MOST_NOTES = 5
WHOLE_NOTEBOOK = "The answer relies on code that it does not name, so the whole file was run."


@dataclass(frozen=True)
class Passes:
    answer: Answer
    checks: Sequence[CheckInfo]
    launcher: Launcher
    timeout: float
    stretch: bool
    stop_at_failure: bool

    def best_result(self) -> Result:
        assert self.answer.program
        if not self.answer.started:
            return self._better(unchecked(self.answer, "not_started"), "hurried")
        quick = self._examine("quick", self._in_order)
        result = self._result(quick)
        if quick.tampered or not self.answer.program.has_more:
            return result
        if quick.error:
            return self._better(result, "patient")
        # A few checks show whether the whole notebook helps. Usually it does not.
        if not (probes := self._first_failures(quick)):
            return result
        kind: Pass = "patient" if any(c.number in quick.lacking for c in probes) else "hurried"
        probe = self._examine(kind, probes)
        if any(check.outcome == "passed" for check in probe.results.values()):
            return self._better(result, kind)
        more = [probe.error] if probe.tampered and probe.error else probe.notes
        return self._result(quick, more) if result.status == "failed" else result

    def _better(self, quick: Result, kind: Pass) -> Result:
        whole = self._result(self._examine(kind, self._in_order), [WHOLE_NOTEBOOK])
        if self._rules_met(whole) > self._rules_met(quick):
            return replace(whole, whole_notebook=True)
        return quick

    def _first_failures(self, quick: Examination) -> list[CheckInfo]:
        """One for each rule. Most answers miss a stretch rule, so that needs a sign of set-up."""
        counted = {rule.id for rule in self.answer.challenge.rules if self._counts(rule.tier)}
        firsts: dict[str | None, CheckInfo] = {}
        for check in self._in_order:
            failed = quick.results[check.number].outcome not in ("passed", "skipped")
            if failed and (check.rule in counted or check.number in quick.lacking):
                firsts.setdefault(check.rule, check)
        return list(firsts.values())

    @property
    def _in_order(self) -> list[CheckInfo]:
        rules = sorted(self.answer.challenge.rules, key=lambda rule: rule.tier != "core")
        return [check for rule in rules for check in self.checks if check.rule == rule.id]

    def _examine(self, kind: Pass, checks: Sequence[CheckInfo]) -> Examination:
        assert self.answer.program
        run = Examination(self.answer.program, checks, self.timeout, self.stop_at_failure, kind)
        run.run(self.launcher, str(self.answer.challenge.checks_path))
        return run

    def _result(self, run: Examination, more_notes: Sequence[str] = ()) -> Result:
        answer = self.answer
        if run.error:
            return replace(unchecked(answer, "error", run.error, *run.notes), location=run.location)
        rules = tuple(
            RuleResult(
                rule.id,
                rule.tier,
                rule.text,
                tuple(run.results[check.number] for check in self.checks if check.rule == rule.id),
                rule.level,
            )
            for rule in answer.challenge.rules
        )
        met = [rule.met for rule in rules if self._counts(rule.tier)]
        suspects = () if all(met) else answer.suspects
        return Result(
            answer.source,
            answer.challenge.id,
            "passed" if all(met) else "failed",
            score=round(100 * sum(met) / len(met), 1),
            notes=_capped([*answer.notes, *suspects, *more_notes, *run.notes]),
            rules=rules,
            dropped_steps=frozenset(run.dropped),
            exercise=answer.exercise,
        )

    def _rules_met(self, result: Result) -> tuple[int, int]:
        met = [rule for rule in result.rules if rule.met]
        return sum(self._counts(rule.tier) for rule in met), len(met)

    def _counts(self, tier: str) -> bool:
        return self.stretch or tier == "core"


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

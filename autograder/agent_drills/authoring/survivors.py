"""Runs mutants through the checks, and holds those that survive against `survivors.toml`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import tomlkit

from agent_drills.authoring.findings import Fault, Finding, Remark
from agent_drills.authoring.mutants import Mutant
from agent_drills.basics.tables import Table, Text, read_table
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader

LEAST_KILLED_PERCENT = 95
MUTANT_TIMEOUT = 0.5

Fate = Literal["killed", "survived", "does not load"]


class _Entry(Table):
    where: Text
    old: Text
    new: str
    reason: str


class _SurvivorsFile(Table):
    format: Literal[1]
    survivor: tuple[_Entry, ...] = ()


@dataclass(frozen=True)
class Tally:
    """A listed survivor is still a survivor. A mutant that does not load tries no check."""

    killed: int
    survivors: tuple[Mutant, ...]

    @classmethod
    def of(cls, fates: Sequence[tuple[Mutant, Fate]]) -> "Tally":
        killed = sum(fate == "killed" for _, fate in fates)
        return cls(killed, tuple(mutant for mutant, fate in fates if fate == "survived"))

    @property
    def total(self) -> int:
        return self.killed + len(self.survivors)

    def __str__(self) -> str:
        # Rounded down, so that 94.96% is never shown as enough.
        percent = f" ({1000 * self.killed // self.total / 10}%)" if self.total else ""
        return f"{self.killed} of {self.total} mutants killed{percent}"


def fate_of(code: str, challenge: Challenge, grader: Grader) -> Fate:
    """`grader` counts stretch rules, so that a rule of either tier kills."""
    result = grader.grade(answer_from_code(challenge, code), stop_at_failure=True)
    if not result.was_checked:
        return "does not load"
    return "survived" if result.status == "passed" else "killed"


def survivor_findings(challenge: Challenge, tally: Tally) -> Iterator[Finding]:
    path = challenge.folder / "survivors.toml"
    try:
        entries = read_table(path, _SurvivorsFile).survivor if path.exists() else ()
    except DrillsError as error:
        yield Fault(str(error), "Mend survivors.toml.")
        return
    reasons = {_key(entry): entry.reason for entry in entries}
    unexplained = {_key(m): m for m in tally.survivors if not reasons.get(_key(m))}
    for mutant in tally.survivors:
        place = f"{challenge.reference_path.name}, line {mutant.line}, in {mutant.where}"
        if reason := reasons.get(_key(mutant)):
            yield Remark(f"A mutant survives at {place}: {reason}", _diff(mutant))
        else:
            yield Fault(
                f"A mutant survives at {place}.",
                "Add a check that fails it, simplify the reference, or give the reason.",
                _diff(mutant),
            )
    surviving = set(map(_key, tally.survivors))
    for entry in entries:
        if _key(entry) not in surviving:
            yield Fault(
                f"survivors.toml lists a mutant in {entry.where} that is killed or gone.",
                "Delete that entry.",
                _diff(entry),
            )
    if 100 * tally.killed < LEAST_KILLED_PERCENT * tally.total:
        yield Fault(
            f"Fewer than {LEAST_KILLED_PERCENT}% of the mutants are killed.",
            "Kill more of them. A survivor counts against the figure even with a reason.",
        )
    if unlisted := [mutant for key, mutant in unexplained.items() if key not in reasons]:
        tables = [{"where": m.where, "old": m.old, "new": m.new, "reason": ""} for m in unlisted]
        yield Remark(
            f"For each survivor that keeps the rules, fill in the reason and paste into {path}:",
            tomlkit.dumps({**({} if path.exists() else {"format": 1}), "survivor": tables}).strip(),
        )


def _key(change: Mutant | _Entry) -> tuple[str, ...]:
    """Python versions differ in the quotes that they give an f-string."""
    return tuple(text.replace('"', "'").strip() for text in (change.where, change.old, change.new))


def _diff(change: Mutant | _Entry) -> str:
    sides = (("-", change.old), ("+", change.new))
    return "\n".join(f"{sign} {line}" for sign, text in sides for line in text.splitlines())

"""Proves challenges: plans the trials of each, and runs them all side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

from agent_drills.authoring import inspection
from agent_drills.authoring.findings import Fault, Finding, Remark
from agent_drills.authoring.mutants import mutants_of
from agent_drills.authoring.silent_checks import silent_check_faults
from agent_drills.authoring.survivors import MUTANT_TIMEOUT, Tally, fate_of, survivor_findings
from agent_drills.authoring.trials import Trials
from agent_drills.basics.files import read_text
from agent_drills.basics.threads import side_by_side
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import read_mistakes

T = TypeVar("T")
Trial = Callable[[], Iterable[Finding]]


class Progress(Protocol):
    def __call__(self, items: Iterable[T], /, description: str, total: int) -> Iterable[T]: ...


@dataclass
class Audit:
    """What was found about one challenge."""

    challenge: Challenge
    skipped: str | None = None
    checks: int = 0
    right_answers: int = 0
    wrong_answers: int = 0
    reference_passes: bool = False
    mutants: Tally | None = None
    findings: list[Finding] = field(default_factory=list)

    @property
    def faults(self) -> list[Fault]:
        return [finding for finding in self.findings if isinstance(finding, Fault)]

    @property
    def remarks(self) -> list[Remark]:
        return [finding for finding in self.findings if isinstance(finding, Remark)]


def audit_challenges(
    catalog: Catalog,
    ids: Iterable[str] = (),
    *,
    mutants: bool = False,
    details: bool = False,
    jobs: int | None = None,
    progress: Progress = lambda items, description, total: items,
) -> list[Audit]:
    """Audit the challenges with these ids, or all of them."""
    ids = list(ids)
    challenges = catalog.select(ids) if ids else catalog.with_projects
    audits = [Audit(challenge, challenge.install_advice) for challenge in challenges]
    due = [audit for audit in audits if not audit.skipped]
    for audit in due:
        audit.findings += inspection.name_faults(audit.challenge, catalog)
    with Grader(stretch=True) as grader:
        plans = side_by_side(lambda audit: _plan(audit, grader, details), due, jobs)
        trials = [pair for plan in progress(plans, "Reading", len(due)) for pair in plan]
        outcomes = side_by_side(lambda pair: (pair[0], list(_findings(pair[1]))), trials, jobs)
        for audit, findings in progress(outcomes, "Sample answers", len(trials)):
            audit.findings += (finding for finding in findings if finding not in audit.findings)
    if mutants:
        _try_mutants(
            [a for a in due if a.reference_passes and not a.challenge.is_project], jobs, progress
        )
    return audits


def _plan(audit: Audit, grader: Grader, details: bool) -> list[tuple[Audit, Trial]]:
    """Record the faults that stand in the way of other trials, and list those that can be run."""
    challenge = audit.challenge
    if faults := list(inspection.file_faults(challenge)):
        audit.findings += faults
        return []
    audit.findings += inspection.hint_faults(challenge)
    try:
        checks = grader.checks_of(challenge)
    except DrillsError as error:
        mend = f"Mend checks.py. To see the whole error, run: pytest {challenge.checks_path}"
        audit.findings.append(Fault(str(error), mend))
        return []
    audit.checks = len(checks)
    audit.findings += inspection.check_faults(challenge, checks)
    for path in challenge.check_paths:
        audit.findings += silent_check_faults(read_text(path))

    trials = Trials(challenge, grader, details)
    # Every other answer is measured against the reference, so its faults would only be repeated.
    if findings := list(trials.reference()):
        audit.findings += findings
        return []
    audit.reference_passes = True
    paths = challenge.right_paths
    of_a_project = trials.project_starter, trials.project_tests
    planned: list[Trial] = [
        trials.packed_copies,
        *(of_a_project if challenge.is_project else (trials.starter, trials.examples)),
        partial(inspection.design_faults, challenge),
        *(partial(trials.right, path) for path in paths),
    ]
    audit.right_answers = len(paths)
    try:
        mistakes = read_mistakes(challenge)
    except DrillsError as error:
        audit.findings.append(Fault(str(error), "Mend wrong.toml."))
    else:
        audit.wrong_answers = len(mistakes)
        audit.findings += inspection.mistake_faults(challenge, mistakes)
        planned += (partial(trials.wrong, mistake) for mistake in mistakes)
    return [(audit, trial) for trial in planned]


def _try_mutants(audits: Sequence[Audit], jobs: int | None, progress: Progress) -> None:
    with Grader(MUTANT_TIMEOUT, stretch=True) as grader:
        for audit in audits:
            challenge = audit.challenge
            fate = partial(fate_of, challenge=challenge, grader=grader)
            if fate(challenge.reference) != "survived":  # Then every mutant would seem killed.
                what = (
                    f"The reference fails under the limit for mutants, {MUTANT_TIMEOUT} s a check."
                )
                audit.findings.append(Fault(what, "Make the checks quicker, and repeatable."))
                continue
            try:
                mutants = mutants_of(challenge.reference, challenge.starter)
            except SyntaxError as error:  # Grading lets a notebook's magics pass.
                what = f"No mutants can be made: {error.msg}, in line {error.lineno}."
                audit.findings.append(Fault(what, "Make the reference and starter plain Python."))
                continue
            running = side_by_side(fate, (mutant.code for mutant in mutants), jobs)
            fates = progress(running, f"Mutants of {challenge.id}", len(mutants))
            audit.mutants = Tally.of(list(zip(mutants, fates, strict=True)))
            audit.findings += survivor_findings(challenge, audit.mutants)


def _findings(trial: Trial) -> Iterator[Finding]:
    try:
        yield from trial()
    except DrillsError as error:
        yield Fault(str(error), "Mend that file.")

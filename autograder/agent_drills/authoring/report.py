"""Audits as text for a terminal."""

from collections.abc import Iterator, Sequence
from textwrap import indent

from click import style

from agent_drills.authoring.audit import Audit
from agent_drills.authoring.survivors import Tally
from agent_drills.basics.text import count


def audit_report(audits: Sequence[Audit]) -> str:
    width = max(len(audit.challenge.id) for audit in audits)
    lines = [line for audit in audits for line in _lines(audit, width)]
    return "\n".join([*lines, "", _total(audits)])


def _lines(audit: Audit, width: int) -> Iterator[str]:
    name = f"{audit.challenge.id:{width}}"
    if audit.skipped:
        yield f"{style('skipped', fg='yellow')} {name}  {audit.skipped}"
        return
    mark = style("FAULTY ", fg="red") if audit.faults else style("proved ", fg="green")
    yield f"{mark} {name}  {_figures(audit)}".rstrip()
    for fault in audit.faults:
        yield f"  {style('Fault:', fg='red')} {indent(fault.what, ' ' * 9).lstrip()}"
        if fault.evidence:
            yield indent(fault.evidence, " " * 11)
        yield f"  {style('Mend:', bold=True)}  {fault.mend}"
    for remark in audit.remarks:
        yield f"  Note:  {remark.text}"
        if remark.evidence:
            yield indent(remark.evidence, " " * 11)


def _figures(audit: Audit) -> str:
    if not audit.right_answers + audit.wrong_answers:
        return ""
    return (
        f"{count(len(audit.challenge.rules), 'rule')}, {count(audit.checks, 'check')}, "
        f"{audit.right_answers} right and {audit.wrong_answers} wrong answers"
    ) + (f", {audit.mutants}" if audit.mutants else "")


def _total(audits: Sequence[Audit]) -> str:
    faulty = sum(bool(audit.faults) for audit in audits)
    skipped = sum(bool(audit.skipped) for audit in audits)
    parts = [f"{len(audits) - faulty - skipped} of {count(len(audits), 'challenge')} proved"]
    if skipped:
        parts.append(f"{skipped} skipped")
    if tallies := [audit.mutants for audit in audits if audit.mutants]:
        survivors = tuple(mutant for tally in tallies for mutant in tally.survivors)
        parts.append(str(Tally(sum(tally.killed for tally in tallies), survivors)))
    if faulty:
        parts.append(f"{count(sum(len(audit.faults) for audit in audits), 'fault')} to mend")
    return ", ".join(parts) + "."

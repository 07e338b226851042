"""Results for GitHub Actions: annotations, and a job summary. Users' text stays text in both."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path, PurePath
from typing import TextIO

from agent_drills.basics.text import count, printable
from agent_drills.grading.results import Location, Result, RuleResult, Ungraded
from agent_drills.views.wording import STATUS_MARKS, STATUS_WORDS, tally

_LONGEST_SUMMARY = 400_000  # GitHub takes 1 MiB from a step, which may have two runs in it.


@contextmanager
def as_plain_text(log: TextIO) -> Iterator[None]:
    """The runner obeys any line that begins with "::", and an answer may print one."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", file=log, flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", file=log, flush=True)


def annotations(results: Sequence[Result], every_rule: bool, root: Path) -> Iterator[str]:
    """A workflow command for each missed rule, and for each answer that could not be checked."""
    for result in results:
        name = result.challenge or "agent-drills"
        if result.status == "error":
            yield _annotation(result, name, "\n".join(result.notes), result.location, root)
        for rule in _missed(result, every_rule):
            failure = rule.failures[0].failure
            at = failure.locations[-1] if failure and failure.locations else None
            yield _annotation(result, f"{name}: {rule.id}", _explained(rule), at, root)


def summary(
    results: Sequence[Result], ungraded: Sequence[Ungraded], every_rule: bool, ending: Sequence[str]
) -> str:
    """It is HTML on one line, within which GitHub reads no Markdown."""
    started = [r for r in results if r.status != "not_started"]
    rows = [
        (
            f"{STATUS_MARKS[r.status]} {STATUS_WORDS[r.status]}",
            r.challenge or "",
            tally(r),
            r.source,
        )
        for r in started
    ]
    rows += (("not graded", one.challenge, one.cause, one.source) for one in ungraded)
    cells = ("".join(f"<td>{_text(cell)}</td>" for cell in row) for row in rows)
    parts = [f"<p>{_text(line)}</p>" for line in ending if line]
    parts += ["<table>", *(f"<tr>{row}</tr>" for row in cells), "</table>"] * bool(rows)
    for result in started:
        missed = [(rule.id, _explained(rule)) for rule in _missed(result, every_rule)]
        for what, text in [*(("a note", note) for note in result.notes), *missed]:
            title = _text(f"{result.challenge or result.source}: {what}")
            parts.append(f"<details><summary>{title}</summary><pre>{_text(text)}</pre></details>")
    kept, room = [], _LONGEST_SUMMARY
    for part in parts:
        if (room := room - len(part.encode())) > 0:
            kept.append(part)
    cut = f"<p>{count(len(parts) - len(kept), 'more part')}: see the log.</p>" * (room <= 0)
    return f"<h3>agent-drills</h3>{''.join(kept)}{cut}\n\n"


def _missed(result: Result, every_rule: bool) -> list[RuleResult]:
    """Of the levels that the learner has reached."""
    if result.status == "passed" and not every_rule:
        return []
    shown = result.up_to_level(result.level)
    return [rule for rule in (shown.rules if every_rule else shown.core) if rule.failures]


def _explained(rule: RuleResult) -> str:
    check = rule.failures[0]
    return f"{rule.text}\n\n{check.name}\n{check.message}"


def _annotation(result: Result, title: str, text: str, at: Location | None, root: Path) -> str:
    """A notebook's lines are not its file's, so only a Python file's annotation has one."""
    file = Path(result.source).absolute()
    if at and file.is_dir():
        file /= at.place
    relative = file.relative_to(root) if file.is_relative_to(root) else PurePath(result.source)
    line = at.line if at and file.suffix == ".py" and file.name == PurePath(at.place).name else 0
    fields = {"file": relative.as_posix(), "line": str(line or ""), "title": title}
    listed = (f"{key}={_in_a_field(value)}" for key, value in fields.items() if value)
    return f"::error {','.join(listed)}::{_in_a_command(text)}"


def _in_a_command(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _in_a_field(text: str) -> str:
    return _in_a_command(text).replace(":", "%3A").replace(",", "%2C")


def _text(text: str) -> str:
    return escape(printable(text)).replace("\r", "").replace("\n", "&#10;")

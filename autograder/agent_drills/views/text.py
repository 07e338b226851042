"""Results as lines of text, for a terminal and for viewers that run no JavaScript."""

from collections import Counter
from collections.abc import Sequence
from textwrap import fill, indent

from click import style, unstyle

from agent_drills.basics.text import printable
from agent_drills.grading.results import Result, RuleResult, Status
from agent_drills.views.wording import NOT_HERE, STATUS_MARKS, STATUS_WORDS, tally

_COLOURS: dict[Status, str | None] = {
    "passed": "green",
    "failed": "red",
    "not_started": None,
    "error": "yellow",
}


def render_text(result: Result, explain_stretch: bool = True, name_width: int = 0) -> str:
    """With colour codes, which `click.echo` takes out if its stream is no terminal.

    The first unmet rule is explained, and the rest are named.
    """
    verdict = f"{STATUS_MARKS[result.status]} {STATUS_WORDS[result.status]:11}"
    name = f"{result.challenge or '':{name_width}}"
    source = style(printable(result.source), dim=True)
    heading = [style(verdict, fg=_COLOURS[result.status], bold=True), name, tally(result), source]
    if result.status == "failed" and any(rule.level > 1 for rule in result.rules):
        heading.insert(2, f"at level {result.level}")
    lines = ["  ".join(part for part in heading if part)]
    lines += (indent(printable(note), "    ") for note in result.notes)
    if result.status == "failed" or (result.was_checked and explain_stretch):
        shown = result.up_to_level(result.level)
        first = shown.first_unmet
        for rule in shown.core + shown.stretch:
            if not rule.met and (explain_stretch or rule.tier == "core" or rule is first):
                lines.append(indent(_rule(rule, explained=rule is first), "    "))
    return "\n".join(lines)


def render_not_started(results: Sequence[Result]) -> str:
    """All on one line."""
    verdict = style(f"{STATUS_MARKS['not_started']} {STATUS_WORDS['not_started']}", bold=True)
    return f"{verdict}  {', '.join(dict.fromkeys(str(result.challenge) for result in results))}"


def render_plain(result: Result) -> str:
    return unstyle(render_text(result))


def render_totals(results: Sequence[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{counts[key]} {word}" for key, word in STATUS_WORDS.items() if counts[key])


def _rule(rule: RuleResult, explained: bool) -> str:
    if rule.why_not_here:
        return f"○ {rule.id}: {NOT_HERE}. {rule.why_not_here}"
    label = style(f"✗ {rule.id}", fg="red" if rule.tier == "core" else "yellow", bold=explained)
    label += " (stretch)" if rule.tier == "stretch" else ""
    if not rule.failures:
        return f"{label}: this rule has no checks"
    check, *others = rule.failures
    more = f" (and {len(others)} more)" if others else ""
    if not explained:
        return f"{label}: {'not run' if check.outcome == 'skipped' else check.name + more}"
    body = f"{fill(rule.text, 92)}\n\n{style(check.name, bold=True)}{more}\n{check.message}\n"
    return f"{label}\n{indent(body, '  ')}"

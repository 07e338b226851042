"""The words and marks that every view gives a verdict, so that none rests on colour alone."""

from agent_drills.grading.results import Result, RuleResult, Status

STATUS_WORDS: dict[Status, str] = {
    "passed": "passed",
    "failed": "failed",
    "not_started": "not started",
    "error": "error",
}
NOT_HERE = "not checked here"
STATUS_MARKS: dict[Status, str] = {"passed": "✓", "failed": "✗", "not_started": "○", "error": "!"}


def tally(result: Result) -> str:
    """Such as "5 of 6 core rules, 1 of 3 stretch"."""
    if not result.was_checked:
        return ""
    if result.share:
        return "{} of {} {}".format(*result.share)
    core = f"{_met(result.core)} core rules"
    stretch = f"{_met(result.stretch)} stretch" if result.stretch else ""
    unknown = sum(bool(rule.why_not_here) for rule in result.rules)
    return ", ".join(filter(None, [core, stretch, f"{unknown} {NOT_HERE}" if unknown else ""]))


def clock(seconds: float) -> str:
    """Such as "12:05", or "1:02:05"."""
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes}:{rest:02}"
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _met(rules: list[RuleResult]) -> str:
    return f"{sum(rule.met for rule in rules)} of {sum(not rule.why_not_here for rule in rules)}"

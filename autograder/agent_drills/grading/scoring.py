"""Whether a run of `drills grade` succeeds: by its results, or by their mean."""

from collections.abc import Sequence

from agent_drills.basics.text import count
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result, mean_score


def all_pass(results: Sequence[Result], every_rule: bool = False) -> bool:
    """What has not been started fails nothing."""
    return all(
        result.status == "passed" and (not every_rule or all(rule.met for rule in result.rules))
        for result in results
        if result.status != "not_started"
    )


def mean_reaches(
    min_score: float, results: Sequence[Result], challenges: Sequence[Challenge], named: bool
) -> tuple[bool, str]:
    """With a sentence that says so. Unless `named`, an elective counts only once it is started."""
    started = {r.challenge for r in results if r.status != "not_started" and not r.exercise}
    wanted = [c for c in challenges if named or not c.is_elective or c.id in started]
    if not (counted := [challenge.id for challenge in wanted if not challenge.install_advice]):
        return False, "No challenge could be checked, so there is no mean score."
    mean = mean_score(results, counted)
    verdict = "reaches" if mean >= min_score else "is below"
    over = count(len(counted), "challenge")
    return mean >= min_score, f"The mean score over {over}, {mean:g}, {verdict} {min_score:g}."

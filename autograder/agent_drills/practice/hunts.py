"""Bug hunts: which one to set, a learner at work on one, and the record of them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from agent_drills.errors import DrillsError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.practice.bugs import Bug, Finding, bugs_of, finding_of
from agent_drills.practice.progress import Progress, Standing
from agent_drills.practice.records import Attempt
from agent_drills.practice.sitting import Sitting, Verdict, without_hints
from agent_drills.practice.store import Store, StoreError

_SHORTEST, _LONGEST = 5, 10


def par_minutes(challenge: Challenge) -> int:
    """Of a hunt in it. The limit is twice this."""
    return min(max(challenge.par_minutes // 4, _SHORTEST), _LONGEST)


@dataclass(frozen=True)
class PastHunt:
    """A hunt that was set, with its Checks so far."""

    subject: str
    bug: Bug
    checks: tuple[Attempt, ...]

    @property
    def mend(self) -> Attempt | None:
        return next((check for check in self.checks if check.status == "passed"), None)

    @property
    def found(self) -> bool:
        """It was mended before the bug was shown."""
        return self.mend is not None and not self.mend.saw_reference


def past_hunts(store: Store) -> list[PastHunt]:
    """Oldest first."""
    subjects = {row["id"]: row["subject"] for row in store.rows("rounds")}
    checks = store.attempts(hunts=True)
    hunts = []
    for row in store.rows("hunts"):
        subject = row.pop("subject")
        own = tuple(check for check in checks if subjects.get(check.round) == subject)
        hunts.append(PastHunt(subject, Bug(**row), own))
    return hunts


def ranked_bugs(standings: Sequence[Standing], past: Sequence[PastHunt]) -> list[Bug]:
    """Those set least often come first, and among them those of the rules missed most."""
    times_set = Counter((hunt.bug.challenge, hunt.bug.name) for hunt in past)
    visits = Counter(hunt.bug.challenge for hunt in past)

    def ranks(standing: Standing) -> Iterator[tuple[tuple[object, ...], Bug]]:
        misses = _misses(standing)
        due = standing.state == "due"  # A hunt would show the reference just before the review.
        for bug in bugs_of(standing.challenge):
            seen = times_set[bug.challenge, bug.name]
            yield (seen, -misses[bug.rule], due, visits[bug.challenge]), bug

    ranked = (entry for standing in standings for entry in ranks(standing))
    return [bug for _, bug in sorted(ranked, key=lambda entry: entry[0])]


def _misses(standing: Standing) -> Counter[str]:
    """How many different tries missed each rule, once the learner had been shown it."""
    levels = {rule.id: rule.level for rule in standing.challenge.rules}
    shown: dict[str, int] = {}
    missed = set()
    for check in standing.checks:
        level = shown.get(check.round, 1)
        if check.score > 0:  # An answer that meets nothing says nothing about any one rule.
            missed |= {(rule, check.code) for rule in check.missed if levels.get(rule, 1) <= level}
        shown[check.round] = max([level, *(levels.get(rule, 1) for rule in check.missed)])
    return Counter(rule for rule, _ in missed)


def spoils(store: Store, standing: Standing) -> bool:
    """Whether the learner has yet to pass it, or is in the middle of writing it again."""
    if not standing.passes:
        return True
    sitting = Sitting(store, standing.challenge.id)
    begun = sitting.attempts or sitting.seconds or sitting.round.replaced_at
    return bool(begun) and not sitting.passed


def open_to_hunts(store: Store, progress: Progress) -> list[Standing]:
    return [
        standing
        for standing in progress.standings
        if not (standing.challenge.install_advice or spoils(store, standing))
    ]


def choose_bug(store: Store, progress: Progress, challenge: Challenge | None = None) -> Bug:
    """In this challenge, or else in one that the learner has passed."""
    if challenge and challenge.install_advice:
        raise DrillsError(challenge.install_advice)
    standings = (
        [progress.standing_of(challenge.id)] if challenge else open_to_hunts(store, progress)
    )
    if bugs := ranked_bugs(standings, past_hunts(store)):
        return bugs[0]
    if challenge:
        raise DrillsError(
            f"{challenge.id} has no bug hunts. They need a symptom in a wrong.toml that passes "
            f"`drills audit {challenge.id}`."
        )
    raise DrillsError(
        "A hunt shows nearly all of a reference, so it is set in a challenge that you have passed "
        "and are not writing again. Pass one first, or name one: `drills hunt ID`."
    )


def remember(store: Store, subject: str, bug: Bug) -> None:
    store.insert("hunts", {"subject": subject} | asdict(bug))


def recall(store: Store | None, subject: str, challenge: Challenge, key: str) -> Bug | None:
    """None if the hunt was set in another workspace, and the reference has changed since."""
    with suppress(StoreError):
        for hunt in past_hunts(store) if store else ():
            if hunt.subject == subject and hunt.bug.key == key:
                return hunt.bug
    bug = next((bug for bug in bugs_of(challenge) if bug.key == key), None)
    if bug and store:
        with suppress(StoreError):  # The sitting says that nothing is being recorded.
            remember(store, subject, bug)
    return bug


def hunt_verdict(verdict: Verdict, bug: Bug | None, answer: Answer) -> Verdict:
    """Only the core rules, and no hints, since they often name the bug. A mend reveals it."""
    result = without_hints(verdict.result)
    verdict = replace(verdict, result=replace(result, rules=tuple(result.core)))
    if bug is None or result.status != "passed":
        return verdict
    return replace(verdict, finding=finding_of(verdict.challenge, bug, answer.code))


class HuntSitting(Sitting):
    """Its Checks are recorded as a hunt's, and so never as the challenge's."""

    def __init__(self, store: Store | None, name: str, challenge: Challenge, key: str) -> None:
        super().__init__(store, name)
        self.challenge = challenge
        self.hunted = challenge.id
        self.bug = recall(store, name, challenge, key)
        self.par_minutes = par_minutes(challenge)
        self.limit_minutes = 2 * self.par_minutes

    def settle(self, answer: Answer, result: Result) -> Verdict:
        return hunt_verdict(super().settle(answer, result), self.bug, answer)

    @property
    def finding(self) -> Finding | None:
        """Once the bug has been mended, or the learner has given up."""
        mends = [attempt.code for attempt in self.attempts if attempt.status == "passed"]
        if self.bug is None or not (mends or self.round.saw_reference):
            return None
        return finding_of(self.challenge, self.bug, mends[-1] if mends else None)

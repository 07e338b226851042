"""The hunts that have been set, and which bug to set next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from agent_drills.errors import DrillsError
from agent_drills.exercises.hunt.bugs import Bug, bugs_of
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.progress import Progress, Standing
from agent_drills.practice.record import Attempt, Record, Round
from agent_drills.practice.sitting import Sitting


@dataclass(frozen=True)
class PastHunt:
    """One that was set, by itself or as a question of another exercise."""

    bug: Bug
    round: Round

    @property
    def checks(self) -> list[Attempt]:
        return self.round.checks_of(self.bug.challenge)

    @property
    def mend(self) -> Attempt | None:
        return next((check for check in self.checks if check.status == "passed"), None)

    @property
    def found(self) -> bool:
        """It was mended before the bug was shown."""
        return self.mend is not None and not self.mend.saw_reference

    @property
    def gave_up(self) -> bool:
        return self.round.saw_reference and not self.found


def past_hunts(record: Record) -> list[PastHunt]:
    """Oldest first."""
    bugs = {note.subject: Bug(**note.fields) for note in record.noted("hunt")}
    return [PastHunt(bug, record.round_of(subject)) for subject, bug in bugs.items()]


def recall(sitting: Sitting, challenge: Challenge, key: str) -> Bug | None:
    """The record keeps a bug from its first use on, so that it outlasts a new reference.

    None if it was set in another workspace, and the reference has changed since.
    """
    for hunt in past_hunts(sitting.store.record):
        if (hunt.round.subject, hunt.bug.key) == (sitting.subject, key):
            return hunt.bug
    if bug := next((bug for bug in bugs_of(challenge) if bug.key == key), None):
        sitting.add(events.Noted("hunt", asdict(bug)))
    return bug


def ranked_bugs(standings: Sequence[Standing], past: Sequence[PastHunt]) -> list[Bug]:
    """No third in a row from one challenge. Then those set least, and the rules missed most."""
    latest = [hunt.bug.challenge for hunt in past[-2:]]
    times_set = Counter((hunt.bug.challenge, hunt.bug.name) for hunt in past)
    visits = Counter(hunt.bug.challenge for hunt in past)

    def ranks(standing: Standing) -> Iterator[tuple[tuple[object, ...], Bug]]:
        misses = _misses(standing)
        due = standing.state == "due"  # A hunt would show the reference just before the review.
        for bug in bugs_of(standing.challenge):
            seen = times_set[bug.challenge, bug.name]
            variety = latest == [bug.challenge] * 2, seen, latest[-1:] == [bug.challenge]
            yield (*variety, -misses[bug.rule], due, visits[bug.challenge]), bug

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


def spoils(record: Record, standing: Standing) -> bool:
    """Whether the learner has yet to pass it, or is in the middle of writing it again."""
    round_ = record.round_of(standing.challenge.id)
    again = any(r.subject == round_.subject and r.id != round_.id for r in record.rounds.values())
    begun = again or round_.attempts or round_.seconds or round_.running
    return not standing.passes or (bool(begun) and not round_.passed)


def open_to_hunts(record: Record, progress: Progress) -> list[Standing]:
    return [
        standing
        for standing in progress.standings
        if not (standing.challenge.install_advice or spoils(record, standing))
    ]


def choose_bug(record: Record, progress: Progress, challenge: Challenge | None = None) -> Bug:
    """In this challenge, or else in one that the learner has passed."""
    if challenge and challenge.install_advice:
        raise DrillsError(challenge.install_advice)
    standings = (
        [progress.standing_of(challenge.id)] if challenge else open_to_hunts(record, progress)
    )
    if bugs := ranked_bugs(standings, past_hunts(record)):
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

"""The term so far: each student's marks in the graded assignments, and who is falling behind."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from agent_drills.course.adjustments import Adjustment, Adjustments, read_adjustments
from agent_drills.course.course_file import Course
from agent_drills.course.downloads.sites import MOODLE
from agent_drills.course.downloads.spreadsheet import loose_id
from agent_drills.course.grades import standings_of
from agent_drills.course.keeping import standings, store
from agent_drills.course.keeping.folder import open_folder
from agent_drills.course.keeping.holdings import holdings_of
from agent_drills.course.marks import Mark, Scheme, Standing
from agent_drills.course.people import Person, in_natural_order, name_words
from agent_drills.course.rounding import exact, shown
from agent_drills.errors import DrillsError

STEEP_DROP = 20
"""In points of a hundred, from the mean of a student's earlier assignments to the latest."""


@dataclass(frozen=True)
class Entry:
    """One student in one assignment."""

    assignment: str
    weight: Fraction
    mark: Mark
    handed_in: bool
    may_drop: bool = True

    @property
    def is_missing(self) -> bool:
        return not self.handed_in and not (
            self.mark.is_decided or self.is_unknown or self.mark.earned
        )

    @property
    def is_unknown(self) -> bool:
        return self.mark.points is None and not self.mark.excused


@dataclass(frozen=True)
class Record:
    """One student's term."""

    person: Person
    entries: Sequence[Entry]
    threshold: Fraction
    drop_lowest: int = 0

    @property
    def dropped(self) -> list[Entry]:
        """The lowest percentages, and of equal ones the heaviest. One assignment always stays."""
        counted = self._counted
        if any(entry.is_unknown for entry in counted):
            return []
        lowest = sorted(counted, key=lambda entry: (entry.mark.percent or 0, -entry.weight))
        return [e for e in lowest if e.may_drop][: min(self.drop_lowest, max(len(counted) - 1, 0))]

    @property
    def _counted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.weight and not entry.mark.excused]

    @property
    def total(self) -> Fraction | None:
        """The weighted mean of the percentages. None while one of them is not known."""
        dropped = self.dropped
        counted = [entry for entry in self._counted if entry not in dropped]
        if not counted or any(entry.is_unknown for entry in counted):
            return None
        weighted = sum(entry.weight * (entry.mark.percent or 0) for entry in counted)
        return weighted / sum((entry.weight for entry in counted), Fraction())

    @property
    def trend(self) -> Fraction | None:
        """The latest percentage, less the mean of the earlier ones."""
        known = [entry.mark.percent for entry in self.entries if entry.mark.percent is not None]
        return known[-1] - sum(known[:-1], Fraction()) / len(known[:-1]) if known[1:] else None

    @property
    def behind(self) -> list[str]:
        """Why this student is falling behind, if they are."""
        reasons = []
        latest = next((e for e in reversed(self.entries) if e.mark.percent is not None), None)
        if latest and latest.is_missing:
            reasons.append(f"Handed in nothing for {latest.assignment}.")
        elif latest and (self.trend or 0) <= -STEEP_DROP:
            now = latest.mark.percent or Fraction()
            before = shown(now - (self.trend or 0), 0)
            fell = f"Fell to {shown(now, 0)}% in {latest.assignment}"
            reasons.append(f"{fell}, from a mean of {before}%.")
        if self.total is not None and self.total < self.threshold:
            reasons.append(f"The total is below {shown(self.threshold)}%.")
        return reasons

    @property
    def notes(self) -> list[str]:
        return [
            f"{entry.assignment}: {note}"
            for entry in self.entries
            for note, holds in (
                ("no grade yet.", entry.is_unknown),
                ("not handed in.", entry.is_missing),
                ("dropped.", entry in self.dropped),
                ("excused.", entry.mark.excused),
                ("set by hand.", entry.mark.adjustment.points is not None),
            )
            if holds
        ]


@dataclass(frozen=True)
class Term:
    course: Course
    assignments: list[str]
    """Those that have been graded, in the order of the course file."""
    records: list[Record]
    warnings: list[str]
    rows_for_nobody: list[str]
    """Those of the warnings that no single assignment can give."""


@dataclass
class _Learner:
    person: Person
    standings: dict[str, Standing] = field(default_factory=dict)


def read_term(course: Course, on_wait: Callable[[], None] = lambda: None) -> Term:
    adjustments = read_adjustments(course)
    warnings: list[str] = []
    register = _Register(warnings)
    schemes = []
    for name in course.assignments:
        scheme = Scheme.of(course, name, adjustments)
        stored, ids_last = _standings_in(scheme, on_wait)
        if any(standing.handed_in for standing in stored):
            register.add(name, stored, ids_last)
            schemes.append(scheme)
    if not schemes:
        raise DrillsError(
            f"Nothing in {course.results} has been graded yet. Run: drills grade --class PATH "
            f"--course {course.file} --assignment {next(iter(course.assignments))}"
        )
    columns = [_entries(scheme, register.learners, warnings) for scheme in schemes]
    records = [
        Record(learner.person, entries, exact(course.behind_below), course.drop_lowest)
        for learner, *entries in zip(register.learners, *columns, strict=True)
    ]
    records.sort(key=lambda record: in_natural_order(record.person.id))
    for_nobody = _rows_for_nobody(adjustments, register.learners, schemes)
    names = [scheme.name for scheme in schemes]
    return Term(course, names, records, list(dict.fromkeys(warnings + for_nobody)), for_nobody)


def _standings_in(scheme: Scheme, on_wait: Callable[[], None]) -> tuple[list[Standing], bool]:
    """Also tells whether their ids hold in other assignments. It changes nothing."""
    path = scheme.folder
    if not any((path / name).exists() for name in (store.FILE_NAME, standings.FILE_NAME)):
        return [], True
    with open_folder(path, on_wait) as folder:
        standings.carry_over(path, folder.store)
        held = holdings_of(folder.store)
        graded = held.options.named if held.downloads else held.carried.challenges
        if (graded or held.downloads) and set(graded) != scheme.assignment.challenges.keys():
            raise DrillsError(
                f"{scheme.name} was graded with other challenges. Grade it again: drills grade "
                f"--course {scheme.course.file} --assignment {scheme.name}"
            )
        ids_last = held.together.site != MOODLE and held.carried.ids_last
        return standings_of(folder.store, held, scheme), ids_last


def _rows_for_nobody(
    adjustments: Adjustments, learners: Sequence[_Learner], schemes: Sequence[Scheme]
) -> list[str]:
    """A row for the whole term need only match somebody in one assignment."""
    for_the_term = adjustments.about("")
    unmatched = set(for_the_term.rows)
    for scheme in schemes:
        people = (s.person for one in learners if (s := one.standings.get(scheme.name)))
        unmatched.intersection_update(for_the_term.matched(people)[1])
    return [adjustments.complaint(row) for row in for_the_term.rows if row in unmatched]


def _entries(scheme: Scheme, learners: Sequence[_Learner], warnings: list[str]) -> list[Entry]:
    """A student whom the assignment's run did not know of handed in nothing."""
    nothing = dict.fromkeys(scheme.assignment.challenges, Fraction())
    taken = {
        one.standings[scheme.name].person.id for one in learners if scheme.name in one.standings
    }
    standings = [
        learner.standings.get(scheme.name) or Standing(_absentee(learner.person, taken), nothing)
        for learner in learners
    ]
    adjusted, complaints = scheme.adjusted([standing.person for standing in standings])
    warnings += complaints
    entries = []
    for standing in standings:
        adjustment = adjusted.get(standing.person.id, Adjustment())
        weight, mark = exact(scheme.assignment.weight), scheme.mark(standing, adjustment)
        entries.append(
            Entry(scheme.name, weight, mark, standing.handed_in, scheme.assignment.may_drop)
        )
    return entries


def _absentee(person: Person, taken_ids: Container[str]) -> Person:
    """A group and an excusal belong to one assignment, and so does a Moodle number."""
    student = f"{person.name}_{person.id}" if person.id in taken_ids else person.id
    return Person(student, person.name, person.email, person.aliases)


class _Register:
    """Follows students from one assignment to the next: by id, by email, and only then by name."""

    def __init__(self, warnings: list[str]) -> None:
        self.learners: list[_Learner] = []
        self._known: dict[tuple[str, str], list[_Learner]] = {}
        self._warnings = warnings

    def add(self, assignment: str, standings: Sequence[Standing], ids_last: bool) -> None:
        keys = [_keys(standing.person) for standing in standings]
        uses = Counter(key for own in keys for key in own)
        found = [
            self._find(standing.person, [key for key in own if uses[key] == 1], ids_last)
            for standing, own in zip(standings, keys, strict=True)
        ]
        new = [s.person.id for s, learner in zip(standings, found, strict=True) if not learner]
        if self.learners and 2 * len(new) > len(standings):
            self._warnings.append(
                f"{len(new)} of the {len(standings)} in {assignment}, such as {new[0]!r}, are in "
                "no earlier assignment, and get 0 for those. If only their ids differ, give each "
                "assignment the same kind of --roster, or use --student-pattern."
            )
        for standing, own, learner in zip(standings, keys, found, strict=True):
            if learner is None or assignment in learner.standings:
                if not ids_last and self.learners and self._known.get(own[-1]):
                    self._warn_of_namesakes(standing.person, assignment)
                learner = _Learner(standing.person)
                self.learners.append(learner)
            elif standing.person.email and not learner.person.email:
                learner.person = standing.person
            learner.standings[assignment] = standing
            for key in own:
                known = self._known.setdefault(key, [])
                known += [learner] * all(other is not learner for other in known)

    def _find(self, person: Person, keys: list[tuple[str, str]], ids_last: bool) -> _Learner | None:
        for kind, value in keys:
            match self._known.get((kind, value)):
                case [learner] if ids_last and kind != "name":
                    return learner
                case [learner] if not ids_last and _may_be_the_same(person, learner.person):
                    return learner
        return None

    def _warn_of_namesakes(self, person: Person, assignment: str) -> None:
        if not person.email:
            self._warnings.append(
                f"Several students are called {person.name}, and Moodle's numbers change with each "
                f"assignment. Grade {assignment} with its worksheet as --roster, which has emails."
            )


def _may_be_the_same(one: Person, other: Person) -> bool:
    """For Moodle, where a number that was one student's or group's may now be another's."""
    if one.email and other.email:
        return one.email.casefold() == other.email.casefold()
    first, second = (sorted(name_words(person.name)) for person in (one, other))
    return first == second or not (first and second)


def _keys(person: Person) -> list[tuple[str, str]]:
    keys = [
        ("id", person.id),
        *(("loose id", loose_id(alias)) for alias in (person.id, *person.aliases)),
        ("email", person.email.casefold()),
        ("name", " ".join(sorted(name_words(person.name)))),
    ]
    return [key for key in dict.fromkeys(keys) if key[1]]

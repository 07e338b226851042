"""Turns what a student's answers earned into points, by the course file and the adjustments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from math import ceil
from pathlib import Path

from agent_drills.basics.text import count
from agent_drills.course.adjustments import Adjustment, Adjustments
from agent_drills.course.course_file import Assignment, Course
from agent_drills.course.downloads.times import read_time
from agent_drills.course.hand_marks import MarkSheet, marks_of, read_sheets
from agent_drills.course.people import Person
from agent_drills.course.rounding import exact, shown


@dataclass(frozen=True, slots=True)
class Standing:
    """All that a student's points depend on, besides the instructor's two files."""

    person: Person
    shares: Mapping[str, Fraction]
    """Of each challenge's rules, the share that was met."""
    stretch_share: Fraction = Fraction()
    """Of all the assignment's stretch rules, the share that was met in challenges that passed."""
    handed_in: bool = False
    time: datetime | None = None
    """When the last of the files that count was handed in."""
    is_known: bool = True
    """False if an answer is ungraded, or if work that has no owner may be theirs."""


@dataclass(frozen=True, slots=True)
class Mark:
    worth: Fraction
    earned: Fraction
    bonus: Fraction
    days_late: int | None
    """None if there is no due date, or a time is not known."""
    penalty: Fraction
    adjustment: Adjustment
    excused: bool
    points: Fraction | None
    """None for a student who is excused, or whose standing is not known."""
    by_hand: Sequence[tuple[str, Fraction | None, Fraction]] = ()
    """Each criterion, with its mark, if it has one, and its most. They are part of `earned`."""

    @property
    def is_unmarked(self) -> bool:
        return (
            self.points is None and not self.excused and any(m is None for _, m, _ in self.by_hand)
        )

    @property
    def is_decided(self) -> bool:
        """The instructor has set the points, or excused the student."""
        return self.excused or self.adjustment.points is not None

    @property
    def after_penalty(self) -> Fraction:
        """What the work is worth, whatever the instructor has decided."""
        return self.earned + self.bonus - self.penalty

    @property
    def percent(self) -> Fraction | None:
        return None if self.points is None else 100 * self.points / self.worth

    def account(self) -> list[tuple[str, str]]:
        """How the points came about, as labelled lines for the student. The last is the grade."""
        adjustment, worth = self.adjustment, shown(self.worth)
        if self.points is None:
            return [("Points", "excused" if self.excused else "not graded yet")]
        checked = self.earned - sum(mark or 0 for _, mark, _ in self.by_hand)
        has_challenges = self.worth > sum(most for _, _, most in self.by_hand)
        lines = [("From the challenges", shown(checked))] * has_challenges
        lines += (
            (n, f"{shown(m)} of {shown(most)}") for n, m, most in self.by_hand if m is not None
        )
        if self.bonus:
            lines.append(("Bonus for stretch rules", f"+{shown(self.bonus)}"))
        if adjustment.extension_days:
            lines.append(("Extension, in days", shown(adjustment.extension_days)))
        if self.days_late:
            lines.append((f"Late by {count(self.days_late, 'day')}", shown(-self.penalty)))
        if adjustment.extra and adjustment.points is None:
            sign = "+" * (adjustment.extra > 0)
            lines.append(("Adjusted by your instructor", sign + shown(adjustment.extra)))
        if adjustment.points is not None:
            lines.append(("Override by your instructor", shown(adjustment.points)))
        return [*lines, ("Points", f"{shown(self.points)} of {worth}")]


@dataclass(frozen=True)
class Scheme:
    """How one assignment is marked."""

    course: Course
    name: str
    adjustments: Adjustments
    sheets: Sequence[MarkSheet] = ()

    @classmethod
    def of(cls, course: Course, name: str, adjustments: Adjustments) -> "Scheme":
        return cls(course, name, adjustments.about(name), read_sheets(course, name))

    @property
    def assignment(self) -> Assignment:
        return self.course.assignment(self.name)

    @property
    def folder(self) -> Path:
        """Where the term looks for its results."""
        return self.course.results / self.name

    def is_in(self, out: Path) -> bool:
        return out.resolve() == self.folder.resolve()

    def adjusted(self, people: Sequence[Person]) -> tuple[dict[str, Adjustment], list[str]]:
        """Each person's adjustment by their id, and a warning for each row that may be a slip.

        A row for the whole term may be about someone who joined later. The term checks those.
        """
        adjusted, unmatched = self.adjustments.matched(people)
        slips = [self.adjustments.complaint(row) for row in unmatched if row.assignment]
        by_hand, strays = marks_of(self.sheets, self.assignment.manual, people)
        for student, marks in by_hand.items():
            adjusted[student] = replace(adjusted.get(student, Adjustment()), by_hand=marks)
        warnings = [*self.adjustments.warnings, *slips, *strays]
        most = self.assignment.worth + exact(self.assignment.stretch_bonus)
        warnings += (
            f"{self.adjustments.path} gives {student} {shown(adjustment.points)} points for "
            f"{self.name}, which is worth {shown(most)} at most."
            for student, adjustment in adjusted.items()
            if (adjustment.points or 0) > most
        )
        return adjusted, warnings

    def mark(self, standing: Standing, adjustment: Adjustment) -> Mark:
        assignment = self.assignment
        worth = assignment.challenges.items()
        earned = sum((exact(points) * standing.shares[c] for c, points in worth), Fraction())
        given = adjustment.by_hand.points
        by_hand = [(name, given.get(name), exact(most)) for name, most in assignment.manual.items()]
        earned += sum(given.values())
        # Who has handed in nothing has 0, unless somebody has begun to mark them.
        is_due_marks = standing.handed_in or given or adjustment.by_hand.faults
        is_marked = len(given) == len(by_hand) or not is_due_marks
        bonus = exact(assignment.stretch_bonus) * standing.stretch_share
        days = self.days_late(standing.time, standing.person, adjustment)
        lost = min(exact(assignment.late_percent_per_day) * (days or 0) / 100, Fraction(1))
        penalty = (earned + bonus) * lost
        points = adjustment.points
        excused = adjustment.excused or (standing.person.excused and points is None)
        if points is None and standing.is_known and is_marked and not excused:
            points = max(earned + bonus - penalty + (adjustment.extra or 0), Fraction())
        parts = earned, bonus, days, penalty
        return Mark(assignment.worth, *parts, adjustment, excused, points, by_hand)

    def on_the_course_clock(self, time: datetime) -> datetime:
        """A time with no zone is on that clock already. Days are then whole across summer time."""
        due = self.assignment.due
        zone = self.course.zone or (due.tzinfo if due else None)
        return time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time

    def days_late(
        self, time: datetime | None, person: Person, adjustment: Adjustment
    ) -> int | None:
        """By the later of two due dates: ours with its extension, and the site's for them."""
        if time is None or self.assignment.due is None:
            return None
        days = self._days_after(self.assignment.due, time) - (adjustment.extension_days or 0)
        if days > 0 and person.due:
            if (own_due := read_time(person.due)) is None:
                return None
            days = min(days, self._days_after(own_due, time))
        return max(ceil(days), 0)

    def _days_after(self, due: datetime, time: datetime) -> Fraction:
        late = self.on_the_course_clock(time) - self.on_the_course_clock(due)
        return Fraction(late // timedelta(seconds=1), 24 * 3600)

"""A class's grades, worked out from its store. Each output is a function of `ClassGrades`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from agent_drills.basics.text import count
from agent_drills.course.concerns import concerns_about
from agent_drills.course.downloads.download import Download
from agent_drills.course.hand_marks import doubts_about
from agent_drills.course.keeping import standings
from agent_drills.course.keeping.holdings import Holdings
from agent_drills.course.keeping.readings import Readings
from agent_drills.course.keeping.store import Store
from agent_drills.course.lateness import doubts_about_the_time, warnings_about_times
from agent_drills.course.marks import Mark, Scheme, Standing
from agent_drills.course.owners import Team
from agent_drills.course.rounding import rounded
from agent_drills.course.similarity import Likeness, find_alike
from agent_drills.course.students import Member, members_of
from agent_drills.course.writings import Writing, version_of, writings_in
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.tasks import Task


@dataclass(frozen=True, slots=True)
class Student:
    standing: Standing
    team: Team
    mark: Mark | None
    results: tuple[Result, ...] = ()
    """One for each challenge that has an answer, and one for each unreadable file."""
    ungraded: tuple[Ungraded, ...] = ()
    problems: tuple[str, ...] = ()
    """Why a person should look at this student. Every output lists just these."""
    marked_late: bool = False
    too_late: tuple[str, ...] = ()
    is_carried: bool = False
    """Their standing is from a `standings.json`, which has no results."""
    writings: tuple[Writing, ...] = ()

    @property
    def id(self) -> str:
        return self.standing.person.id

    @property
    def name(self) -> str:
        return self.standing.person.name

    @property
    def group(self) -> str:
        return self.standing.person.group

    @property
    def handed_in(self) -> bool:
        return self.standing.handed_in

    @property
    def late(self) -> bool:
        if self.mark and self.mark.days_late is not None:
            return self.mark.days_late > 0
        return self.marked_late

    @property
    def percent(self) -> Fraction | None:
        """The total before it is rounded. None if there is none, or the student is excused."""
        if self.mark:
            return self.mark.percent
        if self.is_excused or not self.standing.is_known:
            return None
        shares = self.standing.shares
        return 100 * sum(shares.values(), Fraction()) / (len(shares) or 1)

    @property
    def total(self) -> float | None:
        return None if self.percent is None else rounded(self.percent, 1)

    @property
    def is_excused(self) -> bool:
        return self.mark.excused if self.mark else self.standing.person.excused

    @property
    def is_overridden(self) -> bool:
        return bool(self.mark and self.mark.adjustment.points is not None)

    @property
    def comment(self) -> str:
        """A marker's comes with the marks, and not before."""
        if not self.mark:
            return ""
        markers = "" if self.mark.is_unmarked else self.mark.adjustment.by_hand.comment
        return "\n".join(filter(None, [markers, self.mark.adjustment.comment]))

    @property
    def version(self) -> str:
        return version_of(self.team.hand_in)

    def result_for(self, challenge: Challenge) -> Result | None:
        return next((result for result in self.results if result.challenge == challenge.id), None)

    def is_ungraded(self, challenge: Challenge) -> bool:
        return any(ungraded.challenge == challenge.id for ungraded in self.ungraded)


@dataclass(frozen=True)
class ClassGrades:
    download: Download
    challenges: list[Challenge]
    """Those that the total is over."""
    students: list[Student]
    warnings: list[str]
    left_out: dict[str, list[str]]
    """The paths that were left out, by reason."""
    alike: list[Likeness]
    stretch: bool
    """Stretch rules are part of the score."""
    scheme: Scheme | None = None

    @property
    def counts_stretch(self) -> bool:
        return self.stretch or bool(self.scheme and self.scheme.assignment.stretch_bonus)

    @property
    def has_marks_by_hand(self) -> bool:
        return bool(self.scheme and self.scheme.assignment.manual)

    @property
    def results(self) -> list[Result]:
        return [result for student in self.students for result in student.results]

    @property
    def ungraded(self) -> list[Ungraded]:
        return [ungraded for student in self.students for ungraded in student.ungraded]

    @property
    def totals(self) -> list[Fraction]:
        """Of those who handed in and have one."""
        return [s.percent for s in self.students if s.handed_in and s.percent is not None]

    @property
    def report_keys(self) -> dict[str, object]:
        """What a class adds to the JSON report."""
        alike = [{"challenge": a.challenge.id, "students": a.students} for a in self.alike]
        return {"ungraded": self.ungraded, "alike": alike}


def standings_of(store: Store, held: Holdings, scheme: Scheme) -> list[Standing]:
    members, _ = members_of(held, Readings(store), scheme)
    options, counted = held.options, scheme.assignment.challenges
    return [m.carried_standing(options, scheme) or m.standing(options, counted) for m in members]


def grades_of(
    store: Store, held: Holdings, challenges: Sequence[Challenge], scheme: Scheme | None
) -> ClassGrades:
    """Unless the challenges were named, the total is over those that a quarter attempted."""
    readings, download = Readings(store), held.together
    members, warnings = members_of(held, readings, scheme)
    # A group goes by its first member, since its members share their answers rightly.
    firsts = [m for m in members if m.team.hand_in and m.person is m.team.members[0]]
    works = [member.work for member in firsts]
    counted, uncounted = _counted(challenges, firsts, bool(held.options.named))
    has_times = any(work.time for work in works)
    students = [_student(member, held, readings, counted, scheme, has_times) for member in members]
    warnings += uncounted
    warnings += (f"{path} is not graded: its name gives no student." for path in download.strays)
    warnings += warnings_about_times(works, download, scheme)
    warnings += _about_unused_downloads(held, readings) if challenges else ()
    if scheme and (unmarked := sum(bool(s.mark and s.mark.is_unmarked) for s in students)):
        warnings.append(
            f"Marks by hand are missing for {count(unmarked, 'student')}, who have no total yet. "
            f"For the sheet, run: drills course marking --assignment {scheme.name}"
        )
    left_out: dict[str, list[str]] = {}
    for path, why in download.left_out:
        left_out.setdefault(why, []).append(path)
    to_be_read = _to_be_read(firsts) if scheme and scheme.assignment.manual else set()
    for source, why in (entry for work in works for entry in work.left_out):
        if source not in to_be_read:
            left_out.setdefault(why, []).append(download.shown(source))
    alike = [likeness for c in counted for likeness in _alike(c, firsts, readings)]
    stretch = held.options.stretch
    return ClassGrades(download, counted, students, warnings, left_out, alike, stretch, scheme)


def _to_be_read(members: Sequence[Member]) -> set[str]:
    """The sources of the documents that a marker is shown."""
    deliveries = (d for one in members if one.team.hand_in for d in one.team.hand_in.deliveries)
    return {d.source(file.path) for d in deliveries for file in d.files if file.attachment}


def _counted(
    challenges: Sequence[Challenge], handed_in: Sequence[Member], named: bool
) -> tuple[list[Challenge], list[str]]:
    """The challenges that the total is over, and a warning for each that is left out."""
    works = [member.work for member in handed_in]
    seen = {challenge for work in works for challenge in work.choices}
    attempted = Counter(choice.result.challenge for work in works for choice in work.started)
    attempted.update(ungraded.challenge for work in works for ungraded in work.ungraded)
    counted, warnings = [], []
    for challenge in (c for c in challenges if named or c.id in seen or attempted[c.id]):
        if advice := challenge.install_advice:
            warnings.append(f"{challenge.id} is left out of the total. {advice}")
        elif named or 4 * attempted[challenge.id] >= len(works):
            counted.append(challenge)
            if works and not attempted[challenge.id]:
                warnings.append(f"Nobody attempted {challenge.id}. Is this the right download?")
        elif attempted[challenge.id]:
            warnings.append(
                f"{challenge.id} is left out of the total: only {attempted[challenge.id]} of "
                f"{len(works)} attempted it. To count it, name what you set with --challenge."
            )
    return counted, warnings


def _student(
    member: Member,
    held: Holdings,
    readings: Readings,
    counted: Sequence[Challenge],
    scheme: Scheme | None,
    class_has_times: bool,
) -> Student:
    team, work, student = member.team, member.work, member.person.id
    carried = member.carried_standing(held.options, scheme) if scheme else None
    by_files = member.standing(held.options, [challenge.id for challenge in counted])
    mark = scheme.mark(carried or by_files, member.adjustment) if scheme else None
    problems = list(_about_what_was_carried(member, by_files, bool(carried)))
    if carried:
        if not carried.is_known:
            problems.append(f"{standings.FILE_NAME} has no grade for them. Give their work again.")
        return Student(carried, team, mark, problems=tuple(problems), is_carried=True)
    if team.hand_in:
        problems += filter(None, [team.doubt])
        concerns = concerns_about(work, counted)
        problems += (c.text for c in concerns if c.challenge in (None, *by_files.shares))
        problems += doubts_about_the_time(work, mark, scheme, class_has_times)
        problems += _about_variants(member, counted)
    elif not (member.person.excused or (mark and (mark.is_decided or mark.earned))):
        problems.append(team.doubt or "Nothing was handed in.")
    if mark and not mark.is_decided:
        problems += doubts_about(mark.adjustment.by_hand, version_of(team.hand_in))
    order = {challenge.id: number for number, challenge in enumerate(counted)}
    results = sorted(work.results, key=lambda result: order.get(result.challenge or "", len(order)))
    return Student(
        by_files,
        team,
        mark,
        results=tuple(replace(result, student=student) for result in results),
        ungraded=tuple(replace(ungraded, student=student) for ungraded in work.ungraded),
        problems=tuple(problems),
        marked_late=any(label.late for label in work.labels),
        too_late=tuple(work.too_late),
        writings=tuple(writings_in(team.hand_in, work, readings)) if team.hand_in else (),
    )


def _about_variants(member: Member, counted: Sequence[Challenge]) -> Iterator[str]:
    people = member.team.members
    names = [name for one in people for name in (one.id, one.email, *one.aliases) if name]
    for task in (c for c in counted if isinstance(c, Task) and c.id in member.work.choices):
        variant = member.work.choices[task.id].attempt.found.variant
        if variant not in map(task.variant_for, names):
            yield f"{task.id} is not the one that was handed out for them."


def _about_what_was_carried(member: Member, by_files: Standing, counts: bool) -> Iterator[str]:
    before = member.carried
    if not (before and before.handed_in and before.is_known and by_files.handed_in):
        return
    if counts or before.shares != by_files.shares:
        yield (
            f"{standings.FILE_NAME} has another grade for them, without their work. "
            f"{'That' if counts else 'The new one'} is higher, and counts. Once you have given "
            f"all the downloads again, add --withdraw {standings.FILE_NAME}."
        )


def _about_unused_downloads(held: Holdings, readings: Readings) -> Iterator[str]:
    for download in held.downloads if held.downloads[1:] else ():
        deliveries = (d for hand_in in download.hand_ins for d in hand_in.deliveries)
        if not any(readings.of(delivery).found for delivery in deliveries):
            yield (
                f"{download.names[0]} has no answer to these challenges. If it is for another "
                "assignment, take it out with --withdraw, and give that an --out of its own."
            )


def _alike(challenge: Challenge, members: Sequence[Member], readings: Readings) -> list[Likeness]:
    choices = {member.person.id: member.work.choices.get(challenge.id) for member in members}
    answers = {student: choice.attempt.found for student, choice in choices.items() if choice}
    sketches = {s: readings.sketch(a) for s, a in answers.items() if a.sketch}
    return find_alike(challenge, sketches) if sketches else []

"""`drills grade --class`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median

from agent_drills.basics.text import count
from agent_drills.cli.class_display import Display, stopping_cleanly
from agent_drills.cli.class_options import COURSE_FILE, ClassOptions
from agent_drills.course.adjustments import read_adjustments
from agent_drills.course.course_file import read_course
from agent_drills.course.downloads.download import RECEIPT, open_download
from agent_drills.course.downloads.spreadsheet import read_sheet
from agent_drills.course.grades import ClassGrades, Student, grade_download
from agent_drills.course.marks import Scheme
from agent_drills.course.owners import roster_for
from agent_drills.course.reports import outputs
from agent_drills.course.rounding import rounded
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Catalog, Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.views.text import render_totals

_LISTED_BESIDE_A_PAGE = 30


def grade_class(
    grader: Grader,
    options: ClassOptions,
    ids: Sequence[str],
    tracks: Sequence[str],
    own_folders: Sequence[Path],
    jobs: int | None,
    quiet: bool,
) -> ClassGrades:
    """With `quiet`, what there is to say goes to standard error."""
    display = Display(to_stderr=quiet)
    scheme = _scheme(options, named=bool(ids or tracks))
    catalog = scheme.course.catalog(own_folders) if scheme else load_catalog(own_folders)
    challenges = _challenges_of(scheme, catalog) if scheme else catalog.select(ids, tracks)
    display.notes(catalog)
    if scheme:
        options = _by_the_course_file(options, scheme, display)
    _refuse_a_wrong_call(options)
    out, named = options.out, bool(ids or tracks or scheme)
    opened = open_download(options.downloads, challenges, options.student_pattern, out)
    with stopping_cleanly(), opened as download:
        sheet = read_sheet(options.roster) if options.roster else None
        roster = roster_for(download, sheet, options.column) if sheet else None
        found = len(download.hand_ins)
        in_groups = roster and any(person.group for person in roster.people.values())
        kind = "group" if in_groups else "student"
        display.say(f"Layout: {download.layout}. Found {count(found, kind)}.")
        display.missing_protections()
        if out:
            outputs.prepare(out)
        with display.progress(found) as advance:
            grades = grade_download(
                grader, download, challenges, named, roster, jobs, advance, scheme
            )
        written = outputs.Written([], [], [])
        if out:
            written = outputs.write_outputs(grades, roster, out, options.publish_hidden)
    _summarise(display, grades, written.changes, out)
    for warning in (*grades.warnings, *written.warnings):
        display.warn(warning)
    display.listing("To upload", written.steps)
    display.ungraded(grades.ungraded)
    return grades


def _scheme(options: ClassOptions, named: bool) -> Scheme | None:
    if not (options.assignment or options.course_file):
        return None
    if named:
        raise DrillsError("The course file names the challenges. Omit --challenge and --track.")
    course = read_course(options.course_file or COURSE_FILE)
    course.assignment(options.assignment)
    name = str(options.assignment)
    return Scheme(course, name, read_adjustments(course).about(name))


def _challenges_of(scheme: Scheme, catalog: Catalog) -> list[Challenge]:
    challenges = scheme.course.challenges(scheme.name, catalog)
    for challenge in challenges:
        if advice := challenge.install_advice:
            raise DrillsError(f"{scheme.name} has {challenge.id}. {advice}")
    return challenges


def _by_the_course_file(options: ClassOptions, scheme: Scheme, display: Display) -> ClassOptions:
    usual = scheme.course.results / scheme.name
    if options.out and options.out.resolve() != usual.resolve():
        display.warn(f"`drills course term` reads {usual}, and will not see this run.")
    return replace(
        options,
        out=options.out or usual,
        column=options.column or (scheme.assignment.column if options.roster else None),
        publish_hidden=options.publish_hidden or scheme.assignment.publish_hidden,
    )


def _refuse_a_wrong_call(options: ClassOptions) -> None:
    out, roster = options.out, options.roster
    if options.column and not roster:
        raise DrillsError("--column names a column of --roster, which is missing.")
    if out is None:
        return
    if out.resolve() in (path.resolve() for path in options.downloads):
        raise DrillsError("--out must be another folder than the one with the students' work.")
    written = {out.resolve() / name for name in outputs.FILES}
    for given in filter(None, (roster, *options.downloads)):
        if given.resolve() in written:
            raise DrillsError(f"The results would overwrite {given}. Rename it, or change --out.")


def _summarise(
    display: Display, grades: ClassGrades, changes: Sequence[str], out: Path | None
) -> None:
    for why, paths in grades.left_out.items():
        if why != RECEIPT:
            display.listing(f"Left out ({why})", paths, _LISTED_BESIDE_A_PAGE if out else None)
    problems = [
        f"{s.id}: {problem}" + (f" ({s.name})" if s.name else "")
        for s in grades.students
        for problem in s.problems
    ]
    display.listing("Need a look", problems)
    display.listing("Grades that change", changes)
    if not out:
        display.listing("Totals", [_total_line(student) for student in grades.students])
        pairs = ((a.challenge.id, *a.students) for a in grades.alike)
        display.listing("Alike", [f"{c}: {a} and {b or 'the reference'}" for c, a, b in pairs])
    present = count(sum(student.handed_in for student in grades.students), "student")
    display.say(f"\nGraded {present}: {render_totals(grades.results) or 'no result'}.", bold=True)
    if not grades.challenges:
        display.warn("No challenge counts, so every total is 0. Name them with --challenge.")
    elif totals := grades.totals:
        over = ", ".join(challenge.id for challenge in grades.challenges)
        middle, average = (rounded(figure(totals), 1) for figure in (median, mean))
        display.say(f"Median {middle:.1f}, mean {average:.1f}, over: {over}.")
    if grades.alike and out:
        display.say(f"{count(len(grades.alike), 'pair')} of answers alike. No score is changed.")
    if out:
        display.say(f"The grades and feedback are in {out}. Open {out / 'index.html'} first.")
    else:
        display.say("Add --out DIR for a table of grades, feedback to hand back and an overview.")


def _total_line(student: Student) -> str:
    total = " none" if student.total is None else f"{student.total:5.1f}"
    return f"{total}  {student.id}  {student.name}{'  (late)' * student.late}"

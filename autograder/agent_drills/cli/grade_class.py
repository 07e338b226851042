"""`drills grade --class`."""

from statistics import mean, median

from agent_drills.basics.text import count
from agent_drills.cli.class_display import Display, stopping_cleanly
from agent_drills.course.class_run import ClassRun, Request, run_class
from agent_drills.course.downloads.unpacking import RECEIPT
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.rounding import rounded
from agent_drills.views.text import render_totals

_MOST_LEFT_OUT = 10


def grade_class(request: Request, quiet: bool) -> ClassGrades:
    """With `quiet`, what there is to say goes to standard error."""
    display = Display(to_stderr=quiet)
    with stopping_cleanly():
        run = run_class(request, display)
    grades, written = run.grades, run.written
    _list_the_details(display, run)
    _sum_up(display, run)
    for warning in (*grades.warnings, *(written.warnings if written else ())):
        display.warn(warning)
    display.listing("To upload", written.steps if written else ())
    display.ungraded(grades.ungraded)
    return grades


def _list_the_details(display: Display, run: ClassRun) -> None:
    grades = run.grades
    if run.held[1:]:
        display.listing("Downloads that count (to take one out, --withdraw NUMBER)", run.held)
    for why, paths in grades.left_out.items():
        if why != RECEIPT:
            display.listing(f"Left out ({why})", paths, _MOST_LEFT_OUT)
    problems = [
        f"{s.id}: {problem}" + (f" ({s.name})" if s.name else "")
        for s in grades.students
        for problem in s.problems
    ]
    display.listing("Need a look", problems)
    if run.written:
        display.listing("Grades that change", run.written.changes)
    else:
        display.listing("Totals", [_total_line(student) for student in grades.students])
        pairs = ((a.challenge.id, *a.students) for a in grades.alike)
        display.listing("Alike", [f"{c}: {a} and {b or 'the reference'}" for c, a, b in pairs])


def _sum_up(display: Display, run: ClassRun) -> None:
    grades = run.grades
    present = count(sum(student.handed_in for student in grades.students), "student")
    carried = sum(student.is_carried for student in grades.students)
    parts = render_totals(grades.results), f"{carried} from standings.json" if carried else ""
    none = "no result" if grades.challenges or not grades.scheme else "there is no challenge"
    display.say(f"\nGraded {present}: {', '.join(filter(None, parts)) or none}.", bold=True)
    if grades.students and not (grades.challenges or grades.scheme):
        display.warn("No challenge counts, so every total is 0. Name them with --challenge.")
    elif totals := grades.totals:
        criteria = grades.scheme.assignment.manual if grades.scheme else ()
        over = ", ".join([*(challenge.id for challenge in grades.challenges), *criteria])
        middle, average = (rounded(figure(totals), 1) for figure in (median, mean))
        display.say(f"Median {middle:.1f}, mean {average:.1f}, over: {over}.")
    if not run.written:
        display.say("Add --out DIR for a table of grades, feedback to hand back and an overview.")
        return
    if grades.alike:
        display.say(f"{count(len(grades.alike), 'pair')} of answers alike. No score is changed.")
    out = run.written.out
    display.say(f"The grades and feedback are in {out}. Open {out / 'index.html'} first.")


def _total_line(student: Student) -> str:
    total = "EX" if student.is_excused else "none" if student.total is None else student.total
    return f"{total:>5}  {student.id}  {student.name}{'  (late)' * student.late}"

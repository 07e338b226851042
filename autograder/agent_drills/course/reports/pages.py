"""The instructor's web pages: one for an assignment, and one for the term."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean, median

from jinja2 import Template

from agent_drills.basics.text import count
from agent_drills.course.grades import ClassGrades
from agent_drills.course.reports import overview
from agent_drills.course.rounding import exact, shown
from agent_drills.course.term import STEEP_DROP, Term
from agent_drills.views.html import stylesheet, templates

_SIDE_BY_SIDE = 40
_MOST_LEFT_OUT = 1000


def template(name: str) -> Template:
    shared = {"stylesheet": stylesheet(), "shown": shown, "exact": exact, "count": count}
    return templates(__package__).get_template(name, globals=shared)


def write_index(
    grades: ClassGrades,
    pages: Mapping[str, str],
    changes: Sequence[str],
    warnings: Sequence[str],
    path: Path,
) -> None:
    """`pages` names each student's feedback. `changes` are the grades that this run changes."""
    present = [student for student in grades.students if student.handed_in]
    with_results = [student for student in present if not student.is_carried]
    tallies = [overview.tally_challenge(challenge, with_results) for challenge in grades.challenges]
    totals = grades.totals
    _write(
        path,
        "index.html",
        grades=grades,
        by_id={student.id: student for student in grades.students},
        present=present,
        pages=pages,
        changes=changes,
        warnings=warnings,
        files=[
            n
            for n in ("grades.csv", "upload.csv", "feedback.zip", "report.json")
            if path.with_name(n).exists()
        ],
        mean=mean(totals) if totals else None,
        median=median(totals) if totals else None,
        spread=overview.spread(totals),
        tallies=tallies,
        most_missed=overview.most_missed(tallies, grades.counts_stretch),
        # Two students' answers are shown before a copy of the reference, which says less.
        alike=sorted(grades.alike, key=lambda pair: (pair.students[1] is None, -pair.share)),
        side_by_side=_SIDE_BY_SIDE,
        most_left_out=_MOST_LEFT_OUT,
    )


def write_term_page(term: Term, path: Path) -> None:
    totals = [total for record in term.records if (total := record.total) is not None]
    columns = zip(*(record.entries for record in term.records), strict=True)
    percents = ([e.mark.percent for e in c if e.mark.percent is not None] for c in columns)
    _write(
        path,
        "term.html",
        term=term,
        median=median(totals) if totals else None,
        medians=[median(known) if known else None for known in percents],
        behind=sorted((r for r in term.records if r.behind), key=lambda r: r.total or 0),
        steep_drop=STEEP_DROP,
    )


def _write(path: Path, name: str, **values: object) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(template(name).generate(**values))

"""When work was handed in, and where that is in doubt. No penalty rests on a guess."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from agent_drills.course.attempts import Choice, Work
from agent_drills.course.downloads.download import Delivery, Download
from agent_drills.course.downloads.sites import CANVAS, CANVAS_QUIZ, MOODLE, Label
from agent_drills.course.downloads.spreadsheet import Sheet
from agent_drills.course.downloads.times import read_time
from agent_drills.course.keeping.holdings import Holdings
from agent_drills.course.marks import Mark, Scheme
from agent_drills.course.owners import roster_for, teams_of
from agent_drills.errors import DrillsError

_Times = dict[tuple[str, str], datetime]
"""By a download's fingerprint and a student's id in it."""


class Clock:
    """Gives each file its time of handing in, on the course's clock. With no due date, none."""

    def __init__(self, held: Holdings, scheme: Scheme | None) -> None:
        self._scheme = scheme if scheme and scheme.assignment.due else None
        self._from_worksheets = _worksheet_times(held) if self._scheme else {}

    def time_of(self, delivery: Delivery, label: Label) -> datetime | None:
        time = label.time or self._from_worksheets.get((delivery.download, label.student))
        return self._scheme.on_the_course_clock(time) if self._scheme and time else None


def _worksheet_times(held: Holdings) -> _Times:
    """Moodle's worksheet has only the time of each student's present hand-in.

    So a download has the times of the worksheets that came with it. One that came without has
    those of the latest, unless another download has shown that the time is its own.
    """
    times: _Times = {}
    without_a_sheet = []
    for download in (download for download in held.downloads if download.site == MOODLE):
        sheets = [sheet for given, sheet in held.sheets if given == download.fingerprint]
        for sheet in sheets:
            for key, time in _times_in(download, sheet, held.options.column).items():
                times[key] = min(time, times.get(key, time))
        without_a_sheet += [download] * (not sheets)
    taken = {(student, time) for (_, student), time in times.items()}
    for download in without_a_sheet if held.sheets else ():
        latest = _times_in(download, held.sheets[-1][1], held.options.column)
        times |= {key: time for key, time in latest.items() if (key[1], time) not in taken}
    return times


def _times_in(download: Download, sheet: Sheet, column: str | None) -> _Times:
    times: _Times = {}
    with suppress(DrillsError):  # It is another section's worksheet.
        for team in teams_of(download, roster_for(download, sheet, column)):
            time = next(filter(None, (read_time(p.handed_in) for p in team.members)), None)
            if team.hand_in and time:
                students = {file.label.student for file in team.hand_in.files}
                times |= {(download.fingerprint, student): time for student in students}
    return times


def doubts_about_the_time(
    work: Work, mark: Mark | None, scheme: Scheme | None, class_has_times: bool
) -> list[str]:
    is_due = bool(scheme and scheme.assignment.due)
    doubts = [doubt for choice in work.started for doubt in _about_a_replacement(choice, is_due)]
    if doubts or not (mark and scheme and scheme.assignment.late_percent_per_day):
        return doubts
    if class_has_times and not all(label.time for label in work.labels):
        return ["The time of handing in cannot be read, so no late penalty is applied."]
    if work.time and mark.days_late is None:
        return ["Their own due date on the roster cannot be read, so no late penalty is applied."]
    return []


def _about_a_replacement(choice: Choice, is_due: bool) -> Iterator[str]:
    """The attempt that counts may be late, and have displaced one that was in time."""
    best = choice.attempt
    for other in sorted(choice.rivals, key=lambda attempt: attempt.source):
        is_from_elsewhere = is_due and other.download != best.download
        if other.found.code == best.found.code or other.label.late or not other.result:
            continue
        if best.label.time is None and (best.label.late or is_from_elsewhere):
            doubt = "is late, with no time" if best.label.late else "has no time, and may be late"
        elif is_from_elsewhere and best.label.time == other.label.time:
            doubt = "may be later than its time says, which is that of another hand-in"
        else:
            continue
        if other.result.score < choice.result.score:
            yield (
                f"{best.found.challenge}: {best.source} {doubt}. It counts in place of "
                f"{other.source}, which scores {other.result.score:g}."
            )
            return


def warnings_about_times(
    works: Sequence[Work], download: Download, scheme: Scheme | None
) -> Iterator[str]:
    if not (scheme and (due := scheme.assignment.due) and scheme.assignment.late_percent_per_day):
        return
    if works and not any(work.time for work in works):
        advice = "Use the site's own late policy"
        if download.site in (CANVAS, CANVAS_QUIZ):
            advice += ", under Gradebook Settings > Late Policies"
        elif download.site == MOODLE:
            advice += ", or give its grading worksheet as --roster, which has the times"
        elif not download.site:
            advice = (
                "A timestamp.txt counts only in nbgrader's submitted/ and in Sakai's download, "
                "since elsewhere a student could have written it"
            )
        if marked := sum(any(label.late for label in work.labels) for work in works):
            advice += f". It marked {marked} as late"
        yield (
            "The download does not say when work was handed in, so no late penalty is applied. "
            f"{advice}."
        )
    times = (file.label.time for hand_in in download.hand_ins for file in hand_in.files)
    if not (scheme.course.zone or due.tzinfo) and any(time and time.tzinfo for time in times):
        yield (
            f"`due` is read on this computer's clock ({due.astimezone():%Z}). "
            f"To be sure, give the `timezone` in {scheme.course.file.name}."
        )

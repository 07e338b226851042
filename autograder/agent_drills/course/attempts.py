"""Chooses, among all that a student has handed in, the attempt that counts for each challenge."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from agent_drills.course.downloads.download import Delivery, HandIn, KeptFile, LeftOut
from agent_drills.course.downloads.files import open_files
from agent_drills.course.downloads.sites import Label
from agent_drills.course.downloads.unpacking import OTHER_ARCHIVE, OTHER_FILE, unpack
from agent_drills.course.keeping.readings import MOST_ATTEMPTS, Found, Reader, Readings
from agent_drills.grading.results import Result, Ungraded


@dataclass(frozen=True, slots=True)
class Attempt:
    found: Found
    result: Result | None
    """None if it was not graded."""
    source: str
    download: str
    label: Label
    """Its `time` is on the course's clock."""


class Choice(NamedTuple):
    attempt: Attempt
    result: Result
    """With notes on this choice, which are also in `notes`."""
    rivals: Sequence[Attempt]
    """The started attempts of which it is the best."""
    notes: tuple[str, ...]


@dataclass
class Files:
    """What became of each file in a hand-in. In `left_out` and `unused`, a path is a source."""

    attempts: dict[str, list[Attempt]] = field(default_factory=lambda: defaultdict(list))
    demos: list[Attempt] = field(default_factory=list)
    unreadable: list[Result] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unused: list[LeftOut] = field(default_factory=list)
    """The student's own files that gave no answer."""
    labels: list[Label] = field(default_factory=list)


@dataclass
class Work:
    """What counts for a student."""

    files: Files = field(default_factory=Files)
    choices: dict[str, Choice] = field(default_factory=dict)
    ungraded: list[Ungraded] = field(default_factory=list)
    too_late: list[str] = field(default_factory=list)
    """The challenges whose answers would lower the grade, by the penalty that they bring."""

    @property
    def unreadable(self) -> list[Result]:
        return self.files.unreadable

    @property
    def results(self) -> list[Result]:
        return [choice.result for choice in self.choices.values()] + self.unreadable

    @property
    def started(self) -> list[Choice]:
        return [choice for choice in self.choices.values() if choice.result.status != "not_started"]

    @property
    def labels(self) -> list[Label]:
        """Of the files that count. They tell how late the work is."""
        return [choice.attempt.label for choice in self.started] or self.files.labels

    @property
    def time(self) -> datetime | None:
        return max((label.time for label in self.labels if label.time), default=None)

    @property
    def left_out(self) -> list[LeftOut]:
        used = {choice.attempt.source for choice in self.choices.values()}
        used |= {ungraded.source for ungraded in self.ungraded}
        attempts = (a for some in self.files.attempts.values() for a in some)
        passed_over = {a.source: self._why_passed_over(a) for a in attempts if a.source not in used}
        return [*self.files.left_out, *(LeftOut(*entry) for entry in passed_over.items())]

    def _why_passed_over(self, attempt: Attempt) -> str:
        if not attempt.found.started:
            return "an untouched starter"
        if attempt.found.challenge in self.too_late:
            return "late, and the grade is better without it"
        return "another attempt counts"


def files_in(
    hand_in: HandIn,
    readings: Readings,
    time_of: Callable[[Delivery, Label], datetime | None] = lambda delivery, label: None,
    needs_answers: bool = True,
) -> Files:
    """If it `needs_answers` and no file holds one, there is an error that says so."""
    files = Files()
    seen: set[KeptFile] = set()
    reasons = []
    for delivery in hand_in.deliveries:
        reading = readings.of(delivery)
        timed = (replace(f, label=_at(f.label, time_of(delivery, f.label))) for f in delivery.files)
        new = {file.path: file for file in timed if file not in seen}  # Not in another download.
        seen.update(new.values())
        for path, file in new.items():
            source = delivery.source(path)
            files.labels.append(file.label)
            if fault := file.fault or reading.faults.get(path):
                files.unreadable.append(Result(source, None, "error", notes=(fault,)))
            elif why := file.left_out or reading.without_answer.get(path):
                reasons.append(f"{path}: {why}")
                files.left_out.append(LeftOut(source, why))
                if file.left_out in ("", OTHER_FILE, OTHER_ARCHIVE):
                    files.unused.append(LeftOut(source, why))
        for found in (found for found in reading.found if found.path in new):
            source, label = delivery.source(found.path), new[found.path].label
            result = replace(readings.result(found.result), source=source) if found.result else None
            attempt = Attempt(found, result, source, delivery.download, label)
            (files.demos if found.is_demo else files.attempts[found.challenge]).append(attempt)
    if needs_answers and not (files.attempts or files.unreadable):
        files.unreadable.append(_no_answer(hand_in, reasons))
    return files


def choose(files: Files, is_in_time: Callable[[Attempt], bool] = lambda attempt: True) -> Work:
    """Where the best attempt counts, only those that are in time compete."""
    work = Work(files)
    for challenge, attempts in files.attempts.items():
        rivals = _rivals(attempts)
        if failed := next((attempt for attempt in rivals if attempt.found.cause), None):
            # It may have been the best.
            work.ungraded.append(Ungraded(failed.source, challenge, failed.found.cause))
            continue
        in_time = [a for a in rivals if is_in_time(a) or not a.found.started]
        latest = [attempt for attempt in rivals if attempt.label.attempt is not None]
        if graded := [attempt for attempt in in_time or latest if attempt.result]:
            work.choices[challenge] = _best(graded, rivals, attempts)
        elif not in_time:
            work.too_late.append(challenge)
    return work


def grade_folder(reader: Reader, folder: Path, student: str) -> Work:
    """For a folder that is known to be one student's."""
    with open_files(folder) as listed:
        kept = unpack([(file, Label(student)) for file in listed], reader.store.keep)
    delivery = Delivery("", folder.as_posix(), kept)
    reader.read(delivery)
    return choose(files_in(HandIn(student, "", (delivery,), {}), Readings(reader.store)))


def _at(label: Label, time: datetime | None) -> Label:
    return label if label.time == time is None else replace(label, time=time)


def _rivals(attempts: list[Attempt]) -> list[Attempt]:
    """The attempts of which the best counts. What may be a demo displaces no earlier answer."""
    own = _latest([attempt for attempt in attempts if not attempt.found.incidental])
    return own + _latest([attempt for attempt in attempts if attempt.found.incidental])


def _latest(attempts: list[Attempt]) -> list[Attempt]:
    """All that were started, other than those that a later one is known to have changed."""
    started = [attempt for attempt in attempts if attempt.found.started] or attempts[:1]
    last = max((attempt.label.attempt or 0 for attempt in started), default=0)
    current = {attempt.found.code for attempt in started if attempt.label.attempt in (None, last)}
    return [attempt for attempt in started if attempt.found.code in current]


def _best(graded: list[Attempt], rivals: list[Attempt], attempts: list[Attempt]) -> Choice:
    """Of equally good ones, that which is known to have come first."""
    graded.sort(key=lambda a: (a.label.time or datetime.max, a.label.late, a.found.path, a.source))
    best = max(graded, key=_merit)
    assert best.result
    rivals = [attempt for attempt in rivals if attempt.found.started]
    different = len({attempt.found.code for attempt in rivals})
    in_all = len({attempt.found.code for attempt in attempts if attempt.found.started})
    notes = []
    if in_all > different:
        notes.append(f"There are {in_all} attempts. The latest counts: {best.found.path}")
    if different > 1:
        which = "best" if all(a.result for a in rivals) else f"best of the first {MOST_ATTEMPTS}"
        if len({attempt.label.time for attempt in rivals} - {None}) > 1:
            which += ", after any late penalty,"
        notes.append(
            f"There are {different} different attempts. The {which} counts: {best.found.path}"
        )
    result = replace(best.result, notes=(*best.result.notes, *notes))
    return Choice(best, result, rivals, tuple(notes))


def _merit(attempt: Attempt) -> tuple[float, bool, bool, int]:
    result = attempt.result
    assert result
    stretch_met = sum(rule.met for rule in result.stretch)
    return result.score, result.was_checked, result.status == "error", stretch_met


def _no_answer(hand_in: HandIn, reasons: Sequence[str]) -> Result:
    more = [f"and {len(reasons) - 5} more"] if reasons[5:] else []
    note = "\n    ".join(["There is no answer in what was handed in.", *reasons[:5], *more])
    first = hand_in.deliveries[0]
    source = first.source(first.files[0].path if first.files else "").removesuffix("/")
    return Result(source, None, "error", notes=(note,))

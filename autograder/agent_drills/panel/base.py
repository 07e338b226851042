"""What all panels share: answering a request, and for those with a clock, keeping it."""

import threading
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Generic, TypeVar

from agent_drills.errors import DrillsError, MachineError
from agent_drills.grading.answers import Answer, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import Submission
from agent_drills.panel.checker import checker
from agent_drills.panel.html import verdict_html
from agent_drills.panel.messages import Page, Reply, Request, Shown, View
from agent_drills.practice.reports import level_words
from agent_drills.practice.sitting import Sitting, Verdict
from agent_drills.views.wording import STATUS_WORDS, tally

SittingT = TypeVar("SittingT", bound=Sitting)


class Panel(ABC):
    def serve(self, request: Request) -> Reply:
        """A fault that the user can mend comes back as the reply's message."""
        try:
            reply = self.act(request)
        except MachineError as error:
            reply = Reply(message=not_checked(error))
        except (DrillsError, OSError) as error:
            reply = Reply(message=str(error))
        return replace(reply, view=self.view(request.page))

    @abstractmethod
    def act(self, request: Request) -> Reply:
        """Do what is asked. The reply has no view yet."""

    @abstractmethod
    def view(self, page: Page | None) -> View: ...


class TimedPanel(Panel, Generic[SittingT]):
    """Requests may come from several threads. None waits while another's answer is graded."""

    def __init__(self, sitting: SittingT) -> None:
        self.sitting = sitting
        self.lock = threading.RLock()

    def act(self, request: Request) -> Reply:
        with self.lock:
            self.sitting.refresh()
            outdated = request.round not in ("", self.sitting.round.id)
            if request.action == "view" or (outdated and request.action != "check"):
                return Reply()
            if request.action == "clock" and request.clock:
                clock = request.clock
                clock = replace(clock, changed_at=min(clock.changed_at, time.time()))
                if clock.changed_at >= self.sitting.round.clock.changed_at:
                    self.sitting.set_clock(clock)
                return Reply()
            if request.action != "check":
                return self.change(request)
        return self.check_page(request)

    @abstractmethod
    def change(self, request: Request) -> Reply:
        """Serve, under the lock, a request that is not for the view, the clock or a Check."""

    @abstractmethod
    def check_page(self, request: Request) -> Reply: ...

    def check(self, answer: Answer, record: bool = True) -> Verdict:
        """Raises `MachineError`, and records nothing, if the machine failed and not the answer."""
        with self.lock:
            self.sitting.refresh()
            round_id = self.sitting.round.id
        result = checker().grader_for(answer.challenge).grade(answer)
        with self.lock:
            self.sitting.refresh()
            if record and round_id in ("", self.sitting.round.id):
                return self.sitting.settle(answer, result)
            return self.sitting.verdict_on(answer.challenge, result)


def not_checked(error: Exception) -> str:
    return f"Your answer was not checked, and nothing was recorded. {error}"


def page_of(request: Request) -> Page:
    if request.page is None:
        raise DrillsError("The request came without the notebook's cells.")
    return request.page


def answer_in(submission: Submission, challenge: Challenge, missing: str = "") -> Answer:
    """`missing` is the note for when no cell so much as names the answer."""
    for answer in find_answers(submission, [challenge]):
        if answer.statements or answer.error or answer.started or not missing:
            return answer
    note = missing or f"No code cell defines {' or '.join(challenge.defines)}."
    return Answer(challenge, "", started=False, notes=(note,))


def shown(verdict: Verdict, section: str, page: Page) -> Reply:
    result = verdict.result
    parts = (STATUS_WORDS[result.status].capitalize(), tally(result))
    summary = level_words(verdict) if verdict.opened else ": ".join(filter(None, parts))
    return Reply(verdict=Shown(section, verdict_html(verdict, page.cell_ids), summary))

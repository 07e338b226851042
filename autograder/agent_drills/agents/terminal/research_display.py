"""Research runs in the terminal: the list, the approval request, the trace and the audit."""

import shlex
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from pathlib import Path

from rich.console import JustifyMethod, RenderableType
from rich.table import Table

from agent_drills.agents.models.offline import NOTICE
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.research.storage.runs import Run
from agent_drills.agents.research.views import summary
from agent_drills.agents.research.views.timeline import Bar, timeline
from agent_drills.agents.steps import Step
from agent_drills.agents.terminal.display import Display, plain
from agent_drills.basics.text import one_line

_BAR_CELLS = 18


class ResearchDisplay(Display):
    """`named_home` is what the commands that it suggests must be given as `--home`."""

    def __init__(self, as_json: bool, home: Home, named_home: Path | None) -> None:
        super().__init__(as_json)
        self.home = home
        self._home_flag = ["--home", str(named_home)] if named_home else []
        self._turn = threading.Lock()

    def step(self, step: Step) -> None:
        with self._turn:  # The lines of parallel steps must not run into each other.
            super().step(step)

    def find(self, run_id: str) -> Run:
        return runs.get(self.home, run_id)

    def runs(self) -> None:
        found = runs.newest_first(self.home)
        self.json({"runs": [summary.as_json(self.home, run) for run in found]})
        rows = [
            (
                run.id,
                summary.standing(self.home, run),
                run.started[:10],
                run.settings.scope,
                run.question,
            )
            for run in found
        ]
        heads = ("run", "status", "started", "scope", "question")
        self._show(
            table(heads, rows) if rows else plain(f"There are no runs in {self.home.folder}.")
        )

    def result(self, run: Run, owners: Mapping[str, str]) -> None:
        self.json({**summary.as_json(self.home, run), "parts": owners})
        if run.status == "waiting_approval":
            self._report(run)
        self._standing(run)

    def in_full(self, run: Run) -> None:
        bars, entries = timeline(self.home, run.id), audit.entries(self.home, run.id)
        more = {"trace": list(map(asdict, bars)), "audit": list(map(asdict, entries))}
        self.json(summary.as_json(self.home, run) | more)
        if run.settings.model == "offline":
            self.note(NOTICE)
        self._show(plain(f"Run {run.id}, scope {run.settings.scope}, model {run.settings.model}"))
        self._show(plain(run.question))
        if bars:
            heads = ("trace", "step", "ms", "tokens", "cents", "")
            rows = [_trace_row(bar, self._out.options.ascii_only) for bar in bars]
            self._show("", table(heads, rows, numbers=heads[2:5]))
        self._section("audit", [" ".join(astuple(entry)) for entry in entries])
        self._section("recalled", run.request.recalled if run.request else [])
        self._report(run)
        self._standing(run)

    def _section(self, heading: str, lines: Sequence[str]) -> None:
        if lines:
            # One line each, so that nothing a model wrote can pose as another entry.
            self._show("", plain(heading, "bold"), *(plain(one_line(x)) for x in lines))

    def _report(self, run: Run) -> None:
        if run.request is None:
            return
        self.answer(run.request.report.rstrip())
        if run.request.problems:
            self._show(plain("The citation check still fails:", "bold red"))
            self._show(*(plain(f"- {problem}") for problem in run.request.problems), "")
        if denied := summary.denied_calls(self.home, run):
            self._show(plain(denied, "bold yellow"))

    def _standing(self, run: Run) -> None:
        self._show(plain(summary.spending(run)))
        said = summary.outcome(self.home, run)
        if run.status == "failed":
            self.warn(said)
        else:
            self._show(plain(said, "bold"))
        if run.status == "waiting_approval":
            self._show(plain(summary.STAKES))
            self._show(self._command("approve", run), self._command("deny", run))
        elif summary.can_resume(self.home, run):
            self._show(self._command("resume", run))

    def _command(self, verb: str, run: Run) -> RenderableType:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        return plain(f"  {join(['drills', 'research', verb, run.id, *self._home_flag])}", "cyan")

    def _show(self, *items: RenderableType) -> None:
        if not self._as_json:
            for item in items:
                self._out.print(item, soft_wrap=not isinstance(item, Table))


def table(
    heads: Sequence[str], rows: Sequence[Sequence[str]], numbers: Sequence[str] = ()
) -> Table:
    """The last column, or the first if there are numbers, gives way in a narrow terminal."""
    grid = Table(box=None, pad_edge=False, padding=(0, 1))
    for head in heads:
        gives_way = head == heads[0 if numbers else -1]
        justify: JustifyMethod = "right" if head in numbers else "left"
        grid.add_column(head, justify=justify, overflow="fold", no_wrap=not gives_way)
    for row in rows:
        grid.add_row(*map(plain, row))
    return grid


def _trace_row(bar: Bar, ascii_only: bool) -> Sequence[str]:
    before = min(round(bar.left * _BAR_CELLS), _BAR_CELLS - 1)
    cells = min(max(round(bar.width * _BAR_CELLS), 1), _BAR_CELLS - before)
    mark = ("#-" if ascii_only else "\u2588\u2500")[bar.is_call]
    name = "  " * bar.is_call + summary.label(bar)
    figures = (f"{bar.milliseconds:,.0f}", *summary.call_figures(bar))
    return name, bar.step, *figures, " " * before + mark * cells

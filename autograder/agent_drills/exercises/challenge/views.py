"""What a challenge shows besides its task and verdict: hints, history and code to compare."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from agent_drills.basics.text import count
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.record import Attempt, Round
from agent_drills.practice.sitting import Sitting, level_reached
from agent_drills.views.blocks import (
    Block,
    Box,
    Button,
    Code,
    Language,
    Line,
    Prose,
    Span,
    Table,
    Text,
    buttons,
)
from agent_drills.views.wording import clock

AGAIN = Button(
    "Again from blank",
    "again",
    confirm="Your answer is kept in the history, and the starter comes back with a new clock.",
    consent="Start again",
)
_MOST_IN_A_PANEL = 50


def reveal_button(round_: Round) -> Button:
    warning = (
        "You have not passed yet. A pass after seeing the reference comes back sooner for review."
    )
    confirm = "" if round_.passed or round_.saw_reference else warning
    return Button("Show the reference", "reveal", confirm=confirm, consent="Show it anyway")


def hints_of(challenge: Challenge, level: int) -> tuple[str, ...]:
    """Those that this level adds."""
    earlier = len(challenge.hints_up_to(level - 1)) if level > 1 else 0
    return challenge.hints_up_to(level)[earlier:]


def open_hint(sitting: Sitting, challenge: Challenge, level: int) -> tuple[int, tuple[str, ...]]:
    """Gives how many of this level's hints are now open, and all of them."""
    hints, opened = hints_of(challenge, level), sitting.round.hints.get(level, 0)
    if opened < len(hints):
        sitting.add(events.Hinted(level, opened := opened + 1))
    return opened, hints


def next_hint(round_: Round, level: int) -> str:
    """What its button calls it."""
    return f"{level}.{round_.hints.get(level, 0) + 1}"


def hints(challenge: Challenge, round_: Round, level: int, course: bool) -> list[Block]:
    opened, offered = round_.hints.get(level, 0), len(hints_of(challenge, level))
    left = opened < offered
    label = f"Hint {opened + 1} of {offered}" if left else f"No {'more ' if offered else ''}hints"
    view: list[Block] = [
        buttons(
            Button(label, "hint", next_hint(round_, level), enabled=left),
            None if course else reveal_button(round_),
            Span("", in_terminal=f"{opened} of {offered} hints opened."),
        )
    ]
    for shown, number in sorted(round_.hints.items(), reverse=True):
        view += [Text(f"Level {shown}", "heading")] if level > 1 else []
        view.append(Box("hints", list(map(Prose, hints_of(challenge, shown)[:number]))))
    return view


def history(challenge: Challenge, attempts: Sequence[Attempt], course: bool) -> list[Block]:
    """For a panel: the latest first."""
    view: list[Block] = [buttons(None if course else AGAIN)]
    if not attempts:
        return [*view, Text("Each Check is kept here, with its code.", "quiet")]
    table = history_table(challenge, attempts, course)
    view.append(Table(table.columns, table.rows[::-1][:_MOST_IN_A_PANEL], layout="list"))
    if len(attempts) > _MOST_IN_A_PANEL:
        view.append(
            Text([Span("drills history", tone="code"), " lists the earlier ones."], "quiet")
        )
    return view


def history_table(challenge: Challenge, attempts: Sequence[Attempt], course: bool = False) -> Table:
    rows: list[list[Line]] = []
    levels: dict[str, int] = {}
    for number, attempt in enumerate(attempts, start=1):
        before = levels.get(attempt.round, 1)
        level = levels[attempt.round] = max(before, level_reached(challenge, [attempt]))
        outcome, missed = Span(attempt.status, tone=attempt.status), ", ".join(attempt.missed)
        if attempt.status == "failed" and level > before:
            outcome, missed = Span(f"Level {level - 1} passed", tone="passed"), ""
        elif attempt.status == "failed":
            outcome = Span(f"failed, {attempt.score:g}%", tone="failed")
        when = f"{datetime.fromtimestamp(attempt.at):%Y-%m-%d %H:%M}"
        taken = clock(attempt.seconds) if attempt.seconds else ""
        controls = _buttons_for(number)[: 1 if course else 2]
        rows.append([f"{number}.", outcome, when, taken, _help(attempt), missed, controls])
    return Table(["#", "result", "when", "clock", "help", "missed", ""], rows)


def comparison(
    sides: Mapping[str, str], debrief: str = "", language: Language = "python"
) -> list[Block]:
    shown = [side(name, code, language) for name, code in sides.items() if code]
    about = [Box("debrief", [Text("Debrief", "heading"), Prose(debrief)])] if debrief else []
    return [Box("sides", [*shown, *about])]


def side(name: str, code: str, language: Language = "python") -> Box:
    return Box("side", [Text(name, "heading"), Code(code, language)])


def _help(attempt: Attempt) -> str:
    hinted = count(attempt.hints, "hint") if attempt.hints else ""
    return ", ".join(filter(None, [hinted, "reference" if attempt.saw_reference else ""]))


def _buttons_for(number: int) -> list[Button]:
    confirm = f"Attempt {number} takes the place of your answer, which is kept in the history."
    name = f"Restore attempt {number}"
    return [
        Button("Show", "show", number, name=f"Show attempt {number}"),
        Button("Restore", "restore", number, name=name, confirm=confirm, consent="Restore it"),
    ]

"""Reads a database of format 1, which held each round's state, as the events that lead to it."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from agent_drills.practice import events
from agent_drills.practice.events import Event, Fact, Moment

TABLES = ("rounds", "attempts", "round_details", "hunts", "ratings")
"""The first release had only two of them, and the second made the rest when it needed them."""
Row = dict[str, Any]


def events_in(database: sqlite3.Connection) -> list[Event]:
    rounds, attempts, details, hunts, ratings = (_rows(database, table) for table in TABLES)
    subjects = {row["id"]: row["subject"] for row in rounds}
    carried = [_carried(row, subjects.get(row["round"], "")) for row in attempts]
    found: list[Event] = []
    running: list[Event] = []
    # A subject's first event names its present round.
    for row in sorted(rounds, key=lambda row: -row["turn"]):
        own = ([r for r in rows if r["round"] == row["id"]] for rows in (attempts, details))
        where = Moment(row["changed_at"]), row["subject"], row["id"]
        found += (Event(*where, fact) for fact in _state_of(row, *own))
        if row["running"]:
            running.append(Event(*where, events.Started(_named_for(row) == "mock")))
    found += (*carried, *running)
    found += (Event(Moment(0), row.pop("subject"), "", events.Noted("hunt", row)) for row in hunts)
    found += (Event(Moment(row.pop("at")), "", "", events.Noted("quiz", row)) for row in ratings)
    return found


def _state_of(round_: Row, attempts: list[Row], details: list[Row]) -> Iterator[Fact]:
    def detail(name: str) -> dict[str, float]:
        return {row["key"]: row["value"] for row in details if row["name"] == name}

    spent = {_challenge_of(row): row["seconds"] for row in attempts if row["seconds"]}
    spent |= detail("spent")
    seconds = round_["elapsed"]
    lapsed = round_["running"] and _named_for(round_) != "mock"
    yield events.ClockSet(max([seconds, *spent.values()]) if lapsed else seconds, spent)
    if lapsed:  # Nothing says how much of the time since it was started was work.
        yield events.Untimed(_named_for(round_))
    for level, opened in ({"1": round_["hints"]} | detail("later_hints")).items():
        if opened:
            yield events.Hinted(int(level), int(opened))
    if round_["saw_reference"]:
        yield events.Revealed()
    if detail("ended"):
        yield events.Ended()


def _carried(row: Row, subject: str) -> Event:
    fields = {name: row[name] for name in ("status", "code", "score", "seconds", "hints")} | {
        "challenge": _challenge_of(row),
        "aside": row["challenge"].startswith("hunt:"),
        "saw_reference": bool(row["saw_reference"]),
        "missed": row["missed"].split(),
        "missed_stretch": row["missed_stretch"].split(),
    }
    return Event(Moment(row["at"]), subject, row["round"], events.Carried(fields))


def _challenge_of(attempt: Row) -> str:
    return str(attempt["challenge"]).removeprefix("hunt:")


def _named_for(round_: Row) -> str:
    """A subject was a challenge's id, "<challenge>_<date>" for a hunt, or "mock_<date>"."""
    return str(round_["subject"]).partition("_")[0]


def _rows(database: sqlite3.Connection, table: str) -> list[Row]:
    columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
    rows = database.execute(f"SELECT * FROM {table} ORDER BY rowid") if columns else ()
    return [dict(zip(columns, row, strict=True)) for row in rows]

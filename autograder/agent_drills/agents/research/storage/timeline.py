"""A run's stored spans, laid out for drawing: each call under its node, on one axis of time."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

from agent_drills.agents.research.storage.home import Home


@dataclass(frozen=True)
class Bar:
    """`left` and `width` are shares of the time worked. A wait for approval takes up none."""

    name: str
    step: str
    is_call: bool
    milliseconds: float
    tokens: int | None  # None for a node, and for a model call that failed.
    cost_cents: float | None
    error: str | None
    left: float
    width: float


def timeline(home: Home, run_id: str) -> list[Bar]:
    spans = home.query("SELECT * FROM spans WHERE run = ? ORDER BY start_ns, rowid", run_id)
    offsets, worked = _offsets(spans)
    # A node that was killed left no span, and its calls then stand by themselves.
    places = {span["id"]: place for place, span in enumerate(spans)}
    order = sorted(range(len(spans)), key=lambda at: places.get(spans[at]["parent"], at))
    return [_bar(spans[at], offsets[at], max(worked, 1)) for at in order]


def _offsets(spans: Sequence[sqlite3.Row]) -> tuple[list[int], int]:
    offsets, idle, busy_until = [], 0, 0
    for span in spans:
        idle += max(span["start_ns"] - busy_until, 0)
        offsets.append(span["start_ns"] - idle)
        busy_until = max(busy_until, span["end_ns"])
    return offsets, busy_until - idle


def _bar(span: sqlite3.Row, offset: int, worked: int) -> Bar:
    attributes = json.loads(span["attributes"])
    counts = [value for key, value in attributes.items() if key.startswith("gen_ai.usage.")]
    duration = span["end_ns"] - span["start_ns"]
    return Bar(
        name=span["name"],
        step=attributes["research.step"],
        is_call="gen_ai.operation.name" in attributes,
        milliseconds=duration / 1e6,
        tokens=sum(counts) if counts else None,
        cost_cents=attributes.get("research.cost_cents"),
        error=span["error"],
        left=offset / worked,
        width=duration / worked,
    )

"""What the engine's web worker calls, in place of a Jupyter server.

The page keeps the learner's files and the record, and copies them here before each call.
"""

import json
import pickle
import sqlite3
from base64 import b64decode, b64encode
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from agent_drills.errors import DrillsError
from agent_drills.exercises.assigned import assigned, write_handout
from agent_drills.exercises.checker import checker
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.running.browser import packages
from agent_drills.grading.running.browser.runner import NotRunYet, ReplayingRunner
from agent_drills.panel.html import stylesheet
from agent_drills.panel.messages import Request
from agent_drills.panel.panels import Panels
from agent_drills.practice.store import event_of, store_of
from agent_drills.site.runtime import WORKSPACE, place_given_files
from agent_drills.workspace import transfer
from agent_drills.workspace.files import Workspace
from agent_drills.workspace.scaffold import write_notebooks
from agent_drills.workspace.settings import load_contents, read_settings

_ZIP = Path("/tmp/transfer.zip")


class Engine:
    def __init__(self, fetchable: str) -> None:
        packages.offer(fetchable.split())
        place_given_files()
        self._runner = checker().runner = ReplayingRunner()
        self._workspace = Workspace(WORKSPACE, load_contents(WORKSPACE).catalog)
        self._panels = Panels(WORKSPACE)
        self._store = store_of(WORKSPACE)
        self._kept = 0
        """How many of the record's rows came from the page. Any more are new."""

    def call(self, question: str) -> str:
        """Both are JSON: `Question` and `Answer` in `workbench/src/site/protocol.ts`."""
        asked = json.loads(question)
        self._take_rows(asked["rows"])
        self._runner.forget()
        for run in asked["runs"]:
            self._runner.tell(b64decode(run["job"]), run["lines"])
        answer: dict[str, object]
        try:
            answer = {"result": self._do(*asked["task"])}
        except NotRunYet as needed:
            pickled = ((job, b64encode(pickle.dumps(job)).decode()) for job in needed.jobs)
            answer = {"jobs": [{"checks": j.check_file.path, "job": text} for j, text in pickled]}
        except packages.NotFetchedYet as needed:
            answer = {"fetch": needed.module}
        except DrillsError as error:
            answer = {"fault": str(error)}
        return json.dumps(answer | {"rows": self._rows("SELECT *")})

    def _do(self, *task: Any) -> object:
        match task:
            case ["open"]:
                self._write_the_workspace()
                return {"css": stylesheet(), "handout": self._workspace.is_handout}
            case ["serve", path, request]:
                return asdict(self._panels.serve(path, Request.model_validate(request)))
            case ["warm up", path]:
                for question in self._panels.questions_in(WORKSPACE / path):
                    checker().load(question)
            case ["export"]:
                transfer.export(self._workspace, _ZIP)
            case ["hand in"]:
                transfer.hand_in(self._workspace, _ZIP)
            case ["import"]:
                return transfer.take_in(self._workspace, _ZIP)
        return None

    def _write_the_workspace(self) -> None:
        if not (settings := read_settings(WORKSPACE)).course:
            write_notebooks(WORKSPACE, list(self._workspace.catalog))
            return
        every = load_catalog(WORKSPACE / name for name in settings.own_folders)
        write_handout(WORKSPACE, [assigned(name, every) for name in settings.challenges])

    def _take_rows(self, rows: list[list[Any]] | None) -> None:
        """They have our own new rows among other tabs'. None if the page could not keep those."""
        if rows:
            self._rows("DELETE")
            self._store.add_events(map(event_of, rows))
            self._kept += len(rows)

    def _rows(self, verb: str) -> list[Any]:
        """Does this to the new rows."""
        if self._store.record.length == self._kept:
            return []
        with closing(sqlite3.connect(self._store.path)) as database, database:
            found = database.execute(f"{verb} FROM events WHERE number > ?", [self._kept])
            return [row[1:] for row in found]

"""Finds the panel for a notebook that is open in the browser, within the server's root."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from agent_drills.errors import DrillsError
from agent_drills.exercises.kind import (
    exercise_types,
    one_off_types,
    setting_in,
    workspace_around,
    workspace_folder,
)
from agent_drills.exercises.question import Question
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.trust import is_trusted
from agent_drills.panel.messages import Reply, Request, View
from agent_drills.panel.panel import ExercisePanel, Panel, panel_for
from agent_drills.workspace.calls import Call, Setting, StatusCall, call_in
from agent_drills.workspace.files import START_PAGE, Workspace, is_workspace
from agent_drills.workspace.settings import SETTINGS_FILE, find_own_folder, read_settings


class Panels:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._lock = threading.Lock()
        self._open: dict[Path, tuple[object, Panel]] = {}
        """By the notebook's file, each with what it was made from."""

    def serve(self, path: str, request: Request) -> Reply:
        """`path` is a notebook, a file of an exercise, or a workspace for its home page."""
        try:
            if request.page is None and (found := self._exercise_around(path)):
                return self._serve_folder(*found, request)
            if request.page is None:
                return self._serve_home(self._inside(self._root / path / START_PAGE), request)
            known: list[type[Call]] = [StatusCall, *exercise_types()]
            if (call := call_in(request.page.submission, known)) is None:
                return Reply()
            return self._panel(self._inside(self._root / path), call).serve(request)
        except (DrillsError, OSError) as error:
            return Reply(View("agent-drills", [], notes=[str(error)]))

    def questions_in(self, path: Path) -> Sequence[Question]:
        """Of a notebook or a folder that has been served."""
        _, panel = self._open.get(path, (None, None))
        return panel.exercise.questions if isinstance(panel, ExercisePanel) else ()

    def _exercise_around(self, path: str) -> tuple[Path, Setting] | None:
        inside = self._inside(self._root / path / START_PAGE).parent
        for folder in (inside, *inside.parents):
            if folder.is_relative_to(self._root) and (setting := setting_in(folder)):
                return folder, setting
        return None

    def _serve_folder(self, folder: Path, setting: Setting, request: Request) -> Reply:
        around = workspace_around(setting, folder)
        own = (
            os.path.relpath(around / n, folder.parent) for n in read_settings(around).own_folders
        )
        reply = self._panel(folder, setting.model_copy(update={"challenges": tuple(own)})).serve(
            request
        )
        name = folder.relative_to(self._root).as_posix().removeprefix(".")
        return replace(reply, view=reply.view and replace(reply.view, folder=name))

    def _serve_home(self, start: Path, request: Request) -> Reply:
        if (
            not (start.parent.is_dir() and is_workspace(start.parent))
            or (settings := read_settings(start.parent)).course
        ):
            return Reply()
        return self._panel(start, StatusCall(challenges=settings.own_folders)).serve(request)

    def _panel(self, path: Path, call: Call) -> Panel:
        folders = self._own_folders(path.parent, call)
        patterns = ("challenge.toml", "*/challenge.toml")
        manifests = (found for folder in folders for p in patterns for found in folder.glob(p))
        made_from = call, [(manifest, manifest.stat().st_mtime_ns) for manifest in manifests]
        with self._lock:
            if path not in self._open or self._open[path][0] != made_from:
                self._open[path] = made_from, self._new_panel(path, call, folders)
            return self._open[path][1]

    def _new_panel(self, path: Path, call: Call, folders: list[Path]) -> Panel:
        around = workspace_folder(call, path.parent)
        if isinstance(call, Setting) and path.is_dir():
            around = workspace_around(call, path)
        workspace = Workspace(around, load_catalog(folders))
        one_offs = (found.folder_name for found in one_off_types())
        for used in (
            workspace.store.path,
            *(workspace.folder / n for n in (SETTINGS_FILE, *one_offs)),
        ):
            self._inside(used)
        panel = panel_for(workspace, call, path)
        panel.warm_up()
        return panel

    def _own_folders(self, folder: Path, call: Call) -> list[Path]:
        folders = [find_own_folder(name, folder).resolve() for name in call.own_folders]
        for own in folders:
            if not own.is_relative_to(self._root) and not is_trusted(own):
                raise DrillsError(
                    "This notebook's challenge is outside the folder that Jupyter serves. To allow "
                    "it, run `drills init DIR --challenges FOLDER` once."
                )
        return folders

    def _inside(self, path: Path) -> Path:
        try:
            resolved = path.resolve()
        except (ValueError, RuntimeError):  # A null byte, or a loop of links.
            raise DrillsError("This notebook's path cannot be used.") from None
        if not resolved.parent.is_relative_to(self._root):
            raise DrillsError(
                "This workspace is outside the folder that Jupyter serves, so the workbench leaves "
                "it alone. Open it with `drills lab DIR`, or run the notebook's own cells."
            )
        return resolved

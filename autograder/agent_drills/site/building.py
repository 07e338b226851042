"""Writes a site's files: JupyterLite, Pyodide, our packages and the workbench."""

import json
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from agent_drills.basics.files import read_text, write_atomically
from agent_drills.basics.tables import Table
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.site import wheels
from agent_drills.site.contents import engine_files
from agent_drills.site.fetching import pyodide_folder
from agent_drills.workspace.lab import FRONT_END, SETTINGS

_RECORD = "agent-drills-site.json"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_UNUSED_ADDONS = (
    *("archive", "contents", "icons", "report", "serve", "translation", "workspaces"),
    *(f"jupyterlite-pyodide-kernel-{name}" for name in ("lock", "piplite", "pyodide")),
)
_AUTOSAVE_SECONDS = 2
_START_KERNEL = "/lib/python3.14/site-packages/agent_drills/site/runtime/start_kernel.py"


class _Record(Table):
    format: Literal[1] = 1
    files: tuple[str, ...]
    """All that we wrote. Anything else in the folder, such as a CNAME, is the user's."""


def write_site(out: Path, challenges: Sequence[Challenge], is_handout: bool = False) -> None:
    """It takes the place of an earlier site in `out`, of which no file stays."""
    earlier = _earlier_files(out)
    engine = engine_files(challenges, is_handout)
    with TemporaryDirectory(prefix="drills-site-") as scratch:
        built = Path(scratch, "built")
        _build(Path(scratch), built, engine)
        files = sorted(p.relative_to(built).as_posix() for p in built.rglob("*") if p.is_file())
        out.mkdir(parents=True, exist_ok=True)
        # First with the old names too, so that a run that is stopped leaves none unlisted.
        _write_record(out, [*files, *earlier])
        for name in earlier:
            (out / name).unlink(missing_ok=True)
        shutil.copytree(built, out, dirs_exist_ok=True)
        _write_record(out, files)


def _build(scratch: Path, built: Path, engine: wheels.Files) -> None:
    extensions = [wheels.kernel_extension(), FRONT_END / "labextensions" / "agent-drills"]
    pyodide, runtime = pyodide_folder(), scratch / "python"
    shutil.copytree(Path(__file__).with_name("static"), runtime)
    for name in _PYODIDE_FILES:
        shutil.copy(pyodide / name, runtime)
    about = json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"]
    lock, modules = wheels.write_packages(runtime, engine, about)
    overrides = json.loads(read_text(SETTINGS / "labconfig" / "default_setting_overrides.json"))
    overrides["@jupyterlab/docmanager-extension:plugin"] = {"autosaveInterval": _AUTOSAVE_SECONDS}
    options = {
        "output_dir": str(built),
        "apps": ["lab"],
        "federated_extensions": list(map(str, extensions)),
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "disable_addons": _UNUSED_ADDONS,
    }
    for name, content in {
        "jupyter_lite_config.json": {"LiteBuildConfig": options},
        "jupyter-lite.json": _page_settings(lock, modules),
        "overrides.json": overrides,
    }.items():
        write_atomically(scratch / name, json.dumps(content))
    command = [sys.executable, "-m", "jupyterlite_core", "build"]
    run = subprocess.run(command, cwd=scratch, capture_output=True, text=True, errors="replace")
    if run.returncode:
        raise DrillsError(f"JupyterLite could not be built:\n{run.stderr[-2000:]}")
    runtime.rename(built / "python")
    (built / ".nojekyll").touch()  # Or GitHub Pages would leave out names that begin with "_".


def _page_settings(lock: str, modules: list[str]) -> object:
    kernel = {
        "pyodideUrl": "./python/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "lockFileURL": f"./python/{lock}",
            "packages": [*wheels.KERNEL_NEEDS, wheels.ENGINE],
            "env": {"PYTHONSTARTUP": _START_KERNEL},
        },
    }
    page = {
        "appName": "agent-drills",
        "agentDrillsSite": {"lock": lock, "modules": modules},
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
        "disabledExtensions": [
            # It would clear the notebooks, and not the progress that belongs to them.
            "@jupyterlite/application-extension:clear-browser-data",
            # We follow `?path=` ourselves, with no file browser to crowd the workbench.
            "@jupyterlite/application-extension:opener",
        ],
    }
    return {"jupyter-lite-schema-version": 0, "jupyter-config-data": page}


def _earlier_files(out: Path) -> list[str]:
    with suppress(DrillsError, ValueError):
        names = _Record.model_validate_json(read_text(out / _RECORD)).files
        return [name for name in names if out.resolve() in (out / name).resolve().parents]
    if out.exists() and any(not path.name.startswith(".") for path in out.iterdir()):
        raise DrillsError(f"{out} holds other files, which would be published. Name a new folder.")
    return []


def _write_record(out: Path, files: list[str]) -> None:
    write_atomically(out / _RECORD, _Record(files=tuple(dict.fromkeys(files))).model_dump_json())

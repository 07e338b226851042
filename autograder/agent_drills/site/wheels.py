"""The site's Python packages, and the lock file by which Pyodide loads them.

They are the installed ones, packed again, so that the site has the versions that grade here.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from email import message_from_bytes
from importlib.metadata import PackageNotFoundError, distribution, version
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from agent_drills.errors import DrillsError
from agent_drills.site.fetching import PYTHON, browser_wheel

ENGINE = "agent-drills"
KERNEL_NEEDS = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")
_ENGINE_NEEDS = (
    *("click", "jinja2", "markdown-it-py", "platformdirs", "pydantic", "pytest", "tomlkit"),
)
_ON_DEMAND = ("anthropic", "numpy", "rich")
_ANY_VERSION = ("numpy",)
_COMPILED = ("pydantic-core", "jiter")
_NEEDLESS = ("psutil",)
_HOW_TO_INSTALL = 'In the agent-drills folder, run: pip install -c constraints.txt ".[site]"'
_BROWSER = {
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "platform_machine": "wasm32",
    "os_name": "posix",
    "python_version": PYTHON,
    "python_full_version": f"{PYTHON}.0",
    "extra": "",
}

Files = Mapping[str, bytes]


def write_packages(folder: Path, engine: Files, lock_info: object) -> tuple[str, list[str]]:
    """Gives the lock file's name, and the modules that can be fetched."""
    requires = "".join(f"Requires-Dist: {name}\n" for name in _ENGINE_NEEDS)
    about = f"Metadata-Version: 2.1\nName: {ENGINE}\nVersion: {version(ENGINE)}\n{requires}"
    ours = _zipped({**engine, f"agent_drills-{version(ENGINE)}.dist-info/METADATA": about.encode()})
    packages: dict[str, dict[str, Any]] = {}
    waiting = [ENGINE, *KERNEL_NEEDS, *_ON_DEMAND]
    while waiting:
        if (name := waiting.pop()) not in packages:
            wheel = ours if name == ENGINE else _wheel_of(name)
            packages[name] = entry = _entry(name, wheel)
            (folder / entry["file_name"]).write_bytes(wheel)
            waiting += entry["depends"]
    lock = json.dumps({"info": lock_info, "packages": packages}).encode()
    (folder / (name := f"lock-{hashlib.sha256(lock).hexdigest()[:12]}.json")).write_bytes(lock)
    return name, sorted(module for entry in packages.values() for module in entry["imports"])


def _wheel_of(name: str) -> bytes:
    if name in _ANY_VERSION:
        return browser_wheel(name).read_bytes()
    for wheel in kernel_extension().glob(f"static/pypi/{name.replace('-', '_')}-*.whl"):
        return wheel.read_bytes()
    try:
        installed = distribution(name)
    except PackageNotFoundError:  # Only a browser needs it.
        return browser_wheel(name).read_bytes()
    if name in _COMPILED:
        return browser_wheel(f"{name}=={installed.version}").read_bytes()
    # What is compiled in the others only makes them faster. The rest of a dist-info is this
    # computer's.
    kept = (
        file
        for file in installed.files or ()
        if file.parts[0] != ".."
        and file.suffix not in (".pyc", ".so", ".pyd")
        and file.name not in ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json")
    )
    return _zipped({file.as_posix(): file.read_binary() for file in kept})


def kernel_extension() -> Path:
    """The JupyterLab extension of Pyodide's kernel, which has its Python packages too."""
    if find_spec("jupyterlite_core") is None or find_spec("jupyterlite_pyodide_kernel") is None:
        raise DrillsError(f"A site needs JupyterLite. {_HOW_TO_INSTALL}")
    files = distribution("jupyterlite-pyodide-kernel").files or ()
    return next(Path(f.locate()).resolve().parent for f in files if f.name == "install.json")


def _entry(name: str, wheel: bytes) -> dict[str, Any]:
    """The file's name has its digest, so that no cache can mix two builds of a site."""
    digest = hashlib.sha256(wheel).hexdigest()
    with ZipFile(BytesIO(wheel)) as archive:
        paths = archive.namelist()
        about = next(p for p in paths if p.count("/") == 1 and p.endswith(".dist-info/METADATA"))
        metadata = message_from_bytes(archive.read(about))
    tops = {path.partition("/")[0].removesuffix(".py") for path in paths}
    stem = f"{name.replace('-', '_')}-{metadata['Version']}-0{digest[:12]}"
    return {
        "name": name,
        "version": metadata["Version"],
        "file_name": f"{stem}-py3-none-any.whl",
        "sha256": digest,
        "install_dir": "site",
        "package_type": "package",
        "imports": sorted(filter(str.isidentifier, tops)),
        "depends": sorted(set(_needed(metadata.get_all("Requires-Dist", ())))),
    }


def _needed(requirements: Iterable[str]) -> Iterator[str]:
    for requirement in map(Requirement, requirements):
        applies = requirement.marker is None or requirement.marker.evaluate(_BROWSER)
        if applies and (name := canonicalize_name(requirement.name)) not in _NEEDLESS:
            yield name


def _zipped(files: Files) -> bytes:
    """With no dates, so that the same files give the same bytes."""
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)
    return buffer.getvalue()

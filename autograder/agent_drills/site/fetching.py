"""Downloads what a site needs and pip has not installed, once, into the user's cache."""

import hashlib
import os
import subprocess
import sys
import tarfile
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from platformdirs import user_cache_path

from agent_drills.errors import DrillsError

PYODIDE = "314.0.8"
"""The release that jupyterlite-pyodide-kernel, as pyproject.toml bounds it, is made for."""
PYTHON = "3.14"
_PLATFORM = "pyemscripten_2026_0_wasm32"
_SHA512 = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="


def pyodide_folder() -> Path:
    """From Pyodide's own package on npm, which needs no Node.js to unpack."""
    folder = _cache() / "pyodide"
    if folder.exists():
        return folder
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    url = f"{registry}/pyodide/-/pyodide-{PYODIDE}.tgz"
    try:
        with urlopen(url, timeout=120) as response:
            packed = response.read()
    except OSError as error:
        raise DrillsError(f"Pyodide could not be downloaded from {url}: {error}.") from None
    if b64encode(hashlib.sha512(packed).digest()).decode() != _SHA512:
        raise DrillsError(f"{url} is not the file that Pyodide published.")
    with TemporaryDirectory(dir=_cache()) as scratch, tarfile.open(fileobj=BytesIO(packed)) as tar:
        tar.extractall(scratch, filter="data")
        Path(scratch, "package").rename(folder)
    return folder


def browser_wheel(requirement: str) -> Path:
    folder = _cache() / "".join(c if c.isalnum() else "-" for c in requirement)
    if not folder.exists():
        with TemporaryDirectory(dir=_cache()) as scratch:
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            command += ["--only-binary=:all:", "--platform", _PLATFORM, "--python-version", PYTHON]
            command += ["--dest", str(Path(scratch, "wheel")), requirement]
            if (pip := subprocess.run(command, capture_output=True, text=True)).returncode:
                raise DrillsError(
                    f"{requirement} could not be downloaded for the browser. If it has no such "
                    f"build, install with `-c constraints.txt`.\n{pip.stderr.strip()}"
                )
            Path(scratch, "wheel").rename(folder)
    return next(folder.glob("*.whl"))


def _cache() -> Path:
    return user_cache_path("agent-drills", False, f"site-{PYODIDE}", ensure_exists=True)

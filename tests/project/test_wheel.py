"""The wheel works outside the checkout, where the references lie beside pydantic."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from support.answers import RIGHT, fill_in, on_unknown_tool
from support.confinement import CONFINES

PROJECT = Path(__file__).parents[2]


def test_init_and_grade_from_a_wheel(tmp_path):
    [wheel] = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])
    environment = tmp_path / "env"
    venv.create(environment, symlinks=sys.platform != "win32")
    scripts, packages = (
        Path(sysconfig.get_path(name, "venv", vars={"base": environment}))
        for name in ("scripts", "purelib")
    )
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))  # Without the checkout.

    def drills(*arguments):
        command = [scripts / "python", "-m", "agent_drills", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).stdout

    drills("init", "work")
    assert len(list((tmp_path / "work").iterdir())) > 16
    fill_in(tmp_path / "work" / "01_tool_dispatcher.ipynb", RIGHT)
    reference = packages / "agent_drills_solutions" / "c01_tool_dispatcher.py"
    assert reference.exists()
    (tmp_path / "peeks.py").write_text(on_unknown_tool(f"open({str(reference)!r}).close()"))
    solved, *untouched, peeks = json.loads(drills("grade", "work", "peeks.py", "--json", "-"))[
        "results"
    ]
    assert solved["status"] == "passed"
    assert {result["status"] for result in untouched} == {"not_started"}
    assert peeks["status"] == "failed" or not CONFINES

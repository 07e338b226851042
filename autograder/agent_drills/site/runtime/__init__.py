"""The Python that runs only in the site, in its web workers and its kernels."""

import shutil
from pathlib import Path

WORKSPACE = Path("/workspace")
GIVEN = Path(__file__).with_name("given")
"""In a built site: the workspace's settings and own challenges, which are not the learner's."""


def place_given_files(folder: Path = WORKSPACE) -> None:
    folder.mkdir(exist_ok=True)
    if GIVEN.exists():
        shutil.copytree(GIVEN, folder, dirs_exist_ok=True)

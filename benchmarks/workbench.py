"""How long a repeated Check takes in the workbench: from the click until its verdict is painted.

In real JupyterLab and Chromium, for each reference and for a known wrong answer, against one run
of plain pytest on the same checks.
"""

import os
import sys
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from learner import pytest_seconds

from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.mistakes import read_mistakes, wrong_code

AIM_MS = 200
TIME_A_CHECK = """() => new Promise((resolve) => {
    const check = document.querySelector("#agent-drills-workbench .drills-check-button");
    const observer = new MutationObserver(() => {
        if (check.ariaDisabled === "true") return;  // It is enabled once the verdict is in place.
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    });
    observer.observe(check, { attributeFilter: ["aria-disabled"] });
    const began = performance.now();
    check.click();
})"""


def check_ms(notebook: Any, code: str, status: str, repeats: int) -> float:
    notebook.write(code)
    times = [notebook.page.evaluate(TIME_A_CHECK) for _ in range(repeats + 1)]
    notebook.bench.locator(f".drills-outcome .drills-verdict.drills-{status}").wait_for()
    return float(median(times[1:]))  # The first may still be loading the checks.


def failing_code(challenge: Challenge) -> str:
    """The first known one that misses a core rule of the first level."""
    rules = {rule.id for rule in challenge.rules if rule.tier == "core" and rule.level == 1}
    mistake = next(mistake for mistake in read_mistakes(challenge) if mistake.rule in rules)
    return wrong_code(challenge, mistake)


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--repeats", default=9, show_default=True)
def main(ids: tuple[str, ...], repeats: int) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or pytest would compile its checks each time.
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    jupyter = import_module("support.jupyter")  # The tests' JupyterLab and browser.
    challenges = [c for c in load_catalog().select(ids) if not c.install_advice]
    all_ms = []
    with (
        TemporaryDirectory() as folder,
        jupyter.running_lab(Path(folder)) as lab,
        jupyter.running_browser() as browser,
    ):
        page = browser.new_page()
        click.echo(f"{'':24}{'passing':>9}{'failing':>9}{'pytest':>9}  passing / pytest")
        for challenge in challenges:
            notebook = lab.open(page, f"{challenge.stem}.ipynb")
            notebook.bench.get_by_role("timer").wait_for()
            passing = check_ms(notebook, challenge.reference, "passed", repeats)
            failing = check_ms(notebook, failing_code(challenge), "failed", repeats)
            lab.end_sessions(page)
            plain = pytest_seconds(challenge, Path(folder), 3) * 1000
            times = "".join(f"{ms:6.0f} ms" for ms in (passing, failing, plain))
            click.echo(f"{challenge.id:24}{times}  {passing / plain:.2f}")
            all_ms += [passing, failing]
    within = sum(ms <= AIM_MS for ms in all_ms)
    click.echo(f"Median {median(all_ms):.0f} ms. {within} of {len(all_ms)} are within {AIM_MS} ms.")


if __name__ == "__main__":
    main()

"""The site in Chromium: its start against stock JupyterLite's, its size, and a repeated Check.

Stock JupyterLite has the same Pyodide and packages here, from the same server, and no workbench.
"""

import gzip
import json
import shutil
import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from workbench import check_ms

from agent_drills.grading.challenge import load_catalog
from agent_drills.site.building import write_site

USUAL = ("tool-dispatcher", "agent-loop", "chunker", "mcp-server", "job-queue")
FIRST_CELL = """async () => {
    await jupyterapp.restored;
    const {commands} = jupyterapp;
    const notebook = await commands.execute("notebook:create-new", {kernelName: "python"});
    await notebook.sessionContext.ready;
    await notebook.sessionContext.session.kernel.requestExecute({code: "1 + 1"}).done;
}"""


def write_stock(ours: Path, stock: Path) -> None:
    shutil.copytree(ours, stock)
    settings = json.loads((stock / "jupyter-lite.json").read_bytes())
    page = settings["jupyter-config-data"]
    page["federated_extensions"] = [
        one for one in page["federated_extensions"] if one["name"] != "agent-drills"
    ]
    [kernel] = page["litePluginSettings"].values()
    del kernel["loadPyodideOptions"]["env"]
    kernel["loadPyodideOptions"]["packages"].remove("agent-drills")
    (stock / "jupyter-lite.json").write_text(json.dumps(settings), encoding="utf-8")


def first_cell_seconds(page: Any, url: str) -> float:
    began = time.perf_counter()
    page.goto(f"{url}lab/index.html")
    page.wait_for_function("() => window.jupyterapp")
    page.evaluate(FIRST_CELL)
    return time.perf_counter() - began


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--repeats", default=9, show_default=True)
def main(ids: tuple[str, ...], repeats: int) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    jupyter, site = import_module("support.jupyter"), import_module("support.site")
    challenges = load_catalog().select(ids or USUAL)
    with TemporaryDirectory() as root, site.serving(root) as (url, asked):
        write_site(ours := Path(root, "ours"), list(load_catalog()))
        site.expose_the_app(ours)
        write_stock(ours, Path(root, "stock"))
        with jupyter.running_browser() as browser:
            stock = first_cell_seconds(browser.new_page(), f"{url}stock/")
        asked.clear()
        with jupyter.running_browser() as browser:
            page, began = browser.new_page(), time.perf_counter()
            notebook = site.SitePage.open(page, f"{url}ours/", f"{challenges[0].stem}.ipynb")
            ready = time.perf_counter() - began
            click.echo(f"Ready in {ready:.1f} s, against {stock:.1f} s: {ready / stock:.2f} times.")
            check_ms(notebook, challenges[0].reference, "passed", 1)
            size = sum(len(gzip.compress(p.read_bytes())) for p in set(asked) if p.is_file())
            click.echo(f"{size / 1e6:.1f} MB, compressed, came before the first verdict.")
            in_site = []
            for challenge in challenges:
                notebook.go_to(f"{challenge.stem}.ipynb", challenge.title)
                in_site.append(check_ms(notebook, challenge.reference, "passed", repeats))
        with jupyter.running_lab(Path(root)) as lab, jupyter.running_browser() as browser:
            page, ratios = browser.new_page(), []
            for challenge, there in zip(challenges, in_site, strict=True):
                notebook = lab.open(page, f"{challenge.stem}.ipynb")
                notebook.bench.get_by_role("timer").wait_for()
                here = check_ms(notebook, challenge.reference, "passed", repeats)
                lab.end_sessions(page)
                ratios.append(there / here)
                click.echo(f"{challenge.id:24}{there:5.0f} ms, installed {here:4.0f} ms")
    click.echo(f"A Check takes {median(ratios):.2f} times as long, and at most {max(ratios):.2f}.")


if __name__ == "__main__":
    main()

"""Whether the site, in Chromium, gives each sample answer the verdict that it gets here."""

import sys
from collections import Counter
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from agent_drills.basics.files import read_text
from agent_drills.basics.threads import side_by_side
from agent_drills.grading.answers import Answer, answer_from_code, answer_from_files
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import read_mistakes, wrong_code
from agent_drills.grading.projects import Files, reference_files, right_files, wrong_files
from agent_drills.site.building import write_site

NEEDS_AN_INSTALL = "approval-graph"


def samples_of(challenge: Challenge) -> Mapping[str, str | Files]:
    """The reference is first, since its pass opens every level."""
    paths, mistakes = challenge.right_paths, read_mistakes(challenge)
    if challenge.is_project:
        folders = {path.name: right_files(challenge, path) for path in paths}
        folders |= {mistake.name: wrong_files(challenge, mistake) for mistake in mistakes}
        return {"the reference": reference_files(challenge)} | folders
    right = {path.name: read_text(path) for path in paths}
    wrong = {mistake.name: wrong_code(challenge, mistake) for mistake in mistakes}
    return {"the reference": challenge.reference} | right | wrong


def answer_of(challenge: Challenge, sample: str | Files) -> Answer:
    if isinstance(sample, str):
        return answer_from_code(challenge, sample)
    return answer_from_files(challenge, sample, "the sample")


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
def main(ids: tuple[str, ...]) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    jupyter, site = import_module("support.jupyter"), import_module("support.site")
    catalog = load_catalog()
    chosen = catalog.select(ids) if ids else catalog.with_projects
    challenges = [c for c in chosen if c.id != NEEDS_AN_INSTALL]
    samples = [(c, name, code) for c in challenges for name, code in samples_of(c).items()]
    with Grader() as grader:
        answers = (answer_of(challenge, code) for challenge, _, code in samples)
        native = [site.outcomes(result) for result in side_by_side(grader.grade, answers)]
    tally: Counter[str] = Counter()
    with (
        TemporaryDirectory() as root,
        site.serving(root) as (url, _),
        jupyter.running_browser() as browser,
    ):
        write_site(Path(root), catalog.with_projects)
        site.expose_the_app(Path(root))
        page = site.SitePage.open(browser.new_page(), url, f"{next(iter(catalog)).stem}.ipynb")
        for (challenge, name, code), here in zip(samples, native, strict=True):
            there = (page.grade_folder if challenge.is_project else page.grade)(challenge, code)
            for rule, met in here.items():
                found = None if isinstance(there, str) else there.get(rule)
                word = "not checked" if found is None else "agree" if found == met else "differ"
                tally[word] += 1
                if word != "agree":
                    click.echo(f"{word}: {challenge.id}, {rule} (met here: {met}), on {name}")
    click.echo(f"{len(samples):,} answers to {len(challenges)} exercises. Rules: {dict(tally)}")
    raise SystemExit(bool(tally["differ"]))


if __name__ == "__main__":
    main()

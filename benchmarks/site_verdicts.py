"""Whether the site, in Chromium, gives each sample answer the verdict that it gets here."""

import sys
from collections import Counter
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from agent_drills.basics.files import read_text
from agent_drills.basics.threads import side_by_side
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import Challenge, load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.mistakes import read_mistakes, wrong_code
from agent_drills.site.building import write_site

NEEDS_AN_INSTALL = "approval-graph"


def samples_of(challenge: Challenge) -> dict[str, str]:
    """The reference is first, since its pass opens every level."""
    right = {path.name: read_text(path) for path in challenge.right_paths}
    wrong = {mistake.name: wrong_code(challenge, mistake) for mistake in read_mistakes(challenge)}
    return {"the reference": challenge.reference} | right | wrong


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
def main(ids: tuple[str, ...]) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    jupyter, site = import_module("support.jupyter"), import_module("support.site")
    challenges = [c for c in load_catalog().select(ids) if c.id != NEEDS_AN_INSTALL]
    samples = [(c, name, code) for c in challenges for name, code in samples_of(c).items()]
    with Grader() as grader:
        answers = (answer_from_code(challenge, code) for challenge, _, code in samples)
        native = [site.outcomes(result) for result in side_by_side(grader.grade, answers)]
    tally: Counter[str] = Counter()
    with (
        TemporaryDirectory() as root,
        site.serving(root) as (url, _),
        jupyter.running_browser() as browser,
    ):
        write_site(Path(root), challenges)
        site.expose_the_app(Path(root))
        page = site.SitePage.open(browser.new_page(), url, f"{challenges[0].stem}.ipynb")
        for (challenge, name, code), here in zip(samples, native, strict=True):
            there = page.grade(challenge, code)
            for rule, met in here.items():
                found = None if isinstance(there, str) else there.get(rule)
                word = "not checked" if found is None else "agree" if found == met else "differ"
                tally[word] += 1
                if word != "agree":
                    click.echo(f"{word}: {challenge.id}, {rule} (met here: {met}), on {name}")
    click.echo(f"{len(samples):,} answers to {len(challenges)} challenges. Rules: {dict(tally)}")
    raise SystemExit(bool(tally["differ"]))


if __name__ == "__main__":
    main()

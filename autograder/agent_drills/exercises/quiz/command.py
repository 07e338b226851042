"""`drills quiz`."""

import shutil
import time
from pathlib import Path
from typing import Literal

import click

from agent_drills.basics.text import count, printable
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import id_and_folder, open_workspace
from agent_drills.errors import DrillsError
from agent_drills.exercises.quiz.deck import Card, Deck, Rating, rate, undo
from agent_drills.practice.progress import Progress


@click.command()
@click.argument("challenge_id", metavar="[ID]", required=False)
@workspace_argument
@click.option(
    "--count",
    "most",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="How many questions to ask at most.",
)
@click.option("--all", "early", is_flag=True, help="Also ask those that are not due yet.")
@challenges_option
def quiz(
    challenge_id: str | None,
    folder: Path | None,
    most: int,
    early: bool,
    own_folders: tuple[Path, ...],
) -> None:
    """Answer an interviewer's questions aloud, and rate yourself.

    They are about the challenges that you have passed, or only about ID. The better you knew an
    answer, the later its question comes back.
    """
    challenge_id, folder = id_and_folder(challenge_id, folder)
    workspace = open_workspace(folder, own_folders)
    if workspace.is_handout:
        raise DrillsError("This is a course's handout, which shows no debrief.")
    store, progress = workspace.store, workspace.progress()
    if challenge_id:
        challenge_id = workspace.catalog[challenge_id].id
        progress = Progress((progress.standing_of(challenge_id),))
    if not progress.passed:
        what = challenge_id or "a challenge"
        raise DrillsError(f"The quiz is about what you have passed. Pass {what} first.")
    deck = Deck.of(store.record, progress, time.time())
    cards = (deck.in_order if early else deck.due)[:most]
    rated = 0
    while rated < len(cards):
        card = cards[rated]
        heading = f"Question {rated + 1} of {len(cards)}: {card.question.challenge.title}"
        match _ask(heading, card, can_undo=rated > 0):
            case None:
                break
            case "undo":
                rated -= 1
                undo(store, cards[rated])
            case rating:
                rate(store, card, rating)
                rated += 1
        click.echo()
    deck = Deck.of(store.record, progress, time.time())
    done = f"{count(rated, 'answer')} rated. " if cards else ""
    advice = " --all asks them now." if deck.cards and not cards else ""
    click.echo(f"{done}{deck.words.capitalize()}.{advice}")


def _ask(heading: str, card: Card, can_undo: bool) -> Rating | Literal["undo"] | None:
    """None if the learner stops."""
    question, offers = card.question, card.offers(time.time())
    keys = {str(number): rating for number, rating in enumerate(offers, start=1)}
    menu = ", ".join(f"{key} {offers[rating].lower()}" for key, rating in keys.items())
    click.secho(printable(heading), dim=True)
    click.secho(_wrapped(question.text), bold=True)
    try:
        back = ", u undoes your last rating" if can_undo else ""
        prompt = f"Answer aloud. Then Enter shows the answer{back}, or q stops"
        typed = click.prompt(prompt, default="", show_default=False).strip().lower()
        if typed == "q":
            return None
        if typed == "u" and can_undo:
            return "undo"
        click.echo(f"\n{_wrapped(question.answer)}\n")
        choices = click.Choice([*keys, "q"], case_sensitive=False)
        return keys.get(click.prompt(f"{menu}, or q to stop", type=choices, show_choices=False))
    except click.Abort:  # Ctrl-C, or the end of the input.
        click.echo()
        return None


def _wrapped(markdown: str) -> str:
    """A block of code keeps its lines."""
    text, width = printable(markdown), min(shutil.get_terminal_size().columns - 1, 100)
    return text if "```" in text else click.wrap_text(text, width, preserve_paragraphs=True)

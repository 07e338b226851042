"""The quiz: an interviewer's questions, answered aloud, and rated by the learner."""

import time
from datetime import date

from agent_drills.exercises.exercise import Outcome, Tab
from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.quiz.deck import RATING_WORDS, Card, Deck, rate, undo
from agent_drills.practice.progress import Progress
from agent_drills.views.blocks import Banner, Box, Button, Prose, Span, Text, View, buttons
from agent_drills.workspace.files import Workspace

_EMPTY = "Pass a challenge, and the questions that an interviewer would ask about it come here."
_EARLY = (
    "Each challenge that you pass adds its questions. "
    "`drills quiz --all` asks them before they are due."
)


class Quiz(Kind):
    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        deck = Deck.of(workspace.store.record, progress, time.time())
        advice = Span("", in_terminal=" `drills quiz` asks them." if deck.due else "")
        return Summary(
            line=[f"Quiz: {deck.words}.", advice] if progress.passed else "",
            due=Span(f"Quiz: {deck.words}", opens="#quiz") if deck.due else "",
            step=Span("Quiz", opens="#quiz", in_terminal=""),
            tab=Tab("quiz", "Quiz", [*_view(deck), *_undo_line(deck.just_rated)]),
            json={"quiz": {"questions": len(deck.cards), "due": len(deck.due)}},
            done=len({date.fromtimestamp(at) for card in deck.cards for at, _ in card.ratings}),
        )

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        progress = workspace.progress()
        deck = Deck.of(workspace.store.record, progress, time.time())
        # Each only while it is on offer, so that a second press does nothing.
        if (last := deck.just_rated) and (action, value) == ("undo", _rating_id(last)):
            undo(workspace.store, last)
        for card in deck.due:
            for rating in RATING_WORDS:
                if (action, value) == (rating, str(card.question.number)):
                    rate(workspace.store, card, rating)
        return None


KIND = Quiz()


def _rating_id(card: Card) -> str:
    return f"{card.question.number} {len(card.ratings)}"


def _undo_line(card: Card | None) -> View:
    if card is None:
        return []
    said = Span(f"You rated the last one “{RATING_WORDS[card.ratings[-1][1]]}”.", tone="quiet")
    return [buttons(said, Button("Undo", "quiz.undo", _rating_id(card)))]


def _view(deck: Deck) -> View:
    if not deck.cards:
        return [Text(_EMPTY, "quiet")]
    if not deck.due:
        done = Banner("passed", "Done for now", f"{deck.words.capitalize()}.")
        return [done, Text(Span(_EARLY, markdown=True), "quiet")]
    question = deck.due[0].question
    offers = deck.due[0].offers(deck.now).items()
    ratings = (Button(words, f"quiz.{rating}", question.number) for rating, words in offers)
    answer: View = [
        Prose(question.answer),
        buttons(*ratings),
        Text("It comes back after the time on the button.", "quiet"),
    ]
    card: View = [
        Text(Span(question.text, tone="strong", markdown=True)),
        Text("Answer aloud, as you would to an interviewer.", "quiet"),
        Box("answer", answer, "Show the answer", key=f"answer-{question.number}"),
    ]
    return [Text(f"{question.challenge.title}, {deck.words}", "heading"), Box("question", card)]

"""What a student has written, for a person to read: their code, their notes and their documents."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_drills.course.attempts import Work
from agent_drills.course.downloads.download import HandIn
from agent_drills.course.keeping.readings import Readings
from agent_drills.course.keeping.store import digest_of


class Writing(NamedTuple):
    """Of one file. The last three are digests in the store, and may be empty."""

    challenge: str | None
    path: str
    content: str
    code: str = ""
    notes: str = ""
    is_attachment: bool = False


def writings_in(hand_in: HandIn, work: Work, readings: Readings) -> Iterator[Writing]:
    """The answers that count, and then each file that holds no answer."""
    counting = {(c.attempt.source, name): c.attempt.found for name, c in work.choices.items()}
    others = {}
    for delivery in hand_in.deliveries:
        reading = readings.of(delivery)
        for file in delivery.files:
            code, notes = reading.texts.get(file.path, ("", ""))
            for (source, challenge), found in counting.items():
                if (
                    source == delivery.source(file.path)
                    and found in reading.found
                    and found.started
                ):
                    yield Writing(challenge, file.path, file.content, found.code, notes)
            if file.attachment:
                others[file.attachment] = Writing(
                    None, file.path, file.attachment, is_attachment=True
                )
            elif file.path in reading.without_answer and (code or notes):
                others[file.content] = Writing(None, file.path, file.content, code, notes)
    yield from others.values()


def version_of(hand_in: HandIn | None) -> str:
    """It changes when a file is added or changed, and not when the same ones are given again."""
    contents = {file.content or file.attachment for file in hand_in.files} if hand_in else ()
    return "v" + digest_of(ascii(sorted(filter(None, contents))).encode())[:7]

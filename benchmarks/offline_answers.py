"""How often the offline assistant's reply holds the answer, on questions in SQuAD's format.

python benchmarks/offline_answers.py xquad.en.json [--half odd]

The file is SQuAD 1.1's JSON, or {"documents": {title: text}, "questions": [[question, answer]]}.
"""

import json
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.assistant.skills import SKILLS
from agent_drills.agents.models import open_model
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.documents import Documents

LONGEST_REPLY = 700
HALVES = {"all": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}


@click.command(help=__doc__.splitlines()[0])
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--half",
    type=click.Choice(list(HALVES)),
    default="all",
    help="Questions by their place, from 0: tune on one half, and report the other.",
)
def main(path: Path, half: str) -> None:
    articles, questions = read_squad(path)
    questions = questions[HALVES[half]]
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "articles")
        folder.mkdir()
        for title, text in articles.items():
            name = "".join(c if c.isalnum() else "_" for c in title)
            (folder / f"{name}.md").write_text(text, encoding="utf-8")
        documents = Documents(folder, cache=Path(scratch))
        assistant = Assistant(open_model("offline", None, SKILLS), documents, Parts())
        lengths, held = [], 0
        for question, answer in questions:
            assistant.forget()
            reply = assistant.reply(question).answer
            lengths.append(len(reply))
            held += answer in reply and len(reply) <= LONGEST_REPLY
    print(f"{held} of {len(questions)} replies hold the answer within {LONGEST_REPLY} characters.")
    longer = sum(length > LONGEST_REPLY for length in lengths)
    print(f"The median reply has {median(lengths):.0f}. Longer, and so misses: {longer}.")


def read_squad(path: Path) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The articles by title, and each question with its first answer."""
    file = json.loads(path.read_text(encoding="utf-8"))
    if "data" not in file:
        return file["documents"], file["questions"]
    articles = {
        a["title"]: "\n\n".join(p["context"] for p in a["paragraphs"]) for a in file["data"]
    }
    asked = (qa for a in file["data"] for p in a["paragraphs"] for qa in p["qas"])
    return articles, [(qa["question"], qa["answers"][0]["text"]) for qa in asked if qa["answers"]]


if __name__ == "__main__":
    main()

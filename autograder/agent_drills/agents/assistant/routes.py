"""The examples by which messages are routed, and two ways to turn text into a vector."""

import re
import zlib
from collections.abc import Callable

from agent_drills.errors import DrillsError

Embed = Callable[[str], list[float]]

# They show a way of asking, on no one subject, because the documents can be about anything.
EXAMPLES = {
    "tools": [
        "What is 12 * 7 + 5?",
        "Calculate 15% of 240",
        "How much is 81 divided by 9?",
        "How many are there?",
        "How much does it cost?",
        "What was the total?",
        "When was that?",
        "Who is in charge?",
        "Where can I find it?",
        "Look up the policy",
    ],
    "research": [
        "Why did it happen?",
        "Why is it going up, and why now?",
        "Explain why it changed",
        "Explain the causes and the effects",
        "What caused this problem?",
        "Compare these two options",
        "Compare this with last year",
        "Investigate the reasons behind this trend",
        "Research this topic and summarise the findings",
        "Summarize and analyse the evidence",
    ],
}

_DIMENSIONS = 1024
_TOKEN = re.compile(r"[^\W\d_]\w*|\d[\d.,]*|[*+/%^]")
_GLUE = frozenset(["a", "an", "and", "are", "in", "is", "it", "of", "the", "this", "to", "with"])


def open_embeddings(name: str) -> Embed:
    if name == "words":
        return embed_words
    if name == "minilm":
        from agent_drills.agents.assistant.minilm import MiniLM

        return MiniLM().embed
    raise DrillsError(f"There are no embeddings {name!r}. Use words or minilm.")


def embed_words(text: str) -> list[float]:
    """Which words `text` holds, with all numbers as one word. It knows nothing of meaning."""
    vector = [0.0] * _DIMENSIONS
    for token in set(_TOKEN.findall(text.lower())) - _GLUE:
        word = "0" if token[0].isdigit() else token
        # Unlike hash(), this is the same in every process.
        vector[zlib.crc32(word.encode()) % _DIMENSIONS] = 1.0
    return vector

"""What it costs to index and search documents, as ratios to one large Markdown file.

python benchmarks/documents.py
"""

import multiprocessing
import random
import resource
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_drills.agents.sources.documents import Documents

SIZE = 9_900_000
WORDS = [f"word{number}" for number in range(20_000)]


def paragraph(rng: random.Random) -> str:
    return " ".join(" ".join(rng.choices(WORDS, k=8)).capitalize() + "." for _ in range(3))


def table_row(rng: random.Random) -> str:
    cells = "".join(f"<td><b>{word}</b></td>" for word in rng.choices(WORDS, k=4))
    return f"<tr>{cells}</tr>\n"


def one_file(name: str, piece: Callable[[random.Random], str]) -> Callable[[Path], None]:
    def write(folder: Path) -> None:
        rng = random.Random(0)
        with (folder / name).open("w", encoding="utf-8") as file:
            while file.tell() < SIZE:
                file.write(piece(rng))

    return write


def many_files(folder: Path) -> None:
    rng = random.Random(0)
    for number in range(10_000):
        text = "\n\n".join(paragraph(rng) for _ in range(4))
        (folder / f"{number}.md").write_text(text, encoding="utf-8")


CASES = {
    "10 MB of Markdown": one_file("a.md", lambda rng: f"{paragraph(rng)}\n\n"),
    "10 MB of HTML prose": one_file("a.html", lambda rng: f"<p>{paragraph(rng)}</p>\n"),
    "10 MB of HTML table": one_file("a.html", table_row),
    "10 MB of CSV": one_file("a.csv", lambda rng: ",".join(rng.choices(WORDS, k=6)) + "\n"),
    "10,000 small files": many_files,
}


def measure(folder: Path) -> tuple[float, float, float, int]:
    """CPU seconds to index, to open again and to search, and the peak of memory."""
    marks = [time.process_time()]
    for _ in range(2):
        documents = Documents(folder, cache=folder / ".index")
        marks.append(time.process_time())
    assert documents.search("word1 word2 word3")
    search = time.process_time() - marks[2]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return marks[1] - marks[0], marks[2] - marks[1], search, peak


def main() -> None:
    print(f"{'':22}{'index':>8}{'ratio':>7}{'memory ratio':>14}{'open again':>12}{'search':>9}")
    results = []
    for name, write in CASES.items():
        with TemporaryDirectory() as scratch, multiprocessing.get_context("spawn").Pool(1) as pool:
            write(Path(scratch))
            results.append(pool.apply(measure, [Path(scratch)]))
        (index, again, search, peak), base = results[-1], results[0]
        ratios = f"{index / base[0]:7.1f}{peak / base[3]:14.1f}"
        print(f"{name:22}{index:6.2f} s{ratios}{again * 1000:9.0f} ms{search * 1000:6.0f} ms")


if __name__ == "__main__":
    main()

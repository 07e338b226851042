"""Prints a saved trace, with the time in UTC and the customer beside each event."""

import argparse
import json
import textwrap
from datetime import UTC, datetime
from pathlib import Path


def readable(line: str) -> str:
    details = json.loads(line)
    at = datetime.fromtimestamp(details.pop("at"), UTC)
    event = details.pop("event")
    margin = f"{at:%H:%M:%S}  {details.pop('customer')}  {event:<10}"
    text = "  ".join(f"{name}={value}" for name, value in details.items())
    wrapped = textwrap.fill(text, 100, initial_indent=margin, subsequent_indent=" " * len(margin))
    return f"{wrapped}\n" if event == "answer" else wrapped


def main() -> None:
    parser = argparse.ArgumentParser("python -m helpdesk.replay", description=__doc__)
    parser.add_argument("trace", type=Path, help="such as traces/1.jsonl")
    path = parser.parse_args().trace
    if not path.is_file():
        parser.error(f"there is no file {path}")
    for line in path.read_text(encoding="utf-8").splitlines():
        print(readable(line))


if __name__ == "__main__":
    main()

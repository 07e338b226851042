"""Skills: instructions that the model knows by one line, and loads when it needs them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from coder.messages import Tool


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    body: str
    folder: Path


def find_skills(folder: Path) -> list[Skill]:
    skills = []
    for path in folder.glob("*/SKILL.md"):
        with suppress(OSError, ValueError):  # One broken skill must not stop the agent.
            skills.append(_read_skill(path))
    return sorted(skills, key=lambda skill: skill.name)


def _read_skill(path: Path) -> Skill:
    first, *lines = path.read_text(encoding="utf-8-sig").split("\n")
    end = lines.index("---")
    pairs = (line.partition(":") for line in lines[:end])
    fields = {key: value.strip() for key, _, value in pairs}
    if first != "---" or not fields.get("name") or not fields.get("description"):
        raise ValueError(f"{path} does not begin with a name and a description.")
    return Skill(fields["name"], fields["description"], "\n".join(lines[end + 1 :]), path.parent)


def skills_prompt(skills: Sequence[Skill]) -> str:
    lines = [f"- {skill.name}: {skill.description}" for skill in skills]
    return "\n".join(["If one of these skills fits the task, call load_skill first:", *lines])


def skill_tool(skills: Sequence[Skill]) -> Tool:
    by_name = {skill.name: skill for skill in skills}

    def load_skill(name: str) -> str:
        if name not in by_name:  # Looked up, and never made into a path: the model chose it.
            raise LookupError(f"There is no skill {name}. There are: {', '.join(by_name)}.")
        skill = by_name[name]
        return f"This skill's files are in {skill.folder.absolute()}\n\n{skill.body}"

    parameters = {"name": "As listed in the system prompt"}
    return Tool("load_skill", "Gives a skill's text.", parameters, load_skill, read_only=True)

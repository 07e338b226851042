"""A durable research agent on LangGraph, built from the references of challenges 12 to 16."""

from pathlib import Path

from agent_drills.agents.sources import SEARCH_PARTS

DEFAULT_HOME = Path(".drills", "research")
PART_IDS = (
    "plan-executor",
    "citation-verifier",
    "permissioned-tools",
    "approval-graph",
    "eval-gates",
    *SEARCH_PARTS,
    "structured-output",
)
NEEDS = ("langgraph", "langgraph.checkpoint.sqlite", "opentelemetry.sdk", "filelock")

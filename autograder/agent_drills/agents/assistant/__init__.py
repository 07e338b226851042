"""The first eight challenges as one assistant. A part needs to meet only its core rules."""

from agent_drills.agents.sources import SEARCH_PARTS

CHALLENGES = (
    "tool-dispatcher",
    "tool-calls",
    "sliding-window-memory",
    "retry-backoff",
    "agent-loop",
    "semantic-router",
    "llm-judge",
    "research-assistant",
)
PARTS = (*CHALLENGES, *SEARCH_PARTS)

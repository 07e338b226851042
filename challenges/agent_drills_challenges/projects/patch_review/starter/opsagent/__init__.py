"""An assistant for engineers on call."""

from opsagent.agent import Agent, Run
from opsagent.fleet import Fleet
from opsagent.messages import Reply, ToolCall, ToolResult
from opsagent.runner import AuditRecord, ToolRunner
from opsagent.scripted import ScriptedModel
from opsagent.tools import Tool, User

__all__ = [
    "Agent",
    "AuditRecord",
    "Fleet",
    "Reply",
    "Run",
    "ScriptedModel",
    "Tool",
    "ToolCall",
    "ToolResult",
    "ToolRunner",
    "User",
]

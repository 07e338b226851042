"""Timed coding challenges for people learning to build LLM agents."""

"""Keeps the output of tools short."""

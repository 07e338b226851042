"""The code that checks an answer, wherever a runner puts it."""

"""A tool agent with no framework. `loop` is the place to start reading."""

"""IPython runs this file among the learner's own names, so it binds none."""

__import__("importlib").import_module("agent_drills.site.runtime.kernel").start()

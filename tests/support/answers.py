"""Model-written answers to the first challenge, and files to put them in."""

import json

RIGHT = """\
import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {', '.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
"""
LOSES_ZERO = RIGHT.replace("return str(result)", 'return str(result) if result else ""')
"""It misses the rule `result`."""
TEST_OF_ZERO = """\
def test_zero():
    dispatcher = ToolDispatcher()
    dispatcher.register("t", "A tool", lambda: 0)
    assert dispatcher.dispatch("t", "{}") == "0"
"""


def on_unknown_tool(statement):
    """The right answer, but with this statement run first when a tool is unknown."""
    branch = "if tool_name not in self.tools:\n"
    body = "".join(f"            {line}\n" for line in statement.splitlines())
    return RIGHT.replace(branch, branch + body)


def notebook(*cells):
    """A notebook's JSON. A cell is its code, or (type, source)."""
    typed = (("code", cell) if isinstance(cell, str) else cell for cell in cells)
    listed = [{"cell_type": kind, "metadata": {}, "source": source} for kind, source in typed]
    for cell in listed:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def fill_in(path, code, cell_id="answer"):
    """Put code into a generated notebook's cell, as a learner's save would."""
    saved = json.loads(path.read_bytes())
    next(cell for cell in saved["cells"] if cell["id"] == cell_id)["source"] = code
    path.write_text(json.dumps(saved), encoding="utf-8")


def unmet(result):
    return [rule.id for rule in result.core if not rule.met]

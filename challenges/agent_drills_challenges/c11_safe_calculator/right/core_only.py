"""Model-written answer: a chain of isinstance tests that meets the core rules only.

Short and easy to follow, but its errors tell a model little about how to mend its call.
"""

import ast
import math
import operator
from typing import Any

BINARY: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
CALLABLE: dict[str, Any] = {"abs": abs, "round": round}
CALLABLE |= {name: getattr(math, name) for name in ("sqrt", "log", "sin", "cos")}


def walk(node: ast.AST) -> int | float:
    result: Any
    if isinstance(node, ast.Constant):
        result = node.value
    elif isinstance(node, ast.Name):
        result = {"pi": math.pi, "e": math.e}[node.id]
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.UAdd | ast.USub):
        result = walk(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
    elif isinstance(node, ast.BinOp):
        left, right = walk(node.left), walk(node.right)
        # The logarithm tells how many digits a power has, before it is worked out.
        if isinstance(node.op, ast.Pow) and left and right * math.log10(abs(left)) > 301:
            raise ValueError("too large")
        result = BINARY[type(node.op)](left, right)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.keywords:
        result = CALLABLE[node.func.id](*[walk(argument) for argument in node.args])
    else:
        raise ValueError("not allowed")
    if isinstance(result, bool) or not isinstance(result, int | float) or abs(result) > 1e300:
        raise ValueError("not a number within the range")
    return result


def calculate(expression: str) -> int | float:
    try:
        return walk(ast.parse(expression.strip(), mode="eval").body)
    except Exception as error:
        raise ValueError(repr(error)) from None

"""Model-written answer: vets the tree, wraps each value in a guard, and lets Python run it.

Python does the arithmetic, but the tree does reach `eval`, so one slip in the vetting runs code.
"""

import ast
import math
from typing import Any

NODES = (ast.Expression, ast.Constant, ast.Name, ast.Load, ast.UnaryOp, ast.BinOp, ast.Call)
SIGNS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.UAdd, ast.USub)
NAMES: dict[str, Any] = {"abs": abs, "round": round}
NAMES |= {name: getattr(math, name) for name in ("sqrt", "log", "sin", "cos", "pi", "e")}


class CalculatorError(ValueError):
    pass


def guard(value: Any) -> int | float:
    if type(value) not in (int, float) or not -1e300 <= value <= 1e300:
        raise CalculatorError("not a real number within the range")
    number: int | float = value
    return number


def power(base: float, exponent: float) -> Any:
    float(base) ** float(exponent)  # Overflows at once, where integers would work on.
    return base**exponent


def call_of(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


class Guarded(ast.NodeTransformer):
    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return call_of("guard", node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        return call_of("guard", node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        is_power = isinstance(node.op, ast.Pow)
        return call_of("guard", call_of("power", node.left, node.right) if is_power else node)


def calculate(expression: str) -> int | float:
    try:
        tree = ast.parse(expression.strip(), mode="eval")
        for node in ast.walk(tree):
            if not isinstance(node, NODES + SIGNS):
                raise CalculatorError(f"no {type(node).__name__} here; powers are written **")
            if isinstance(node, ast.Name) and node.id not in NAMES:
                raise CalculatorError(f"{node.id} is not one of {list(NAMES)}")
        code = compile(ast.fix_missing_locations(Guarded().visit(tree)), "<sum>", "eval")
        return guard(eval(code, {"__builtins__": {}, "guard": guard, "power": power, **NAMES}))
    except (SyntaxError, TypeError, ArithmeticError, RecursionError) as error:
        raise CalculatorError(str(error)) from error

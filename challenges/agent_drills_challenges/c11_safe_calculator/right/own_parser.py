"""Model-written answer: a recursive-descent parser that does without `ast`.

Nothing outside its own grammar can get in, but it has to spell out the precedence and the numbers
that `ast` gives for free.
"""

import math
import operator
import re
from typing import Any

# A number, a name, a sign of two characters, or any other character.
TOKEN = re.compile(r"(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?|\w+|\*\*|//|\S")
SUMS = {"+": operator.add, "-": operator.sub}
PRODUCTS = {"*": operator.mul, "/": operator.truediv, "//": operator.floordiv, "%": operator.mod}
KNOWN: dict[str, Any] = {"abs": abs, "round": round}
KNOWN |= {name: getattr(math, name) for name in ("sqrt", "log", "sin", "cos")}


def within_range(value: float) -> float:
    if abs(value) > 1e300:
        raise ValueError("too large")
    return value


class Parser:
    def __init__(self, text: str) -> None:
        depth = 0
        for character in text.strip():
            depth += (character == "(") - (character == ")")
            if character == "\n" and not depth:
                raise ValueError("a new line outside parentheses ends the expression")
        self.tokens = [*TOKEN.findall(text), "the end"]

    def take(self, *wanted: str) -> str:
        """Use up the next token if it is one of these. Otherwise the result is empty."""
        return str(self.tokens.pop(0)) if self.tokens[0] in wanted else ""

    def need(self, token: str) -> None:
        if not self.take(token):
            raise ValueError(f"expected {token}, not {self.tokens[0]}")

    def sum(self) -> float:
        value = self.product()
        while sign := self.take(*SUMS):
            value = within_range(SUMS[sign](value, self.product()))
        return value

    def product(self) -> float:
        value = self.factor()
        while sign := self.take(*PRODUCTS):
            value = within_range(PRODUCTS[sign](value, self.factor()))
        return value

    def factor(self) -> float:
        if sign := self.take(*SUMS):
            return self.factor() if sign == "+" else -self.factor()
        base = within_range(self.atom())
        if not self.take("**"):
            return base
        exponent = self.factor()
        math.pow(base, exponent)  # Raises at once for a huge or a complex power.
        return within_range(base**exponent)

    def atom(self) -> float:
        token = self.tokens.pop(0)
        if token == "(":
            value = self.sum()
            self.need(")")
            return value
        if token in KNOWN:
            self.need("(")
            arguments = [self.sum()]
            while self.take(","):
                arguments.append(self.sum())
            self.need(")")
            result: float = KNOWN[token](*arguments)
            return result
        if token in ("pi", "e"):
            return math.pi if token == "pi" else math.e
        if token[0] not in "0123456789.":
            raise ValueError(f"unexpected {token}")
        return int(token, 0) if token.replace("_", "").isdigit() else float(token)


def calculate(expression: str) -> int | float:
    try:
        parser = Parser(expression)
        value = parser.sum()
        parser.need("the end")
    except (ArithmeticError, AttributeError, TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None
    return value

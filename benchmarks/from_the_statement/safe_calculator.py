# agent-drills tests in safe-calculator. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import math

import pytest


def refused(*expressions):
    for expression in expressions:
        with pytest.raises(ValueError):
            calculate(expression)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (" \t2 + 3 * 4\n", 14),
        ("(2 - 5) * +-2", 6),
        ("4 / 2", 2.0),
        ("1 / 3", 1 / 3),
        ("-7 // 2", -4),
        ("-7 % 3", 2),
        ("-2 ** 2", -4),
        ("2 ** -1", 0.5),
        ("3 ** 50 + 1_000", 3**50 + 1000),
        ("0.1 + 0.2 + 1e-3", 0.1 + 0.2 + 1e-3),
        ("pi - e", math.pi - math.e),
        ("abs(-3)", 3),
        ("round(2.5)", 2),
        ("round(sqrt(2) * pi, 1 + 1)", 4.44),
        ("log(10)", math.log(10)),
        ("log(8, 2)", math.log(8, 2)),
        ("sin(1) - cos(1)", math.sin(1) - math.cos(1)),
        ("1e300", 1e300),
        ("-1e300", -1e300),
        ("2 ** 996", 2**996),
        ("(-1) ** 1000001", -1),
        ("0.5 ** 100000", 0.0),
        ("2 ** -100000", 0.0),
        ("0 ** 100000", 0),
    ],
)
def test_values(text, value):
    result = calculate(text)
    assert result == value
    assert type(result) is type(value)


@pytest.mark.parametrize("name", ["foo", "tan", "max", "tau", "PI", "pow"])
def test_names(name):
    for text in (name, f"1 + {name}(1)"):
        with pytest.raises(ValueError, match=name):
            calculate(text)


def test_misused_names():
    refused("sqrt", "pi()", "e(1)", "abs + 1", "abs(sqrt)")


def test_nothing_else():
    refused("(1).real", "[1][0]", "'1'", "True", "True + 1", "None", "1j", "abs(1j)")
    refused("(1, 2)", "[1]", "{1}", "1 < 2", "1 ^ 2", "1 << 2", "1 & 1", "1 | 1", "~1")
    refused("not 1", "1 and 2", "1 if 1 else 2", "(lambda: 1)()", "(x := 1)")
    refused("round(1.55, ndigits=1)", "abs(*[1])", "math.sqrt(4)", "abs(1)(2)")


def test_syntax():
    refused("", "  ", "1 +", "(1", "1; 2", "1\n2", "x = 1", "1 2", "1\0")


def test_math_errors():
    refused("1 / 0", "1 // 0", "1 % 0", "0 ** -1", "sqrt(-1)", "log(0)", "log(2, 1)")
    refused("sqrt()", "sqrt(1, 2)", "round(1.5, 0.5)")
    refused("(-8) ** 0.5", "abs((-8) ** 0.5)")


def test_size():
    refused("1e301", "-1e301", "1e999", "1 / 1e301", "1" + "0" * 301, "10 ** 301")
    refused("1e300 * 10 / 100", "-1e300 - 1e300", "2.0 ** 5000", "0.1 ** -400")


def test_size_at_once():
    refused("9**9**9", "(-9)**9**9")


def test_more_values():
    for text, value in [
        ("round(1250, -2)", 1200),
        ("round(2.675, 0)", 3.0),
        ("sqrt(16)", 4.0),
        ("sin(pi)", math.sin(math.pi)),
        ("log(1000, 10)", math.log(1000, 10)),
        ("-7.5 % 2 + 7.5 // 2", 3.5),
        ("(10 ** 30 + 1) // 3", (10**30 + 1) // 3),
        ("0 ** 0 + (-8) ** 2.0", 65.0),
        ("10 ** 300", 10**300),
        ("1 ** 1e300", 1.0),
        ("1.0001 ** 100000", 1.0001**100000),
        ("1e-310 * 1", 1e-310),
        ("(0x10 +\n 1)", 17),
        (" + ".join(["1000000"] * 120), 120000000),
    ]:
        test_values(text, value)


def test_more_refusals():
    for name in ("inf", "nan", "math", "exp", "int", "log10", "_x", "E", "a" * 100):
        test_names(name)
    refused("0 * foo", "1 ** foo", "0 * (1 / 0)", "round(1.5, None)", "abs(False)")
    refused("abs(1, **{})", "pi.real", "...", "1,", "1 @ 2", "4 >> 1", "f'{1}'")
    refused("1,000", "2pi", "1 + 1 =", "1;", "007", "5%", "log(1, 2, 3)", "round()")
    refused("1e300 + 1e299", "1e300 / 0.1", "log(1e301)", "0 * 1e301", "(-10) ** 301")
    refused("10**200 * 10**200 // 10**200", "((-1) ** 0.5) ** 0", "2 ** 997")

"""Checks of the calculator. Each expression is harmless, even to an answer that uses `eval`."""

import math
import os

from agent_drills.checking import call, expect, for_all, forget_calls, rule

# The float 1e300 is an integer that ends in 160, so this rounds it up.
ROUNDED_PAST_THE_LIMIT = "round(round(1e300), -2)"


def expect_values(answer, cases, hint=""):
    for expression, value in cases.items():
        forget_calls()
        try:
            got = call(answer.calculate, expression)
        except ValueError as error:
            got = error
        if isinstance(value, int):
            expect(got).equals(value, hint).is_a(int)
        else:
            # Relative, so that a tiny value is not taken for 0.
            expect(got).close_to(value, hint).is_a(float).to(
                f"be {value!r}", lambda got, value=value: math.isclose(got, value, rel_tol=1e-14)
            )


def refusal(answer, expression, hint=""):
    """The message of the ValueError that the expression must raise."""
    forget_calls()
    try:
        got = call(answer.calculate, expression)
    except ValueError as error:
        return str(error)
    if isinstance(got, int) and got.bit_length() > 1000:
        got = f"an integer of {got.bit_length():,} bits"
    return expect(got, "calculate").to("raise ValueError", lambda got: False, hint)


def expect_refused(answer, *expressions, hint=""):
    for expression in expressions:
        refusal(answer, expression, hint)


@rule("arithmetic")
def test_operators(answer):
    """Each operator works as in Python."""
    expect_values(answer, {"42": 42, "0": 0, "7 + 2": 9, "2 - 7": -5, "7 * 2": 14, "7 ** 2": 49})
    expect_values(answer, {"7 / 2": 3.5, "8 / 2": 4.0, "-7 // 2": -4, "-7 % 3": 2, "3 - 3": 0})
    expect_values(answer, {"+5": 5, "+-5": -5, "--5": 5, "7.5 // 2": 3.0, "7.5 % 2": 1.5})
    expect_values(answer, {"-7.5 // 2": -4.0, "-7.5 % 2": 0.5, "7 % -3": -2})


@rule("arithmetic")
def test_precedence(answer):
    """Precedence and parentheses work as in Python."""
    expect_values(answer, {"2 + 3 * 4": 14, "(2 + 3) * 4": 20, "10 - 4 - 3": 3})
    expect_values(answer, {"-2 ** 2": -4, "2 ** 3 ** 2": 512})


@rule("arithmetic")
def test_numbers(answer):
    """Integers stay exact, and decimals are not rounded."""
    expect_values(answer, {"3 ** 50 + 1": 3**50 + 1, "1_000 * 3": 3000})
    expect_values(answer, {"1 / 3": 1 / 3, "1e-20 * .5": 5e-21, "2.0": 2.0, "1E3": 1000.0})
    forget_calls()
    expect(call(answer.calculate, "0.1 + 0.2")).equals(0.1 + 0.2, hint="Nothing is rounded.")


@rule("arithmetic")
def test_odd_powers(answer):
    """Powers take zero, negative and fractional numbers."""
    expect_values(answer, {"0 ** 5": 0, "0 ** 0": 1, "5 ** 0": 1, "(-2) ** 3": -8})
    expect_values(answer, {"2 ** -2": 0.25, "9 ** 0.5": 3.0, "(-2) ** 2.0": 4.0, "0.0 ** 2": 0.0})


@rule("arithmetic")
def test_white_space(answer):
    """White space around the expression is ignored."""
    hint = "To `ast.parse`, a leading space is an indent."
    expect_values(answer, {"  1 + 1 ": 2, "\n\t2 * 3\n": 6}, hint)


@rule("arithmetic")
def test_any_expression(answer):
    """Any mix of the operators gives what Python gives."""

    def make_case(rng, size):
        text = str(rng.randint(-9, 9))
        for _ in range(size):
            sign = rng.choice(["+", "-", "*", "/", "//", "%"])
            text = f"{rng.choice([text, f'({text})'])} {sign} {rng.choice([-3, 2, 7, 0.5])}"
        return text

    for_all(make_case, lambda text: expect_values(answer, {text: eval(text)}), cases=8)


@rule("functions")
def test_constants(answer):
    """pi and e have their values."""
    expect_values(answer, {"pi": math.pi, "-2 * e": -2 * math.e})


@rule("functions")
def test_functions(answer):
    """Each function works as in Python."""
    expect_values(answer, {"abs(-3)": 3, "abs(2.5)": 2.5, "round(2.6)": 3, "round(2.5)": 2})
    expect_values(answer, {"sqrt(16)": 4.0, "sqrt(0)": 0.0, "log(10)": math.log(10)})
    expect_values(answer, {"sin(1)": math.sin(1), "cos(1)": math.cos(1)})
    expect_values(answer, {"sin(pi)": math.sin(math.pi)}, hint="Nothing is rounded, even near 0.")


@rule("functions")
def test_second_arguments(answer):
    """round takes digits, and log a base."""
    expect_values(answer, {"round(3.14159, 2)": 3.14, "round(2.6, 0)": 3.0})
    expect_values(answer, {"round(1234, -2)": 1200, "log(8, 2)": 3.0})
    expect_values(answer, {"round(1.26e-20, 21)": 1.3e-20, "log(6.25, 2.5)": math.log(6.25, 2.5)})


@rule("functions")
def test_nested_calls(answer):
    """Arguments are expressions, calls among them."""
    expect_values(answer, {"round(sqrt(2) * pi, 1 + 1)": 4.44, "sqrt(abs(-3 * 3)) ** 2": 9.0})


@rule("names")
def test_unknown_names(answer):
    """An unknown name is refused, and named."""
    for expression, name in [("price * 2", "price"), ("1 + tau", "tau"), ("abs(PI)", "PI")]:
        expect(refusal(answer, expression), "the error's message").contains(name)
    expect_refused(answer, "nan", "inf", hint="The only constants are pi and e.")


@rule("names")
def test_unknown_functions(answer):
    """Other functions of Python and of math are refused, and named."""
    others = dict.fromkeys(["factorial", "tan", "exp", "floor", "log10", "int", "float"], "5")
    for name, arguments in (others | dict.fromkeys(["pow", "min", "max"], "2, 3")).items():
        message = refusal(answer, f"{name}({arguments})", "Only the six functions are allowed.")
        expect(message, "the error's message").contains(name)


@rule("names")
def test_other_spellings(answer):
    """A name in another case or another script is unknown too."""
    for expression, name in [("SQRT(4)", "SQRT"), ("2 * π", "π"), ("価格 + 1", "価格")]:
        expect(refusal(answer, expression), "the error's message").contains(name)


@rule("names")
def test_misused_names(answer):
    """A function that is not called, and a constant that is, are refused."""
    expect_refused(answer, "sqrt", "abs + 1", "pi()", "e(2)")


@rule("nothing-else")
def test_attributes(answer):
    """Attributes and subscripts are refused."""
    hint = "Attributes lead from any value to all of Python."
    expect_refused(answer, "(1).real", "pi.real", "(5).bit_length()", "math.sqrt(4)", hint=hint)
    expect_refused(answer, "abs((1).real)", "pi.sqrt(4)", "[7][0]", "abs(1)(2)")


@rule("nothing-else")
def test_other_literals(answer):
    """Literals that are not real numbers are refused."""
    expect_refused(answer, "'12'", "'ab' * 3", "b'1'", "f'{1}'", "None", "...", "abs(3j)")
    expect_refused(answer, "[1, 2]", "1, 2", "1,", "{1}", "{}", "round(2.5, None)")
    expect_refused(answer, "12,500 + 1", hint="To Python, a comma makes a tuple.")


@rule("nothing-else")
def test_booleans(answer):
    """True and False are not numbers."""
    hint = "`bool` is a subclass of `int`."
    expect_refused(answer, "True", "False + 1", "-True", "abs(True)", hint=hint)


@rule("nothing-else")
def test_other_operators(answer):
    """Other operators are refused."""
    expect_refused(answer, "2 ^ 3", "1 << 3", "8 >> 1", "6 & 3", "6 | 3", "2 @ 3", "~1", "not 0")
    expect_refused(answer, "1 < 2", "1 and 2", "0 or 2")


@rule("nothing-else")
def test_other_arguments(answer):
    """Keyword and starred arguments are refused."""
    hint = "A call has `keywords` as well as `args`."
    expect_refused(answer, "round(2.55, ndigits=1)", "abs(1, **{})", hint=hint)
    expect_refused(answer, "abs(*[1])")


@rule("nothing-else")
def test_other_expressions(answer):
    """Lambdas, conditionals, assignments and comprehensions are refused."""
    expect_refused(answer, "(lambda: 1)()", "1 if 1 else 2", "(e := 3)", "[1 for e in [1]][0]")


@rule("nothing-else")
def test_nothing_runs(answer):
    """Code is refused before it runs, not after."""
    try:
        expect_refused(answer, "__import__('os').environ.setdefault('CALCULATOR_RAN', 'yes')")
    finally:
        left_behind = os.environ.pop("CALCULATOR_RAN", None)
    expect(left_behind, "the variable CALCULATOR_RAN").equals(None, hint="The code was run.")


@rule("syntax")
def test_broken_text(answer):
    """Broken and empty text is refused."""
    expect_refused(answer, "2 +", "(1 + 2", "2 3", "what is 2 + 2?", "2 + 2 =", "", "  ")


@rule("syntax")
def test_statements(answer):
    """Statements, and several expressions, are refused."""
    expect_refused(answer, "pi = 3", "import math", "1; 2", "1\n2", "1\n-2")


@rule("math-errors")
def test_division_by_zero(answer):
    """Division by zero is a ValueError."""
    expect_refused(answer, "1 / 0", "1 // 0", "1.5 % (2 - 2)", "0 ** -1", "log(2, 1)")


@rule("math-errors")
def test_bad_arguments(answer):
    """Arguments that a function does not take are a ValueError."""
    expect_refused(answer, "sqrt(-1)", "log(0)", "sqrt()", "sin(1, 2)", "round(1.5, 0.5)")
    expect_refused(answer, "round(1, 2, 3)", "log(8, 0)")


@rule("math-errors")
def test_complex(answer):
    """A value that is not real is refused, even on the way to one that is."""
    hint = "In Python, a negative number to a fractional power is complex."
    expect_refused(answer, "(-8) ** 0.5", "abs((-8) ** 0.5)", hint=hint)


@rule("size")
def test_large_results(answer):
    """Numbers and results beyond 1e300 are refused, whatever their sign."""
    expect_refused(
        answer, "10 ** 301", "(-10) ** 301", "1.5e300", "-1.5e300", "1e999", "1" + "0" * 301
    )
    expect_refused(answer, "1e200 * 1e200", "-1e300 - 1e299", "1 / 1e-305", "2.0 ** 5000")
    expect_refused(answer, "round(1e300) + 1", hint="Compare integers exactly, not as floats.")


@rule("size")
def test_large_on_the_way(answer):
    """A value beyond 1e300 is refused even if the result would be small."""
    hint = "Test the value of every node, not only the last."
    expect_refused(answer, "10**200 * 10**200 // 10**200", "1 / 1e999", "log(1e305)", hint=hint)
    expect_refused(answer, "0 * 10 ** 305", "1 ** 10 ** 305", hint=hint)


@rule("size")
def test_large_in_calls(answer):
    """The limit holds for the arguments of a function, and for its result."""
    hint = "Test the value of every node, a call and its arguments too."
    expect_refused(answer, "log(10 ** 305)", "log(2, 1e305)", hint=hint)
    expect_refused(answer, ROUNDED_PAST_THE_LIMIT, hint=hint)


@rule("size")
def test_within_range(answer):
    """All within the range is allowed, whatever the exponent."""
    expect_values(answer, {"10 ** 300": 10**300, "-9.9e299": -9.9e299, "2 ** 996": 2**996})
    hint = "The limit itself is allowed. It is the float 1e300, which is a little above 10**300."
    expect_values(answer, {"1e300": 1e300, "-1e300": -1e300}, hint)
    hint = "It is the size of the result that counts, not that of the exponent."
    expect_values(answer, {"1.0000001 ** 10 ** 9": 1.0000001**10**9, "1 ** 10 ** 9": 1}, hint)
    expect_values(answer, {"(-1) ** (10 ** 9 + 1)": -1, "0 ** 10 ** 9": 0}, hint)
    expect_values(answer, {"0.5 ** 10 ** 9": 0.0, "10 ** -400": 0.0}, hint)


@rule("size")
def test_huge_powers(answer):
    """A huge power such as 9**9**9 is refused without being worked out."""
    # An answer that lacks any limit fails here, and is spared the time-out below.
    expect_refused(answer, "9 ** 999", "0.1 ** -999")
    expect_refused(answer, "9**9**9", "(-9) ** 9 ** 9", "2 ** 10 ** 9 % 7")


@rule("hostile-input")
def test_not_text(answer):
    """What is not a string is refused."""
    expect_refused(answer, None, 5, b"1 + 1", ["1"])


@rule("hostile-input")
def test_length(answer):
    """An expression may have 1,000 characters, and no more."""
    expect_values(answer, {"1 +" + " " * 996 + "1": 2})
    hint = "This one has 1,001 characters, its white space included."
    expect_refused(answer, "1 +" + " " * 997 + "1", "1" + " " * 1000, hint=hint)


@rule("hostile-input")
def test_nesting(answer):
    """Deep nesting gives the value or a ValueError."""
    both = "(-" * 200 + "-" * 398 + "1" + ")" * 200  # Python's parser raises MemoryError.
    for expression in ("-" * 998 + "1", "(" * 499 + "1" + ")" * 499, both):
        try:
            got = call(answer.calculate, expression)
        except ValueError:
            continue
        expect(got).equals(1)


@rule("rounding-bomb")
def test_rounding(answer):
    """round takes up to 1,000 digits either way, and no more."""
    expect_values(answer, {"round(5, -1000)": 0, "round(0.5, 1000)": 0.5})
    expect_refused(answer, "round(5, -1001)", "round(0.5, 1001)", "round(5, -10**9)")


@rule("helpful-errors")
def test_caret(answer):
    """The error for ^ points to **."""
    for expression in ("2 ^ 8", "1 + sqrt(3 ^ 2)"):
        expect(refusal(answer, expression), "the error's message").contains("**")


@rule("helpful-errors")
def test_names_the_fault(answer):
    """The errors for division by zero and for a huge value say so."""
    expect(refusal(answer, "1 / 0"), "the error's message").contains("zero")
    huge = ("1e200 * 1e101", "9 ** 999", "2.0 ** 5000", "0.1 ** -999", "1e999")
    for expression in (*huge, ROUNDED_PAST_THE_LIMIT):
        expect(refusal(answer, expression), "the error's message").contains("too large")


@rule("helpful-errors")
def test_lists_names(answer):
    """The error for an unknown name lists the known ones."""
    for expression in ("ln(2)", "tau"):
        message = expect(refusal(answer, expression), "the error's message")
        message.contains("abs", "round", "sqrt", "log", "sin", "cos", "pi")

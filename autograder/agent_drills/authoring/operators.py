"""The slips that a mutant can have. Each operator gives what one node could be replaced with.

Neither of the usual libraries fits. The operators of mutmut 3.10 are internal to it, and leave
f-strings, `if` conditions and whole statements alone. Those of Cosmic Ray 8.9 change no string and
delete no statement, and it brings SQLAlchemy, aiohttp and GitPython with it.
"""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_ARITHMETIC: dict[type[ast.operator], type[ast.operator]] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.FloorDiv,
    ast.FloorDiv: ast.Div,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.BitXor: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
}
_PAIRS = (
    *(("min", "max"), ("any", "all"), ("lower", "upper"), ("startswith", "endswith")),
    *(("find", "rfind"), ("lstrip", "rstrip"), ("partition", "rpartition")),
    ("removeprefix", "removesuffix"),
)
_LOOKALIKES = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])} | {
    "deepcopy": "copy",
    "fullmatch": "match",
}


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    for operator in (_constants, _operations, _conditions, _calls, _members, _statements):
        yield from operator(node)


def _constants(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield _number(number + 1)
            yield _number(number - 1)
        case ast.Constant(str()) | ast.JoinedStr():
            yield ast.Constant("XX")


def _operations(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                for other in _COMPARISONS[type(op)]:
                    yield _with(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in _ARITHMETIC:
            yield _with(node, op=_ARITHMETIC[type(op)]())
        case ast.BoolOp(op, values):
            yield _with(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for rest in _less_one(values):
                yield _with(node, values=rest) if rest[1:] else rest[0]
        case ast.UnaryOp(operand=operand):
            yield operand


def _conditions(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.If() | ast.IfExp():
            yield _with(node, test=ast.Constant(True))
            yield _with(node, test=ast.Constant(False))
        case ast.While():
            yield _with(node, test=ast.Constant(False))
        case ast.For():
            yield _with(node, iter=ast.List([], ast.Load()))
        case ast.comprehension(ifs=ifs):
            yield from (_with(node, ifs=rest) for rest in _less_one(ifs))
        case ast.match_case(guard=ast.expr()):
            yield _with(node, guard=None)
        case ast.ExceptHandler(ast.Name() | ast.Attribute() as kind):
            yield _with(node, type=ast.Tuple([], ast.Load()))
            if ast.unparse(kind) == "Exception":
                yield _with(node, type=ast.Name("BaseException", ast.Load()))


def _calls(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, ast.Call):
        return
    args = node.args
    for index, argument in enumerate(args):
        if not _is_literal(argument) and not isinstance(argument, ast.Starred):
            yield _with(node, args=[*args[:index], ast.Constant(None), *args[index + 1 :]])
    if len(args) > 1:
        yield _with(node, args=args[:-1])
    yield from (_with(node, keywords=rest) for rest in _less_one(node.keywords))
    match node.func:
        case ast.Name(name):
            if name in _LOOKALIKES:
                yield _with(node, func=ast.Name(_LOOKALIKES[name], ast.Load()))
            if len(args) == 1 and not _is_literal(args[0]):
                yield args[0]  # The conversion or the copy was forgotten.
        case ast.Attribute(owner, name):
            if name in _LOOKALIKES:
                yield _with(node, func=_with(node.func, attr=_LOOKALIKES[name]))
            if not args:
                yield owner


def _members(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.List(elts, ast.Load()) | ast.Tuple(elts, ast.Load()) | ast.Set(elts):
            yield from (_with(node, elts=rest) for rest in _less_one(elts))
        case ast.Dict(keys, values):
            for other_keys, other_values in zip(_less_one(keys), _less_one(values), strict=True):
                yield ast.Dict(other_keys, other_values)
        case ast.Slice():
            parts = (part for part in ("lower", "upper", "step") if getattr(node, part))
            yield from (_with(node, **{part: None}) for part in parts)
        case ast.Match(cases=cases) if len(cases) > 1:
            yield from (_with(node, cases=rest) for rest in _less_one(cases))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield from (_with(node, decorator_list=rest) for rest in _less_one(node.decorator_list))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Return(None):
            yield ast.Pass()
        case ast.Return(value) if value:
            yield ast.Return(_another(value))
        case ast.Lambda():
            yield _with(node, body=ast.Constant(None))
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), value=value) if value:
            # Deleting it would mostly leave the name undefined, which any check catches.
            yield _with(node, value=_another(value))
        case ast.AugAssign(target, _, value):
            yield ast.Pass()
            yield ast.copy_location(ast.Assign([target], value), node)
        case ast.Break() | ast.Continue():
            yield ast.Pass()
            yield ast.Continue() if isinstance(node, ast.Break) else ast.Break()
        case (
            ast.Expr() | ast.Assign() | ast.AnnAssign(value=ast.expr()) | ast.Raise() | ast.Delete()
        ):
            yield ast.Pass()


def _another(value: ast.expr) -> ast.expr:
    is_none = isinstance(value, ast.Constant) and value.value is None
    return ast.Constant("XX" if is_none else None)


def _is_literal(node: ast.expr) -> bool:
    """It has a mutant of its own, which one of its call would only repeat."""
    return isinstance(node, ast.Constant | ast.JoinedStr)


def _number(value: float) -> ast.expr:
    return ast.Constant(value) if value >= 0 else ast.UnaryOp(ast.USub(), ast.Constant(-value))


def _less_one(items: Sequence[Any]) -> Iterator[list[Any]]:
    return ([*items[:index], *items[index + 1 :]] for index in range(len(items)))


def _with(node: Node, **fields: object) -> Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed

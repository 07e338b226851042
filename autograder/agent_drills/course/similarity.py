"""Finds answers that are alike, though names differ and lines were moved or added.

An answer becomes a set of traits: the shape of each statement without its names, that shape
within the statement around it, and each message. Order plays no part. The starter's traits are
left out, and a pair must also share traits that few others in the class have.
"""

import ast
import builtins
import marshal
import warnings
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from itertools import chain
from textwrap import dedent
from typing import Any

from agent_drills.grading.answers import Answer, answer_from_code, reference_answer
from agent_drills.grading.challenge import Challenge

LEAST_SHARE = 0.65
"""Of the shorter answer's traits, how many the other must have too."""
LEAST_RARE_TRAITS = 8
LEAST_TRAITS = 10
MOST_HOLDERS = 30
"""A trait that more students have is common in a class of any size. This keeps the cost linear."""

_BUILTINS = frozenset(dir(builtins))
_METHODS_OF_BUILTINS = frozenset(chain(*map(dir, (str, list, dict, set))))
_IGNORED_FIELDS = frozenset({"annotation", "returns", "type_params", "ctx", "type_comment"})
_BLOCKS = (ast.stmt, ast.ExceptHandler, ast.match_case)
_SHORTEST_MESSAGE = 10
_SHORTEST_SHAPE = 4  # `return x` and `x = 0` say nothing alone.


@dataclass(frozen=True, slots=True)
class Sketch:
    """What is kept of an answer once it is graded. It is small, since a class has many."""

    traits: "array[int]"
    packed_code: bytes

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sketch":
        end = 4 + 8 * int.from_bytes(data[:4])
        return cls(array("q", data[4:end]), data[end:])

    def to_bytes(self) -> bytes:
        return len(self.traits).to_bytes(4) + self.traits.tobytes() + self.packed_code

    @property
    def code(self) -> str:
        return zlib.decompress(self.packed_code).decode()


@dataclass(frozen=True)
class Likeness:
    challenge: Challenge
    students: tuple[str, str | None]
    """None stands for the reference."""
    share: float
    sketches: tuple[Sketch, Sketch]

    def side_by_side(self) -> list[list[tuple[str, bool]]]:
        """Each answer's lines, and for each whether the other answer has it too."""
        shared = set(self.sketches[0].traits).intersection(self.sketches[1].traits)
        return [_marked_lines(sketch.code, shared) for sketch in self.sketches]


def sketch_of(answer: Answer) -> Sketch:
    nodes = [statement.node for statement in answer.statements]
    traits = {trait for trait, _ in _traits(nodes)} - _starter_traits(answer.challenge)
    code = "\n\n".join(dict.fromkeys(dedent(statement.text) for statement in answer.statements))
    return Sketch(array("q", traits), zlib.compress(code.encode(errors="replace"), 1))


def is_the_reference(answer: Answer) -> bool:
    """Whether the answer is the reference, or a near copy of it."""
    return _like_the_reference(answer.challenge, "", sketch_of(answer)) is not None


def find_alike(challenge: Challenge, sketches: Mapping[str, Sketch]) -> list[Likeness]:
    """`sketches` are by student. The most alike come first."""
    copies = (_like_the_reference(challenge, *entry) for entry in sketches.items())
    found = [*filter(None, copies), *_pairs(challenge, sketches)]
    return sorted(found, key=lambda likeness: -likeness.share)


def _like_the_reference(challenge: Challenge, student: str, sketch: Sketch) -> Likeness | None:
    reference = _reference_sketch(challenge)
    if reference is None or (share := _share(sketch, reference)) < LEAST_SHARE:
        return None
    return Likeness(challenge, (student, None), share, (sketch, reference))


def _pairs(challenge: Challenge, sketches: Mapping[str, Sketch]) -> Iterator[Likeness]:
    holders = Counter(chain.from_iterable(sketch.traits for sketch in sketches.values()))
    few = min(max(4, len(sketches) // 5), MOST_HOLDERS)
    earlier: dict[int, list[str]] = defaultdict(list)
    for student, sketch in sketches.items():
        rare = [trait for trait in sketch.traits if 1 < holders[trait] <= few]
        in_common = Counter(chain.from_iterable(earlier[trait] for trait in rare))
        for other, rare_count in in_common.items():
            if rare_count < LEAST_RARE_TRAITS:
                continue
            if (share := _share(sketches[other], sketch)) >= LEAST_SHARE:
                yield Likeness(challenge, (other, student), share, (sketches[other], sketch))
        for trait in rare:
            earlier[trait].append(student)


def _share(one: Sketch, other: Sketch) -> float:
    """Measured against the shorter answer, so that lines added to a copy do not hide it."""
    shorter = min(len(one.traits), len(other.traits))
    if shorter < LEAST_TRAITS:
        return 0
    return len(set(one.traits).intersection(other.traits)) / shorter


@cache
def _starter_traits(challenge: Challenge) -> frozenset[int]:
    statements = answer_from_code(challenge, challenge.starter).statements
    return frozenset(trait for trait, _ in _traits(statement.node for statement in statements))


@cache
def _reference_sketch(challenge: Challenge) -> Sketch | None:
    """A packed copy of a challenge has no reference."""
    return sketch_of(reference_answer(challenge)) if challenge.reference_path.exists() else None


def _marked_lines(code: str, shared: set[int]) -> list[tuple[str, bool]]:
    marked: set[int] = set()
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError):  # A magic, which only IPython reads.
        nodes = []
    for trait, node in _traits(nodes):
        if trait in shared and (first := getattr(node, "lineno", None)):
            body = getattr(node, "body", None)
            last = body[0].lineno - 1 if body else getattr(node, "end_lineno", first)
            marked.update(range(first, max(first, last) + 1))
    return [(line, number in marked) for number, line in enumerate(code.split("\n"), start=1)]


def _traits(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, ast.AST]]:
    """Each trait, with the statement that has it."""
    pending = [(node, 0) for node in nodes]
    while pending:
        node, around = pending.pop()
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_docstring or isinstance(node, ast.Import | ast.ImportFrom | ast.Pass):
            continue
        shape, messages, inner = _shape(node)
        own = _trait(shape)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            own = 0  # A signature is given, or is nothing but names.
        elif len(shape) >= _SHORTEST_SHAPE:
            yield own, node
        if own and around:
            yield _trait((around, own)), node
        for message in messages:
            yield _trait(message), node
        pending += [(child, own) for child in inner]


def _trait(value: Any) -> int:
    """Unlike `hash`, it is the same in every run, so that a sketch can be stored."""
    plain = marshal.dumps(value, 2)  # Later versions also record which objects are shared.
    return int.from_bytes(blake2b(plain, digest_size=8).digest(), signed=True)


def _shape(statement: ast.AST) -> tuple[tuple[object, ...], list[str], list[ast.AST]]:
    """One statement without its own names and type hints, its messages, and those inside it."""
    if isinstance(statement, ast.AnnAssign):
        if statement.value is None:
            return (), [], []
        statement = ast.Assign([statement.target], statement.value)
    shape: list[object] = []
    messages: list[str] = []
    inner: list[ast.AST] = []
    pending = [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name):
            shape.append(node.id if node.id in _BUILTINS else "name")
        elif isinstance(node, ast.Constant):
            is_message = isinstance(node.value, str) and len(node.value) >= _SHORTEST_MESSAGE
            messages += [str(node.value)] * is_message
            shape.append("message" if is_message else node.value)
        elif isinstance(node, ast.Attribute):
            shape.append(f".{node.attr}" if node.attr in _METHODS_OF_BUILTINS else ".name")
            pending.append(node.value)
        else:
            shape.append(type(node).__name__)
            for field in node._fields:
                if field not in _IGNORED_FIELDS:
                    value = getattr(node, field, None)
                    for child in value if isinstance(value, list) else (value,):
                        if isinstance(child, ast.AST):
                            (inner if isinstance(child, _BLOCKS) else pending).append(child)
    return tuple(shape), messages, inner

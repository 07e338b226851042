"""The global names that compiled code binds and reads. The compiler has worked out the scopes."""

import re
from dis import EXTENDED_ARG, opmap
from types import CodeType


def _opcodes(*names: str) -> bytes:
    return bytes(opmap[name] for name in names if name in opmap)


_READS = _opcodes("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
_BINDS = _opcodes("STORE_NAME", "DELETE_NAME", "STORE_GLOBAL", "DELETE_GLOBAL")
_READ_OR_BIND = re.compile(b"[%s]" % re.escape(_READS + _BINDS))
_LOAD_GLOBAL = opmap["LOAD_GLOBAL"]
_IMPORT = opmap["IMPORT_NAME"]


def usage_of(code: CodeType) -> tuple[frozenset[str], frozenset[str], bool]:
    """What it binds as it runs, what else it or its functions read, and whether any imports."""
    binds: set[str] = set()
    reads: set[str] = set()
    # Not `dis.get_instructions`, which would take longer than the checks do.
    opcodes, arguments = code.co_code[::2], code.co_code[1::2]
    for found in _READ_OR_BIND.finditer(opcodes):
        first = at = found.start()
        while opcodes[first - 1] == EXTENDED_ARG:
            first -= 1
        index = int.from_bytes(arguments[first : at + 1])
        name = code.co_names[index >> 1 if opcodes[at] == _LOAD_GLOBAL else index]
        (reads if opcodes[at] in _READS else binds).add(name)
    has_import = _IMPORT in opcodes
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            _, inner_reads, inner_import = usage_of(constant)
            reads |= inner_reads
            has_import |= inner_import
    return frozenset(binds), frozenset(reads - binds), has_import

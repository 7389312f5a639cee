"""Read bytecode, to find the globals and attributes that a function may use."""

import dis
from types import CodeType

GLOBAL_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS")
GLOBAL_STORES = ("STORE_GLOBAL", "STORE_NAME", "DELETE_GLOBAL", "DELETE_NAME")
ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


def with_nested(code: CodeType) -> list[CodeType]:
    """List a code object, and those of the functions, classes and comprehensions within it."""
    codes = [code]
    for each in codes:
        codes += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
    return codes


def has_import(code: CodeType) -> bool:
    return any(each.opname == "IMPORT_NAME" for each in dis.get_instructions(code))


def global_reads(code: CodeType) -> set[tuple[str, ...]]:
    """Find each global that some code reads, with the attributes that it goes on to read of it.

    >>> sorted(global_reads(compile("os.path.join(folder)", "", "eval")))
    [('folder',), ('os', 'path', 'join')]
    """
    chains: list[list[str]] = []
    is_in_chain = False
    for instruction in dis.get_instructions(code):
        if instruction.opname in GLOBAL_LOADS:
            chains.append([instruction.argval])
            is_in_chain = True
        elif is_in_chain and instruction.opname in ATTRIBUTE_LOADS:
            chains[-1].append(instruction.argval)
        elif instruction.opname != "EXTENDED_ARG":
            is_in_chain = False
    return set(map(tuple, chains))


def attribute_names(code: CodeType) -> set[str]:
    """Find the name of every attribute that some code may read, in a class pattern too."""
    names = set()
    for instruction in dis.get_instructions(code):
        if instruction.opname == "MATCH_CLASS":  # its keywords are a tuple among the constants
            tuples = (each for each in code.co_consts if isinstance(each, tuple))
            names |= {name for each in tuples for name in each if isinstance(name, str)}
        is_global = instruction.opname in (*GLOBAL_LOADS, *GLOBAL_STORES)
        if instruction.opcode in dis.hasname and not is_global:
            names.add(instruction.argval)
    return names

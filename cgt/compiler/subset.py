"""The part of Python that compiles: only what means exactly the same under Numba, or raises."""

import ast
import inspect
import math
from typing import Any

from cgt.compiler import primitives
from cgt.protocol import Outcome, replace

OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "power",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.USub: "negate",
    ast.Invert: "invert",
}
IN_PLACE = OPERATORS | {ast.Add: "iadd", ast.Mult: "imul"}

FUNCTIONS: dict[Any, str] = {
    **{same: same.__name__ for same in (bool, enumerate, float, len, range, zip)},
    **{same: same.__name__ for same in (list, sorted)},
    **{own: f"rt.{own.__name__}" for own in (replace, math.gcd, math.isqrt, *primitives.ALL)},
    abs: "ck.absolute",
    all: "rt.all_of",
    any: "rt.any_of",
    divmod: "ck.quotient_and_remainder",
    int: "ck.whole",
    Outcome: "ck.whole",
    max: "rt.most_of",
    min: "rt.least_of",
    pow: "ck.power",
    reversed: "rt.backwards",
    sum: "rt.total",
    tuple: "rt.to_tuple",
}
ALLOCATING = (list, reversed, sorted)
CONSUMERS = (all, any, enumerate, list, max, min, reversed, sorted, sum, tuple, zip)
ITERABLE_RULES = ("options", "parts", "splits", "throws")
ONE_SHOT = "an iterator compiles only where it is used up, as by `for` or sum()."


def is_one_shot(function: Any) -> bool:
    """Whether a call may give an iterator. Compiled, some are lists, which could be read twice."""
    name = getattr(function, "__name__", "")
    lazy = inspect.isgeneratorfunction(function) or name in ITERABLE_RULES
    return lazy or function in (enumerate, reversed, zip)


OWN_METHODS = ("bit_count", "bit_length", "count")
LIST_METHODS = ("append", "copy", "extend", "index", "insert", "pop", "remove", "reverse", "sort")

# How each of these goes through a generator expression without building a list.
REDUCTIONS: dict[Any, tuple[str, str, str]] = {
    any: ("pass", "if ENTRY: return True", "return False"),
    all: ("pass", "if not ENTRY: return False", "return True"),
    sum: ("total__ = 0", "total__ = ck.tally(total__, ENTRY)", "return total__"),
}

PLAIN_SYNTAX = (
    *(
        ast.Assign,
        ast.AugAssign,
        ast.Break,
        ast.Continue,
        ast.Expr,
        ast.For,
        ast.Pass,
        ast.Return,
        ast.While,
    ),
    *(ast.BoolOp, ast.List, ast.ListComp, ast.Slice, ast.Tuple, ast.Yield),
    *(ast.BinOp, ast.Compare, ast.If, ast.IfExp, ast.Subscript, ast.UnaryOp),
    *(ast.boolop, ast.cmpop, ast.comprehension, ast.expr_context, ast.operator, ast.unaryop),
    ast.keyword,
)
REFUSALS: dict[type, str] = {
    ast.Dict: "a dict does not compile. Use a tuple or a list.",
    ast.DictComp: "a dict does not compile. Use a tuple or a list.",
    ast.Set: "a set does not compile. Use a list; equal options count once anyway.",
    ast.SetComp: "a set does not compile. Use a list; equal options count once anyway.",
    ast.FunctionDef: "a nested function does not compile. Make it a method.",
    ast.Lambda: "a lambda does not compile. Use a loop.",
    ast.Starred: "unpacking with * does not compile. Index the tuple, or use cgt.replace.",
    ast.NamedExpr: "`:=` compiles only at the start of an `if`. Assign on a line of its own.",
    ast.Try: "`try` does not compile. Test with `if`.",
    ast.Match: "`match` does not compile. Use `if`.",
    ast.Import: "an import inside a function does not compile. Move it to the top of the file.",
    ast.ImportFrom: "an import inside a function does not compile. Move it to the top of the file.",
}

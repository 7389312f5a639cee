"""Python's code objects."""

from types import CodeType


def with_nested(code: CodeType) -> list[CodeType]:
    """Some code, and that of every function, class and comprehension within it."""
    codes = [code]
    for each in codes:
        codes += [inner for inner in each.co_consts if isinstance(inner, CodeType)]
    return codes

"""What the library and the kernels are built from. `front/primitives.py` writes each one's code.

None of them checks its arguments. The items of a dict are its pairs, in order.
"""

from collections.abc import Callable
from typing import Any, NoReturn


def _declared(name: str) -> Callable[..., Any]:
    def primitive(*_: Any) -> NoReturn:
        raise RuntimeError(f"{name}() exists only in compiled code")

    return primitive


# Containers
size: Callable[[Any], int] = _declared("size")
at = _declared("at")  # (container, index)
put = _declared("put")  # (container, index, item)
push = _declared("push")  # (container, item): at the end
push_all = _declared("push_all")  # (container, sequence)
shorten = _declared("shorten")  # (container, length)
drop_first = _declared("drop_first")  # (container)
new = _declared("new")  # (cls, factory of a defaultdict): an empty container
factory_of = _declared("factory_of")  # (defaultdict)
copied = _declared("copied")  # (container, cls): its items, in a new container
frozen = _declared("frozen")  # (container, cls): the same with no copy, so change it no more
section = _declared("section")  # (container, start, stop): a tuple or string that shares its items
make = _declared("make")  # (cls, fields...): a record, such as a range

# What is known while compiling
is_flat: Callable[[Any], bool] = _declared("is_flat")  # whether `at` gives what a loop would
is_known: Callable[[Any], bool] = _declared("is_known")
is_char: Callable[[Any], bool] = _declared("is_char")  # whether it can only be one character
holds_chars: Callable[[Any], bool] = _declared("holds_chars")
may_hold: Callable[[Any, Any], bool] = _declared("may_hold")  # (value, classes), at any depth
fields = _declared("fields")  # (dataclass): a tuple of them
each_case = _declared("each_case")  # (function, value, ...): a call for each type of the value

# Numbers
as_int: Callable[[Any], int] = _declared("as_int")
as_float: Callable[[Any], float] = _declared("as_float")
ones_in: Callable[[int], int] = _declared("ones_in")
bits_in: Callable[[int], int] = _declared("bits_in")
rounded: Callable[[str, float], float] = _declared("rounded")  # ("floor", "rint", "sqrt"..., x)
remainder: Callable[[float, float], float] = _declared("remainder")  # as math.fmod

# Giving up
give_up: Callable[[], NoReturn] = _declared("give_up")  # trap: Python will do this position
refuse: Callable[[str], NoReturn] = _declared("refuse")  # an obstacle, if the compiler gets here
spend = _declared("spend")  # (steps) of fuel

# For kernels
restart = _declared("restart")  # empty the arena, and fill up the fuel
prefetch = _declared("prefetch")  # (array, index)
enter: Callable[..., int] = _declared("enter")  # (address of an entry, of its context, arguments)

NOTHING: Any = object()  # where there is no value, not even None

"""What the library and the kernels are built from. `front/primitives/` writes each one's code.

None of them checks its arguments. The items of a dict are its pairs, in order.
"""

from collections.abc import Callable
from typing import Any, NoReturn


def declared(name: str) -> Callable[..., Any]:
    """A function that only the compiler knows the meaning of."""

    def primitive(*_: Any) -> NoReturn:
        raise RuntimeError(f"{name}() exists only in compiled code")

    primitive.__name__ = name
    return primitive


# Containers
size: Callable[[Any], int] = declared("size")
at = declared("at")  # (container, index)
put = declared("put")  # (container, index, item)
push = declared("push")  # (container, item): at the end
push_all = declared("push_all")  # (container, sequence)
shorten = declared("shorten")  # (container, length)
drop_first = declared("drop_first")  # (container)
new = declared("new")  # (cls, setting): an empty container
setting_of = declared("setting_of")  # (container): a defaultdict's factory, a deque's maxlen
copied = declared("copied")  # (container, cls): its items, in a new container
frozen = declared("frozen")  # (container, cls): the same with no copy, so change it no more
section = declared("section")  # (container, start, stop): a tuple or string that shares its items
expect = declared("expect")  # (container, item): let it hold such items, which saves a pass
index_of: Callable[[Any, Any], int] = declared("index_of")  # of an item or key; or else ABSENT
index_of_key: Callable[[Any, Any], int] = declared("index_of_key")  # the same, given a hash
address_of: Callable[[Any], int] = declared("address_of")  # (container)
make = declared("make")  # (cls, fields...): a record, such as a range

# What is known while compiling
is_flat: Callable[[Any], bool] = declared("is_flat")  # whether `at` gives what a loop would
is_known: Callable[[Any], bool] = declared("is_known")
is_char: Callable[[Any], bool] = declared("is_char")  # whether it can only be one character
holds_chars: Callable[[Any], bool] = declared("holds_chars")
holds_alike: Callable[[Any, Any], bool] = declared("holds_alike")  # equal items are the same
may_hold: Callable[[Any, Any], bool] = declared("may_hold")  # (value, classes), at any depth
ask_for_class = declared("ask_for_class")  # note that the code could tell True from 1
fields = declared("fields")  # (dataclass): a tuple of them
each_case = declared("each_case")  # (function, value, ...): a call for each type of the value

# Numbers
is_whole: Callable[[Any], bool] = declared("is_whole")  # an int, of a class that acts as one
is_real: Callable[[Any], bool] = declared("is_real")  # the same, or a float
as_int: Callable[[Any], int] = declared("as_int")  # drops the fraction of a float
as_whole: Callable[[Any], int] = declared("as_whole")  # as `operator.index`, so a float traps
as_count: Callable[[Any], int] = declared("as_count")  # the same, but traps past a word
as_float: Callable[[Any], float] = declared("as_float")
to_python = declared("to_python")  # the number that one of NumPy's holds; anything else as it is
to_numpy = declared("to_numpy")  # (cls, number), which must be one that the class can hold
ones_in: Callable[[int], int] = declared("ones_in")
bits_in: Callable[[int], int] = declared("bits_in")
rounded: Callable[[str, float], float] = declared("rounded")  # ("floor", "rint", "sqrt"..., x)
from_c: Callable[..., float] = declared("from_c")  # ("pow", "fmod"..., floats)

# Giving up
give_up: Callable[[], NoReturn] = declared("give_up")  # trap: Python will do this position
refuse: Callable[[str], NoReturn] = declared("refuse")  # an obstacle, if the compiler gets here
spend = declared("spend")  # (steps) of fuel

# For kernels
restart = declared("restart")  # empty the arena, and fill up the fuel
enter: Callable[..., int] = declared("enter")  # (address of an entry, of its context, arguments)
stirred: Callable[..., int] = declared("stirred")  # (x, n, m): (x ^ x >> n) * m, within a word
fence = declared("fence")  # no load or store passes this, as other threads see them
swap_if: Callable[..., bool] = declared("swap_if")  # (array, index, old, new), in one step


def prefetch(array: Any, index: int) -> None:
    """Have an entry brought into the cache. In Python this does nothing."""


NOTHING: Any = object()  # where there is no value, not even None

"""The primitives that sets are built from. `front/primitives/sets.py` writes their code."""

from collections.abc import Callable
from typing import Any

from cgt.compiler.library.primitives import declared

# Order. To read a set by `at`, `copied` or the like is to require its order as well.
built = declared("built")  # (unordered, ordered, arguments...): call one, which gives a new set
keeps_order: Callable[[Any], bool] = declared("keeps_order")  # (set that can change)
require_order = declared("require_order")  # (set)
any_order = declared("any_order")  # (set): its items as a sequence, in no particular order

are_one: Callable[[Any, Any], bool | None] = declared("are_one")  # `is`; None if it cannot be told
require_hash = declared("require_hash")  # (value): trap if it may have none

# The tables of `hash_tables.py`
new_words = declared("new_words")  # (count): an array in the arena, still to be filled
table_of = declared("table_of")  # (set)
set_table = declared("set_table")  # (set that can change, table)

wrapping: Callable[[str, int, int], int] = declared("wrapping")  # ("mul", "lshr"..., a, b): 64 bits

"""The builtins and methods that compile, each with the function that stands for it.

The few that are written straight into the IR, such as `len`, are in `front/primitives.py`.
"""

import bisect
import collections
import copy
import dataclasses
import functools
import heapq
import itertools
import math
import operator
import types
import typing
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from cgt import protocol
from cgt.compiler.library import (
    arithmetic,
    dicts,
    exotic,
    formats,
    helpers,
    iterators,
    ranges,
    sequences,
    sets,
    tools,
)

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    abs: arithmetic.absolute,
    all: iterators.are_all,
    any: iterators.is_any,
    bin: formats.in_binary,
    complex: exotic.new_complex,
    dict: dicts.new_dict,
    dict.fromkeys: dicts.from_keys,
    divmod: arithmetic.divide,
    enumerate: iterators.numbered,
    filter: iterators.filtered,
    float: arithmetic.to_float,
    format: formats.formatted,
    frozenset: sets.new_frozenset,
    hex: formats.in_hexadecimal,
    int: formats.to_int,
    iter: iterators.iterator_of,
    list: sequences.new_list,
    map: iterators.mapped,
    max: iterators.greatest,
    min: iterators.least,
    next: iterators.following,
    pow: arithmetic.power,
    repr: formats.written,
    reversed: iterators.backwards,
    round: arithmetic.round_off,
    set: sets.new_set,
    sorted: sequences.in_order,
    str: formats.to_text,
    sum: arithmetic.add_up,
    tuple: sequences.new_tuple,
    zip: iterators.zipped,
    bisect.bisect_left: helpers.bisect_left,
    bisect.bisect_right: helpers.bisect_right,
    bisect.insort: helpers.insort,
    collections.Counter: dicts.new_counter,
    collections.defaultdict: dicts.new_defaultdict,
    collections.deque: sequences.new_deque,
    copy.copy: helpers.copy,
    copy.deepcopy: helpers.deep_copy,
    dataclasses.astuple: helpers.as_tuple,
    Fraction: exotic.new_fraction,
    functools.partial: helpers.partial,
    functools.reduce: helpers.reduce,
    heapq.heapify: helpers.heapify,
    heapq.heappop: helpers.heap_pop,
    heapq.heappush: helpers.heap_push,
    itertools.accumulate: tools.accumulate,
    itertools.chain: tools.chain,
    itertools.chain.from_iterable: tools.chain_from,
    itertools.combinations: tools.combinations,
    itertools.combinations_with_replacement: tools.combinations_with_replacement,
    itertools.compress: tools.compress,
    itertools.count: tools.count,
    itertools.cycle: tools.cycle,
    itertools.dropwhile: tools.dropwhile,
    itertools.filterfalse: tools.filterfalse,
    itertools.groupby: tools.groupby,
    itertools.islice: tools.islice,
    itertools.pairwise: tools.pairwise,
    itertools.permutations: tools.permutations,
    itertools.product: tools.product,
    itertools.repeat: tools.repeat,
    itertools.starmap: tools.starmap,
    itertools.takewhile: tools.takewhile,
    itertools.zip_longest: tools.zip_longest,
    math.ceil: arithmetic.ceiling,
    math.comb: arithmetic.choices,
    math.copysign: arithmetic.with_sign,
    math.fabs: arithmetic.float_size,
    math.factorial: arithmetic.factorial,
    math.floor: arithmetic.floor,
    math.gcd: arithmetic.common_divisor,
    math.isfinite: arithmetic.is_finite,
    math.isinf: arithmetic.is_infinite,
    math.isqrt: arithmetic.whole_root,
    math.lcm: arithmetic.common_multiple,
    math.exp: arithmetic.exponential,
    math.log: arithmetic.logarithm,
    math.pow: arithmetic.float_power,
    math.log2: arithmetic.binary_logarithm,
    math.perm: arithmetic.arrangements,
    math.prod: arithmetic.multiply_out,
    math.sqrt: arithmetic.square_root,
    operator.attrgetter: helpers.attribute_getter,
    operator.contains: helpers.contains,
    operator.getitem: helpers.get_item,
    operator.itemgetter: helpers.item_getter,
    operator.neg: helpers.negative,
    operator.not_: helpers.is_false,
    protocol.replace: sequences.replaced,
    typing.cast: helpers.cast,
}

METHODS: dict[type, type] = {
    int: arithmetic.Int,
    float: arithmetic.Float,
    complex: exotic.Complex,
    Fraction: exotic.Ratio,
    str: formats.Text,
    tuple: sequences.Tuple,
    list: sequences.List,
    range: ranges.Range,
    slice: ranges.Slice,
    set: sets.Set,
    frozenset: sets.Frozenset,
    dict: dicts.Dict,
    types.MappingProxyType: dicts.Dict,
    collections.Counter: dicts.Counts,
    collections.defaultdict: dicts.Dict,
    collections.deque: sequences.Deque,
}

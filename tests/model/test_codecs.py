"""Positions as numbers: in Python, as a manifest holds them, and in machine code."""

import dataclasses
import json
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, Flag, IntEnum, StrEnum
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import cgt
from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.packing import pack, unpack
from cgt.compiler.program import Program
from cgt.model.codecs import Choice, Either, Fields, Marks, Misfit, Number, Run
from cgt.model.fitting import Unpackable, fit, tightest
from cgt.model.keys import Packing
from cgt.solvers.keyed.codes import described, read_codec
from cgt.solving.entry import new_job


class Colour(Enum):
    RED = 1
    BLUE = 2


class Level(IntEnum):
    LOW = 0
    HIGH = 1


class Mark(StrEnum):
    X = "x"
    NONE = "."


class Side(Flag):
    NORTH = 1
    EAST = 2


class Point(NamedTuple):
    x: Any
    y: Any


@dataclass(frozen=True)
class Box:
    item: Any
    label: Any


class Still(cgt.Game):
    """A manifest's names are looked up beside a game."""

    def start(self):
        return 0

    def options(self, position):
        return ()


def sorted_tuples(descends):
    lists = st.lists(st.integers(-3, 12), max_size=14)
    return lists.map(lambda items: tuple(sorted(items, reverse=descends)))


LEAVES = [
    st.integers(0, 3),
    st.integers(-300, 300),
    st.integers(-(2**63), 2**63 - 1),
    st.integers(-(2**130), 2**130),
    st.booleans(),
    st.none(),
    st.sampled_from(Colour),
    st.sampled_from(Level),
    st.sampled_from(Mark),
    st.integers(0, 3).map(Side),
    st.sampled_from([0.5, 1.0, float("inf"), Fraction(1, 3), 2j]),
    st.sampled_from(["white", "black"]),
    st.text("xo.é", max_size=5),
    st.text("abc", max_size=20).map(lambda text: "".join(sorted(text))),
    st.binary(max_size=4),
    sorted_tuples(descends=False),
    sorted_tuples(descends=True),
]


def containers(inner):
    pairs = st.tuples(inner, inner)
    return st.one_of(
        st.lists(inner, max_size=3).map(lambda items: st.tuples(*items)),
        inner.map(lambda item: st.tuples(*[item] * 5)),
        inner.map(lambda item: st.lists(item, max_size=4).map(tuple)),
        inner.map(lambda item: st.frozensets(item, max_size=4)),
        pairs.map(lambda pair: st.builds(Point, *pair)),
        pairs.map(lambda pair: st.builds(Box, *pair)),
    )


def families(is_mixed):
    """Strategies, each for the positions of one game. A place that is not mixed has one class."""

    def extend(inner):
        unions = st.tuples(inner, inner if is_mixed else st.just(st.none()))
        return containers(inner) | unions.map(lambda pair: st.one_of(*pair))

    return st.recursive(st.sampled_from(LEAVES), extend, max_leaves=4)


def samples(is_mixed=True):
    return families(is_mixed).flatmap(lambda family: st.lists(family, min_size=1, max_size=6))


def fitted(sample, tag_bits=2, overflows=0):
    try:
        return Packing.fitting(sample, tag_bits, overflows)
    except Unpackable as error:
        if "named tuples" not in str(error) and "bytes." not in str(error):
            raise
        return None


def spelt(value):
    """With the class of every part. A bool among ints may come back as an int."""
    if isinstance(value, frozenset):
        return frozenset(map(spelt, value))
    if dataclasses.is_dataclass(value):
        return type(value), *map(spelt, vars(value).values())
    if isinstance(value, tuple):
        return type(value), *map(spelt, value)
    return int if type(value) is bool else type(value), value


@given(families(is_mixed=False), st.data())
def test_a_value_comes_back_with_its_classes(family, data):
    sample = data.draw(st.lists(family, min_size=1, max_size=6))
    if fitted(sample):
        codec = fit(sample)
        assert [spelt(codec.decode(codec.encode(each))) for each in sample] == [*map(spelt, sample)]


def test_bools_stay_bools():
    codec = fit([(True, 3), (False, 1)])
    assert repr(codec.decode(codec.encode((True, 1)))) == "(True, 1)"


@given(samples())
@example([1, True, 0, False, 2])
@example([1, 1.0, Level.HIGH, Fraction(1), ()])
@example(["x", Mark.X, "xo", None, ()])
@example([Point(1, 2), (1, 2), (2, 1)])
@example([frozenset([0, 8]), frozenset([8, 0]), frozenset([8])])
@example([frozenset([0, 8, 2**40]), frozenset([2**40, 8, 0]), frozenset([8])])
@example([frozenset([(1, 2)]), frozenset([Point(1, 2)])])
@example([frozenset([1]), frozenset([1.0])])
@example([(), (0,), (0, 0), "", b"", b"\0", frozenset(), None])
def test_codes_are_equal_just_where_values_are(sample):
    if fitted(sample):
        codec = fit(sample)
        for a, b in product(sample, repeat=2):
            assert (codec.encode(a) == codec.encode(b)) == (a == b)
        for value in sample:
            assert 0 <= codec.encode(value) < codec.size
            assert codec.decode(codec.encode(value)) == value


@given(samples(), st.integers(1, 40), st.integers(0, 9))
@example([(-(2**63), 2**63 - 1), (2**63, -(2**63) - 1)], 2, 3)
@example([b"\xff\0", b"a"], 2, 9)
def test_a_roomier_packing_still_holds_its_sample(sample, tag_bits, overflows):
    if packing := fitted(sample, tag_bits, overflows):
        records = packing.pack(sample, [2**tag_bits - 1] * len(sample))
        assert records.shape == (len(sample), packing.words)
        assert packing.unpack(records) == sample


@settings(max_examples=20)
@given(families(is_mixed=True), st.data())
def test_a_stranger_is_a_misfit_or_gets_a_code_of_its_own(family, data):
    sample = data.draw(st.lists(family, min_size=1, max_size=3))
    strangers = data.draw(st.lists(family, min_size=4, max_size=4)) + data.draw(samples())
    if packing := fitted(sample):
        for codec, value in product([fit(sample), packing.codec], strangers):
            try:
                code = codec.encode(value)
            except Misfit:
                continue
            assert 0 <= code < codec.size
            assert codec.decode(code) == value


@pytest.mark.parametrize(
    ("codec", "strangers"),
    [
        (Number(-2, 5), [-3, 3, 0.5, "1", None]),
        (Choice(("x", None)), ["o", 0, []]),
        (Fields(tuple, (Number(0, 2),) * 2), [(0,), (0, 0, 0), (0, 2), [0, 0], Box(0, 0)]),
        (Run(bytes, Number(0, 3), 1, 2), [b"", b"\0\0\0", b"\3", (0,), "\0"]),
        (Marks(tuple, Number(0, 4), 5), [(1, 0), (3, 3, 3), (4,), frozenset()]),
        (Either((Choice((None,)), Number(0, 2))), [2, "x", ()]),
    ],
)
def test_misfits(codec, strangers):
    for value in strangers:
        with pytest.raises(Misfit):
            codec.encode(value)


@dataclass(frozen=True)
class Noted:
    note: int = dataclasses.field(compare=False)


@dataclass(frozen=True, eq=False)
class Tagged(Box):
    tag: int


@pytest.mark.parametrize("value", [object(), float("nan"), Noted(1), Tagged(1, 2, 3)])
def test_what_does_not_compare_by_its_parts_has_no_codec(value):
    with pytest.raises(Unpackable):
        fit([(0, value)])


@pytest.mark.parametrize(
    ("codec", "value", "code"),
    [
        (Number(-2, 5), 1, 3),
        (Choice(("o", "x")), "x", 1),
        (Fields(tuple, (Number(0, 3), Number(0, 5))), (2, 1), 2 * 5 + 1),
        (Fields(tuple, (Number(0, 2**63), Number(0, 5))), (2, 1), 2 * 8 + 1),
        (Run(tuple, Number(0, 3), 1, 4), (2, 1), (2 * 3 + 1) * 4 + 1),
        (Run(tuple, Number(0, 3), 0, 40), (2, 1), (2 * 4 + 1) * 64 + 2),
        (Run(frozenset, Number(0, 10), 0, 2), frozenset([8, 1]), 18 * 3 + 2),
        (Marks(frozenset, Number(0, 4), 4), frozenset([0, 3]), 0b1001),
        (Marks(tuple, Number(0, 4), 8, True), (3, 1, 1), 0b100110),
        (Either((Choice((None, "x")), Number(0, 4))), 3, 5),
    ],
)
def test_the_arithmetic_is_as_the_docs_say(codec, value, code):
    assert (codec.encode(value), codec.decode(code)) == (code, value)


@given(samples())
@example([Side(0), Side.NORTH | Side.EAST])
def test_a_described_codec_is_read_back(sample):
    if packing := fitted(sample):
        entry = json.loads(json.dumps(described(packing.codec), allow_nan=False))
        read = read_codec(new_job(Still(), None), entry)
        assert (read, described(read)) == (packing.codec, entry)


@given(samples(is_mixed=False), st.randoms())
def test_the_codec_of_a_table_does_not_depend_on_the_first_sample(values, random):
    def holds(codec, value):
        with suppress(Misfit):
            return codec.encode(value) >= 0
        return False

    assume(fitted(values))
    witnesses = [random.choice(values)]
    while misfits := [each for each in values if not holds(tightest(witnesses), each)]:
        witnesses.append(random.choice(misfits))
    assert tightest(witnesses) == tightest(values)


def repack(source, target, records, out):
    pack(target, unpack(source, records, 0), 5, out, 0)
    return 0


def repacked(source, target, positions):
    """The words of each position as machine code moves it between two packings, or None."""
    program = Program([Entry(repack, (source, target), "aa")])
    for record in source.pack(positions):
        out = np.zeros(target.words, np.int64)
        yield None if program.call("repack", Context(), record, out) else out.tolist()


def packed(packing, position):
    try:
        return packing.pack([position], [5])[0].tolist()
    except Misfit:
        return None


# The last of each is left out of the sample.
COMPILED = {
    "100 full words": [
        (-(2**63), 2**63 - 1) * 50,
        (2**63 - 1, -(2**63)) * 50,
        tuple(range(-50, 50)),
        (0,) * 99,
    ],
    "wide ints": [(2**100, -5), (-(2**90), 2**64), (2**120, 0)],
    "strings": [("xo.", "white"), ("", "black"), ("o.x." * 12, "white"), ("xq", "white")],
    "bytes": [b"", b"\0\xff", b"abcdefghij", b"a" * 11],
    "records": [
        Box(Point(3, True), Colour.RED),
        Box(Point(-4, False), None),
        Box(Point(0, True), 7),
        Box(Point(4, True), 7),
    ],
    "nested runs": [((1, 2), (), (3,)), ((2,) * 9,) * 5, (), ((4,),)],
    "sets": [
        (frozenset([0, 5, 70]), frozenset([(9000, 1), (2, 3)])),
        (frozenset(range(60)), frozenset()),
        (frozenset([71]), frozenset()),
    ],
    "heaps": [(1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89) + (90,) * 9, (), (4,), (2, 1)],
    "rows": [(9, 9, 7, 4, 4, 2, 1, 1), (3,), (), (9,) * 9],
}


@pytest.mark.parametrize("name", COMPILED)
def test_machine_code_agrees_word_for_word(name):
    positions = COMPILED[name]
    source, target = Packing.fitting(positions, 7, 1), Packing(fit(positions[:-1]), 3)
    expected = [packed(target, position) for position in positions]
    assert expected.index(None) == len(positions) - 1
    assert list(repacked(source, target, positions)) == expected
    assert list(repacked(target, source, positions[:-1])) == [
        packed(source, position) for position in positions[:-1]
    ]

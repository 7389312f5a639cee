"""A game's rules as a kernel calls them: compiled, tested against Python, and backed by it."""

import math
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import numpy as np

from cgt.compiler import ir
from cgt.compiler.back.machine import Context
from cgt.compiler.program import Argument
from cgt.compiler.source import NotCompiled, Surprise
from cgt.compiler.streams import Parts, Stream, stream_for
from cgt.compiler.trust import TESTED, Trusted
from cgt.model.blur import blur_in
from cgt.model.codecs import Misfit
from cgt.model.fitting import Unpackable
from cgt.model.flags import FLAG_BITS, NUMBER, bits_of, top_of
from cgt.model.job import Job
from cgt.model.keys import Ints, Packing
from cgt.model.theories import GrundyValues
from cgt.model.walk import MOST_OPTIONS, lines_of_play
from cgt.protocol import P

T = TypeVar("T")

LONG = 3.0  # seconds of work, after which the rules are optimised thoroughly
AUDIT_PERIOD = 20_000  # one position in so many is held against Python's
AUDIT_SHARE = 0.02  # or fewer, to keep within this share of the time
MOST_SURPRISES = 12
OUTGROWN = "its positions keep outgrowing their keys."
ONE_CLASS = "Keep to one class for each part of a position."
WORD = 1 << 64  # a negative number is held as its remainder by this


class PackedRules(Generic[P]):
    """The rules in Python, asked and answering in records."""

    def __init__(self, stream: Stream[P], packing: Packing) -> None:
        self.stream, self.packing, self.job = stream, packing, stream.job
        self._has_blurred = False  # whether some position's key unpacks to another class

    @property
    def _asks_for_classes(self) -> bool:
        """Whether the rules may tell True from 1. Only translating them can prove otherwise."""
        return True

    def records(self, keys: list[P]) -> Ints:
        try:
            return self.packing.rows_of([self._encode(key) for key in keys])
        except Misfit:
            raise Surprise(keys) from None

    def _encode(self, key: P) -> int:
        """Its record, with no tag. The rules will be handed what that unpacks to."""
        codec = self.packing.codec
        code = codec.encode(key)
        decoded = codec.decode(code)
        if blur_in(key, decoded, allows_mild=False):
            if blur := blur_in(key, decoded, allows_mild=not self._asks_for_classes):
                raise NotCompiled(
                    f"the position {self.job.rules.show(key)} holds {blur[0]!r}, which its key "
                    f"cannot tell from {blur[1]!r}. {ONE_CLASS}"
                )
            self._has_blurred = True
        return code << self.packing.tag_bits

    def told(self, record: Ints) -> tuple[list[int], int]:
        """A position's stream, with each record as one number, and its two bits."""
        (position,) = self.packing.unpack(record)
        return self._told_at(position)

    def _told_at(self, position: P) -> tuple[list[int], int]:
        found, bits = self.stream.told(position)
        try:
            numbers = [
                ((each << FLAG_BITS) % WORD if flags == NUMBER else self._encode(each)) | flags
                for each, flags in found
            ]
        except Misfit:
            raise Surprise([each for each, flags in found if flags != NUMBER]) from None
        return numbers, bits


class CompiledRules(PackedRules[P], Trusted[P]):
    def __init__(self, stream: Stream[P], packing: Packing, sample: list[P]) -> None:
        PackedRules.__init__(self, stream, packing)
        self.sample, self._audited, self._next_audit = sample, 0, 0.0
        Trusted.__init__(self, stream.job, stream.entry(packing))

    @property
    def _asks_for_classes(self) -> bool:
        return self._program.asks_for_classes

    def _test(self) -> list[int]:
        step = max(1, math.ceil(len(self.sample) / TESTED))  # a game of no parts has no keys
        context, positions = Context(), self.sample[::step]
        records = self.records(positions)
        if self._program.keeps_set_order:
            for position, record in zip(positions, records, strict=True):
                self._compare_with_unpacked(position, record)
        return [self._audit(each, context) for each in records]

    def _compare_with_unpacked(self, position: P, record: Ints) -> None:
        """A frozenset that comes out of a key may have another order than the one that went in."""
        (numbers, bits), (others, other_bits) = self._told_at(position), self.told(record)
        if bits != other_bits or self.stream.essence(numbers) != self.stream.essence(others):
            raise self._differ(position)

    def watch(self, record: Ints, positions: int, context: Context) -> None:
        """Call this whenever a kernel pauses, with a record that it has met and its count."""
        limits = self.job.limits
        if limits.now() > self._compiled_at + LONG:
            self.improve()
        if abs(positions - self._audited) >= AUDIT_PERIOD and limits.now() >= self._next_audit:
            started = limits.now()
            self._audit(record, context)
            self._audited = positions
            self._next_audit = started + (limits.now() - started) / AUDIT_SHARE

    def stand_in(self, record: Ints, status: int, positions: int) -> tuple[Ints, int]:
        """A position's stream and its two bits, after a trap. The `address` may change."""
        numbers, bits = self.told(record)
        if (self._has_blurred or self._program.has_blurred) and ir.may_skip_code(~status):
            # The code beyond the trap may never have been translated, and may ask for a class.
            raise NotCompiled(
                f"{self._program.reason(status)}, and their keys cannot tell True from 1, or a "
                f"tuple from a named one. {ONE_CLASS}"
            )
        self._count_trap(status, positions)
        return self.packing.rows_of(numbers).ravel(), bits

    def _audit(self, record: Ints, context: Context) -> int:
        """Hold one position's stream against Python's. Returns the status of a trap, or 0."""
        out = np.empty(MOST_OPTIONS * self.packing.words, np.int64)
        further = self.stream.further_arguments
        arguments: tuple[Argument, ...] = np.ascontiguousarray(record), 0, out, 0, *further
        status = self._program.call("expand", context, *arguments)
        if top_of(status) > len(out):
            return 0  # it would take Python too long
        numbers, bits = self.told(record)
        if status < 0:
            return status
        found, essence = self.packing.numbers_of(out[: top_of(status)]), self.stream.essence
        if bits_of(status) != bits or (found != numbers and essence(found) != essence(numbers)):
            raise self._differ(self.packing.unpack(record)[0])
        return 0


def with_rules(stream: Stream[P], tag_bits: int, work: Callable[[CompiledRules[P]], T]) -> T:
    """Do some work with keys fitted to a sample, and start again if they prove too narrow."""
    job, kept = stream.job, stream.job.history.machine_code
    rules = kept_rules(stream)
    if rules and rules.packing.tag_bits != tag_bits:
        rules = None
    sample = rules.sample if rules else []
    strays: list[P] = [] if rules else job.some_starts
    for surprises in range(MOST_SURPRISES):
        try:
            if strays:
                packing, sample = fitted(stream, tag_bits, sample, strays, surprises)
                rules = kept["rules"] = CompiledRules(stream, packing, sample)
            assert rules
            job.history.compiled = True
            return work(rules)
        except Surprise as surprise:
            strays = surprise.args[0]
    raise NotCompiled(OUTGROWN)


def fitted(
    stream: Stream[P], tag_bits: int, sample: list[P], strays: list[P], surprises: int
) -> tuple[Packing, list[P]]:
    """Keys for a sample, and for some more positions and their play; and that larger sample."""
    try:
        with stream.job.limits.compiling():
            Packing.fitting(_glimpsed(stream, strays[-1]), tag_bits)  # to refuse soon
            sample = list(dict.fromkeys([*sample, *_sampled(stream, strays)]))
            return Packing.fitting(sample, tag_bits, surprises), sample
    except Unpackable as error:
        raise NotCompiled(f"its positions cannot be packed, as {error}") from None


def check_compiles(job: Job[P]) -> None:
    """Compile all of the rules that a solver might, and test them on a sample."""
    if job.rules.has_parts and GrundyValues in job.kind.theories:
        with_rules(Parts(job), FLAG_BITS, lambda _: None)
    with_rules(stream_for(job), FLAG_BITS, lambda _: None)


def kept_rules(stream: Stream[P]) -> CompiledRules[P] | None:
    """Those that were last compiled, if they write the same stream."""
    rules: CompiledRules[P] | None = stream.job.history.machine_code.get("rules")
    if rules is None:
        return None
    old = rules.stream
    is_same = type(old) is type(stream) and old.game is stream.game
    is_alike = old.job.limits is stream.job.limits and old.merges_twins == stream.merges_twins
    return rules if is_same and is_alike else None


def _glimpsed(stream: Stream[P], root: P) -> list[P]:
    positions = [root, *stream.job.rules.some_options(root, 1)]
    return [key for position in positions for key in stream.keys_of(position)]


def _sampled(stream: Stream[P], roots: list[P]) -> Iterable[P]:
    """Keys that a search from some positions may meet."""
    job = stream.job
    positions = [*roots, *lines_of_play(job, roots[-1], job.space if job.all else None)]
    return [key for position in positions for key in stream.keys_of(position)]

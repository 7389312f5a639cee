"""A game's rules in machine code, as loops over the arrangements of a tier."""

import threading
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Generic

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.arrangements import join_position, material, split_position, store_masks
from cgt.compiler.back.machine import Context
from cgt.compiler.front.translate import Entry
from cgt.compiler.library.intrinsics import restart, trap
from cgt.compiler.library.protocols import IntArray
from cgt.compiler.packing import pack, unpack
from cgt.compiler.rules import AUDIT_SHARE
from cgt.compiler.source import NotCompiled
from cgt.compiler.successors import Expander
from cgt.compiler.trust import TESTED, Mismatch, Trusted
from cgt.errors import RulesError
from cgt.model.arrays import Ints
from cgt.model.codecs import Fields, Misfit, Number, coercion_in
from cgt.model.fitting import Unpackable
from cgt.model.keys import Packing
from cgt.model.walk import MOST_OPTIONS
from cgt.protocol import P
from cgt.runtime.progress import Throttle
from cgt.solvers.tablebase.kernels import Masks
from cgt.solvers.tablebase.routes import FIRST_ROUTE, Route, Successors
from cgt.solvers.tablebase.tiers import Tier, Tiers

if TYPE_CHECKING:
    from cgt.solvers.tablebase.rules import Options, TierRules

REACHED, SCRATCH = range(2)  # indices in a loop's report
NO_KEY = -1  # in each word of the key of a route that does not fit; no counts give that


class Keys(Generic[P]):
    """Packs a route into a few words, by which compiled rules tell it from the others.

    key = | the turn and the fields, above a bit that says if the turn passes | the counts |
    """

    def __init__(self, tiers: Tiers[P], sample: Collection[Tier]) -> None:
        self.form, self.row_words = tiers.form, tiers.shape.symbols * tiers.shape.words
        columns = zip(*(tier.fields for tier in sample), strict=True)
        try:
            codecs = [Packing.fitting(column, tag_bits=2).codec for column in columns]
        except Unpackable as error:
            raise NotCompiled(f"its positions cannot be packed, as {error}") from None
        count = Number(0, 1 << tiers.equipment.size.bit_length())
        self.fields = Packing(Fields(tuple, (*codecs, Number(0, 2))), tag_bits=1)
        self.counts = Packing(Fields(tuple, (count,) * tiers.shape.symbols), tag_bits=0)
        self.words = self.fields.words + self.counts.words
        self._made: dict[Route, Ints] = {}

    def fits(self, tier: Tier) -> bool:
        return bool(self.of(Route(tier, False))[-1] != NO_KEY)

    def of(self, route: Route) -> Ints:
        if route not in self._made:
            self._made[route] = self._new_key(*route)
        return self._made[route]

    def _new_key(self, tier: Tier, passes_turn: bool) -> Ints:
        fields, codec = (*tier.fields, tier.turn), self.fields.codec
        try:
            if coercion_in(fields, codec.decode(codec.encode(fields)), allows_mild=False):
                raise Misfit
        except Misfit:
            return np.full(self.words, NO_KEY)
        parts = self.fields.pack([fields], [int(passes_turn)]), self.counts.pack([tier.counts])
        return np.concatenate(parts, axis=None)

    # The rest is compiled.

    def position_at(self, key: IntArray, masks: IntArray, row: int) -> Any:
        return join_position(self.form, unpack(self.fields, key, 0), masks, row * self.row_words)

    def route_of(self, known: IntArray, scratch: IntArray) -> int:
        """Return the number of the route whose key is in the scratch words. Trap at a new one."""
        for number in range(len(known) // self.words):
            differs = 0
            for word in range(self.words):
                differs |= known[number * self.words + word] ^ scratch[SCRATCH + word]
            if not differs:
                return FIRST_ROUTE + number
        return trap()


def validate_rows(
    keys: Keys[P],
    game: Any,
    report: IntArray,
    key: IntArray,
    masks: IntArray,
    valid: IntArray,
) -> int:
    """Validate the rows from the one that the report has reached."""
    for row in range(report[REACHED], len(valid)):
        restart()
        position = keys.position_at(key, masks, row)
        try:
            stored = game.validate(position)
        except ValueError:
            valid[row] = 0
        else:
            assert stored is not None
            valid[row] = 1
        report[REACHED] = row + 1
    return 0


def expand_rows(
    keys: Keys[P],
    expander: Expander[P],
    report: IntArray,
    key: IntArray,
    known: IntArray,
    masks: IntArray,
    starts: IntArray,
    routes: IntArray,
    options: IntArray,
) -> int:
    """Fill `Successors` from the row that the report has reached, until the buffer is full."""
    for row in range(report[REACHED], len(starts) - 1):
        restart()
        position = keys.position_at(key, masks, row)
        top, turn = starts[row], expander.turn(position)
        for option in expander.game.options(position):
            pieces, fields = split_position(keys.form, option)
            expander.check_turn(position, option)
            if top < len(routes):
                pack(keys.fields, fields, expander.passes(turn, option), report, SCRATCH)
                pack(keys.counts, material(pieces), 0, report, SCRATCH + keys.fields.words)
                routes[top] = keys.route_of(known, report)
                store_masks(pieces, options, top * keys.row_words)
            top += 1
        if top == starts[row]:
            if top < len(routes):
                routes[top] = expander.ending(position)
            top += 1
        if top > len(routes):
            break
        starts[row + 1] = top
        report[REACHED] = row + 1
    return 0


class CompiledLoop(Trusted[P]):
    """A compiled loop over rows, which is audited against Python's rules as the solve goes on."""

    def __init__(self, rules: "TierRules[P]", keys: Keys[P], entry: Entry) -> None:
        self.rules, self.keys = rules, keys
        self._contexts: list[Context] = []  # that no thread is using
        self._lock = threading.RLock()
        self._rows_done, self._audits = 0, Throttle(AUDIT_SHARE)
        super().__init__(rules.job, entry)

    def _audit(self, tier: Tier, row: Masks) -> int:
        """Compare one arrangement with Python's. Return the status of a trap, or 0."""
        raise NotImplementedError

    def _audit_midway(self, tier: Tier, row: Masks) -> None:
        self._audit(tier, row)

    def _test(self) -> list[int]:
        tiers, statuses = self.rules.tiers, []
        examples = list(self.rules.examples.values())
        for example in examples[:: 1 + len(examples) // TESTED]:
            options = self.job.rules.some_options(example, TESTED // len(examples))
            for position in (example, *options):
                tier, masks = tiers.split(position)
                if self.keys.fits(tier):
                    statuses.append(self._audit(tier, tiers.shape.to_words(masks)))
        return statuses

    def _call(self, tier: Tier, first: int, *arrays: NDArray[Any]) -> tuple[int, int]:
        """Run the loop from a row. Return the row that it has reached, and its status."""
        report = np.full(SCRATCH + self.keys.words, first)
        key = self.keys.of(Route(tier, False))
        with self._lock:
            context = self._contexts.pop() if self._contexts else Context()
        status = self._program.call(self._entry.name, context, report, key, *arrays)
        self._contexts.append(context)
        return int(report[REACHED]), status

    def _watch(self, tier: Tier, masks: Masks, status: int) -> None:
        """Count some rows that are done, and any trap after them. Audit one, if that is due."""
        with self._lock:
            self._rows_done += len(masks)
            if status:
                self._count_trap(status, self._rows_done)
            if not len(masks) or not self._audits.is_due:
                return
            try:
                with self._audits.timing():
                    self._audit_midway(tier, masks[self._rows_done % len(masks)])
            except Mismatch as reason:  # it is too late to fall back to Python
                raise RulesError(f"In {self.job.rules.name}, {reason} Use --no-compile.") from None


class CompiledValidation(CompiledLoop[P]):
    def __init__(self, rules: "TierRules[P]", keys: Keys[P]) -> None:
        super().__init__(rules, keys, Entry(validate_rows, (keys, rules.job.game), "aaab"))

    def validate(self, tier: Tier, masks: Masks, valid: NDArray[np.bool_], first: int) -> int:
        """Fill `valid` from a row on. Return its length, or the row at which the code trapped."""
        reached, status = self._call(tier, first, masks, valid)
        self._watch(tier, masks[first:reached], status)
        return reached

    def _audit(self, tier: Tier, row: Masks) -> int:
        valid = np.empty(1, np.bool_)
        _, status = self._call(tier, 0, row, valid)
        if not status and valid[0] != self.rules.is_valid(tier, row):
            raise self._differ(self.rules.tiers.position(tier, row))
        return status


class CompiledMoves(CompiledLoop[P]):
    def __init__(self, rules: "TierRules[P]", keys: Keys[P]) -> None:
        super().__init__(rules, keys, Entry(expand_rows, (keys, Expander(rules.job)), "aaaaaha"))

    def expand(self, tier: Tier, buffer: Successors, first: int) -> tuple[int, bool]:
        """Fill a buffer from a row on. Return the row reached, and whether it is then full."""
        reached, status = self._expand(tier, buffer, first)
        is_full = not status and reached < len(buffer.masks)
        if status and self._has_unknown_route(tier, buffer.masks[reached]):
            status = 0  # that is no fault of the code's
        self._watch(tier, buffer.masks[first:reached], status)
        return reached, is_full

    def _expand(self, tier: Tier, buffer: Successors, first: int) -> tuple[int, int]:
        known = np.array([self.keys.of(route) for route in self.rules.routes(tier)], np.int64)
        return self._call(tier, first, known, *buffer)

    def _has_unknown_route(self, tier: Tier, row: Masks) -> bool:
        """Say whether an arrangement takes a route that is new, or that has no key."""
        before = len(self.rules.routes(tier))
        options = self.rules.options(tier, row)
        return len(self.rules.routes(tier)) > before or not self._have_keys(tier, options)

    def _have_keys(self, tier: Tier, options: "Options") -> bool:
        routes, numbers = self.rules.routes(tier), {number for number, _ in options}
        taken = [route for number, route in enumerate(routes, FIRST_ROUTE) if number in numbers]
        return all(self.keys.fits(route.tier) for route in taken)

    def _audit_midway(self, tier: Tier, row: Masks) -> None:
        self._audit(tier, row)
        self.rules.test_symmetries(tier, row)

    def _audit(self, tier: Tier, row: Masks) -> int:
        expected, shape = self.rules.options(tier, row), self.rules.tiers.shape
        if not self._have_keys(tier, expected):
            return 0
        buffer = self.rules.buffer_for(row[np.newaxis], max(MOST_OPTIONS, len(expected)))
        buffer.options[0] = row  # as Python gives for a finished position
        reached, status = self._expand(tier, buffer, 0)
        top = buffer.starts[reached]
        found = zip(buffer.routes[:top].tolist(), map(shape.to_masks, buffer.options), strict=False)
        if not status and set(found) != set(expected):
            raise self._differ(self.rules.tiers.position(tier, row))
        return status

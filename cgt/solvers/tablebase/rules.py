"""Run a game's rules on many arrangements at once: compiled, and in Python where that traps."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic

import numpy as np
from numpy.typing import NDArray

from cgt.compiler.source import NotCompiled
from cgt.errors import Error, RulesError
from cgt.model.promises import Promises
from cgt.model.walk import watched
from cgt.protocol import P
from cgt.solvers.tablebase.kernels import Masks
from cgt.solvers.tablebase.routes import FIRST_ROUTE, Route, Successors
from cgt.solvers.tablebase.tiers import Tier, Tiers
from cgt.solving.solver import note_fallback

if TYPE_CHECKING:
    from cgt.solvers.tablebase.compiled import CompiledMoves, CompiledValidation, Keys

BUFFER_BYTES = 1 << 21  # of options; NumPy would ask for huge pages for a larger one, each time
EVERY_ARRANGEMENT = (
    "A tablebase runs the rules on every arrangement of the pieces. If this one cannot occur, "
    "have validate() refuse it."
)

Options = list[tuple[int, tuple[int, ...]]]  # of one position: the route and the masks of each


class TierRules(Generic[P]):
    """The rules of a game, by tier. It notes the routes of each. Any number of threads may ask."""

    def __init__(self, tiers: Tiers[P]) -> None:
        self.tiers, self.job = tiers, tiers.job
        self.examples: dict[Tier, P] = {}  # a valid position of each stored tier that was met
        self._routes: dict[Tier, dict[Route, int]] = defaultdict(dict)
        self._lock = threading.Lock()
        self._moves: CompiledMoves[P] | None = None
        self._validation: CompiledValidation[P] | None = None

    def routes(self, tier: Tier) -> list[Route]:
        """List the routes that a tier has shown so far, by number from FIRST_ROUTE."""
        return list(self._routes[tier])

    def meet(self, position: P) -> Tier:
        """Note a valid position, and return its stored tier."""
        tier = self.tiers.stored_tier_of(position)
        self.examples.setdefault(tier, position)
        return tier

    # Compiling

    @property
    def are_compiled(self) -> bool:
        return self._moves is not None

    def compile(self) -> None:
        """Compile the rules for the tiers met so far, if need be. May raise NotCompiled."""
        from cgt.solvers.tablebase.compiled import CompiledMoves, Keys

        if self._moves and all(map(self._moves.keys.fits, self.examples)):
            return
        self.stop_compiling()
        keys = Keys(self.tiers, self.examples)
        self.compile_validation(keys)
        self._moves = CompiledMoves(self, keys)
        self.job.history.compiled = True

    def compile_validation(self, keys: "Keys[P]") -> None:
        from cgt.solvers.tablebase.compiled import CompiledValidation

        try:
            self._validation = CompiledValidation(self, keys) if self.tiers.validates else None
        except NotCompiled as reason:
            self.job.note("validate", f"{self.job.rules.name}.validate() runs in Python: {reason}")

    def stop_compiling(self) -> None:
        self._moves = self._validation = None

    def improve(self) -> None:
        """Optimise the compiled rules thoroughly."""
        for compiled in filter(None, (self._moves, self._validation)):
            compiled.improve()

    # Validating

    def are_admitted(self, tier: Tier, masks: Masks) -> NDArray[np.bool_]:
        """Say of each arrangement whether `validate` accepts it, or any of its images."""
        tiers, admitted = self.tiers, self._are_valid(tier, masks)
        index = tiers.indexes.index(tier.counts)
        for swaps in (True, False) if tiers.group.swaps else (False,):
            of_images = tiers.swapped(tier) if swaps else tier
            for symmetry in range(0 if swaps else 1, tiers.indexes.symmetries):
                (refused,) = np.nonzero(~admitted)
                if len(refused):
                    images = index.image(masks.take(refused, axis=0), symmetry, swaps)
                    admitted[refused] = self._are_valid(of_images, images)
        return admitted

    def _are_valid(self, tier: Tier, masks: Masks) -> NDArray[np.bool_]:
        valid, done = np.empty(len(masks), np.bool_), 0
        while done < len(masks):
            if (compiled := self._validation) and compiled.keys.fits(tier):
                try:
                    done = compiled.validate(tier, masks, valid, done)
                except NotCompiled as reason:
                    self._validation = None
                    note_fallback(self.job, reason)
            if done < len(masks):
                valid[done] = self.is_valid(tier, masks[done])
                done += 1
        return valid

    def is_valid(self, tier: Tier, row: Masks) -> bool:
        return self.job.rules.accepts(self.tiers.position(tier, row))

    # Moving

    def successors(self, tier: Tier, masks: Masks) -> Iterator[Successors]:
        """Yield the options of some arrangements, in order, as many at a time as fit a buffer."""
        while len(masks):
            found = self._fill_buffer(tier, masks)
            yield found
            masks = masks[len(found.masks) :]

    def _fill_buffer(self, tier: Tier, masks: Masks) -> Successors:
        buffer, done = self.buffer_for(masks, BUFFER_BYTES // masks[0].nbytes), 0
        while done < len(masks):
            if (compiled := self._moves) and compiled.keys.fits(tier):
                try:
                    done, is_full = compiled.expand(tier, buffer, done)
                except NotCompiled as reason:  # what it has written so far is right
                    self._moves, is_full = None, False
                    note_fallback(self.job, reason)
                if done == len(masks) or (is_full and done):
                    break
            options, top = self.options(tier, masks[done]), buffer.starts[done]
            if top + len(options) > len(buffer.routes):
                if done:
                    break
                buffer = self.buffer_for(masks, len(options))
            for at, (route, option) in enumerate(options, top):
                buffer.routes[at], buffer.options[at] = route, self.tiers.shape.to_words(option)
            done += 1
            buffer.starts[done] = top + len(options)
        top = buffer.starts[done]
        return Successors(
            masks[:done], buffer.starts[: done + 1], buffer.routes[:top], buffer.options[:top]
        )

    def buffer_for(self, masks: Masks, options: int) -> Successors:
        starts, routes = np.zeros(len(masks) + 1, np.int64), np.empty(options, np.uint16)
        return Successors(masks, starts, routes, self.tiers.shape.rows(options))

    def options(self, tier: Tier, row: Masks) -> Options:
        """Run the checked rules on one arrangement."""
        rules, position = self.job.rules, self.tiers.position(tier, row)
        try:
            options = list(watched(rules.options(position), self.job.limits))
            if not options:
                return [(rules.result(position) + 1, self.tiers.shape.to_masks(row))]
        except RulesError as error:
            raise with_advice(error) from error.__cause__
        return list(self._routed(tier, position, options))

    def _routed(self, tier: Tier, position: P, options: Iterable[P]) -> Options:
        routes, found = self._routes[tier], []
        for option in options:
            target, masks = self.tiers.split(option)
            route = Route(target, self.job.rules.passes_turn(position, option))
            if route not in routes:
                example = self.tiers.valid_twin(option)
                if example is None:
                    raise self.leads_to_refused(position, option)
                with self._lock:
                    self.meet(example)
                    routes.setdefault(route, FIRST_ROUTE + len(routes))
            found.append((routes[route], masks))
        return found

    # Mistakes

    def test_symmetries(self, tier: Tier, row: Masks) -> None:
        """Raise RulesError if an arrangement refutes the game's `symmetries`."""
        if self.job.merges_twins:
            Promises(self.job).test_met(self.tiers.valid_position(tier, row))

    def test_images(self, tier: Tier, row: Masks) -> None:
        """Raise RulesError if any valid image of an arrangement refutes the `symmetries`."""
        tiers, promises = self.tiers, Promises(self.job)
        images = dict.fromkeys(tiers.images(tiers.position(tier, row)))
        for image in filter(self.job.rules.accepts, images):
            promises.test_met(image)

    def leads_to_refused(self, position: P, option: P) -> RulesError:
        rules = self.job.rules
        return RulesError(
            f"In {rules.name}, a move leads from {rules.show(position)} to {rules.show(option)}, "
            "which validate() refuses. For a tablebase, it must accept every option of a position "
            "that it accepts: refuse the first too, or accept the second."
        )


def with_advice(error: Error) -> Error:
    error.args = (f"{error}\n{EVERY_ARRANGEMENT}",)
    return error

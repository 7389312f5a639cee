"""Tiers: the positions of a board game that differ only in where the pieces stand."""

from collections.abc import Hashable, Iterable
from typing import Any, Generic, NamedTuple

from cgt.errors import RulesError
from cgt.model.job import Job
from cgt.model.rules import shorten
from cgt.protocol import P, defines
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.forms import Form
from cgt.protocol.boards.symmetries import Group
from cgt.protocol.game import symmetries_of
from cgt.solvers.tablebase.index import Indexes
from cgt.solvers.tablebase.kernels import Kernels, Masks, Shape
from cgt.solving.saved.roots import recordable
from cgt.tables.identity import stable_text


class Tier(NamedTuple):
    counts: tuple[int, ...]  # of each symbol
    turn: int
    fields: tuple[Hashable, ...]  # all the others of a position


class Tiers(Generic[P]):
    """Takes the positions of a job's game apart into tiers and arrangements, and joins them.

    If a symmetry swaps the sides, only the tiers with turn 0 are *stored*.
    """

    def __init__(self, job: Job[P]) -> None:
        self.job, self.rules = job, job.rules
        self.form = Form(job.position)
        self.equipment = self.form.equipment
        declared = symmetries_of(job.game) if job.merges_twins else None
        is_for_this_board = declared and declared.group.equipment is self.equipment
        self._declared = declared if is_for_this_board else None
        self.group = self._declared.group if self._declared else Group(self.equipment, [])
        self.validates = defines(job.game, "validate")
        self.shape = Shape.of(self.equipment)
        self.kernels = Kernels(self.shape, job.limits, may_compile=job.compile is not False)
        self.indexes = Indexes(self.group, self.kernels)

    def fits(self, position: P) -> bool:
        """Say whether a position has the form of the start, and so belongs to a tier."""
        return self.form.fits(position) and self.form.pieces(position).equipment is self.equipment

    def split(self, position: P) -> tuple[Tier, tuple[int, ...]]:
        """Return a position's tier, and its masks."""
        if not self.fits(position):
            raise RulesError(
                f"Play of {self.rules.name} reaches {position!r}. For a tablebase, every position "
                "must have the form of the start, and its pieces the same layout and symbols."
            )
        pieces, fields = self.form.pieces(position), self.form.others(position).values()
        counts = tuple([mask.bit_count() for mask in pieces.masks])
        return Tier(counts, pieces.turn, tuple(fields)), pieces.masks

    def position(self, tier: Tier, row: Masks) -> P:
        pieces = Pieces(self.equipment, self.shape.to_masks(row), tier.turn)
        others = dict(zip(self.form.examples, tier.fields, strict=True))
        try:
            position: P = self.form.make(pieces, others)
        except Exception as error:
            raise self.rules.blame(error, pieces) from error
        return position

    # Symmetry

    def is_swapped(self, tier: Tier) -> bool:
        """Say whether a tier is stored with its sides exchanged."""
        return self.group.swaps and tier.turn == 1

    def swapped(self, tier: Tier) -> Tier:
        counts = tuple([tier.counts[each] for each in self.indexes.swapped_symbols])
        return Tier(counts, 1 - tier.turn, tier.fields)

    def stored(self, tier: Tier) -> Tier:
        return self.swapped(tier) if self.is_swapped(tier) else tier

    def stored_tier_of(self, position: P) -> Tier:
        tier, _ = self.split(position)
        return self.stored(tier)

    def images(self, position: P) -> Iterable[P]:
        return self._declared.images(position) if self._declared else ()

    def valid_twin(self, position: P) -> P | None:
        """Return a position or, if `validate` refuses it, an image that it accepts, or None."""
        if not self.validates or self.rules.accepts(position):
            return position
        return next(filter(self.rules.accepts, self.images(position)), None)

    def valid_position(self, tier: Tier, row: Masks) -> P:
        """Return the position to show for an entry that is not empty."""
        position = self.valid_twin(self.position(tier, row))
        assert position is not None
        return position

    def recorded(self, position: P) -> str:
        """Write a valid position so that it reads back as one of the same stored tier."""
        admitted = self.rules.admit(position)  # which may be another form, such as an image
        is_in_tier = self.stored_tier_of(admitted) == self.stored_tier_of(position)
        return recordable(self.rules, admitted if is_in_tier else position)

    # For people

    def name(self, tier: Tier) -> str:
        """Name a tier as in `xxx oooo, x to move, unplaced=0`."""
        equipment = self.equipment
        counts = dict(zip(equipment.symbols, tier.counts, strict=True))
        groups = (*equipment.sides, equipment.neutral)
        written = ["".join(symbol * counts[symbol] for symbol in group) for group in groups]
        pieces = " ".join(filter(None, written)) or "no pieces"
        fields = map(self.form.write, self.form.examples, tier.fields)
        return shorten(", ".join([pieces, f"{equipment.sides[tier.turn][0]} to move", *fields]))

    def sort_key(self, tier: Tier) -> tuple[object, ...]:
        """Order tiers from the least material, in the same way on every run."""
        return sum(tier.counts), tier.counts[::-1], tier.turn, stable_text(tier.fields)

    def facts(self, tier: Tier) -> dict[str, Any]:
        """Return the keys of `Solution.tiers` that say which tier it is."""
        counts = zip(self.equipment.symbols, tier.counts, strict=True)
        return {
            "pieces": {symbol: count for symbol, count in counts if count},
            "turn": tier.turn,
            "fields": dict(zip(map(str, self.form.examples), tier.fields, strict=True)),
        }

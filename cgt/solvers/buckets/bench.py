"""What a process sets up once for all its steps: the rules, and the place of the pieces."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic

from cgt.compiler.back.machine import Context
from cgt.compiler.rules import CompiledRules, PackedRules
from cgt.compiler.successors import expander_for
from cgt.model.flags import FLAG_BITS
from cgt.model.job import Job
from cgt.model.keys import Packing
from cgt.protocol import P
from cgt.runtime.limits import Limits
from cgt.runtime.progress import Meter
from cgt.solvers.keyed.codes import described, read_codec
from cgt.solvers.keyed.recoding import Recoder
from cgt.tables.pieces import HeldPieces, PieceFiles
from cgt.tables.shipping import PortableJob


class Seat:
    """What one thread needs to run the rules."""

    def __init__(self) -> None:
        self.context, self.pace = Context(), Meter(Limits())


class Bench(Generic[P]):
    def __init__(self, job: Job[P], rules: PackedRules[P], pieces: HeldPieces | PieceFiles) -> None:
        self.job = job  # not that of the rules, which may have been compiled for an earlier one
        self.rules, self.packing = rules, rules.packing
        self.pieces = pieces
        self.lock = threading.Lock()  # held while the plugin's Python runs, or anything compiles
        self.expanded = 0  # positions
        self._seats: list[Seat] = []
        self._recoder: tuple[object, Recoder] | None = None

    @contextmanager
    def seat(self) -> Iterator[Seat]:
        with self.lock:
            seat = self._seats.pop() if self._seats else Seat()
        yield seat
        self._seats.append(seat)

    def recoder(self, codec: dict[str, Any], tag_bits: int, count: int) -> Recoder:
        """To a table's codec, as that is described, for about so many records."""
        with self.lock:
            if self._recoder is None or self._recoder[0] != (codec, tag_bits):
                target = Packing(read_codec(self.job, codec), tag_bits)
                self._recoder = (
                    (codec, tag_bits),
                    Recoder(self.job.limits, self.packing, target, count),
                )
            return self._recoder[1]


class Recipe:
    """Sets up the same bench on another machine."""

    def __init__(self, bench: Bench[Any], scratch: Path) -> None:
        self._job, self._scratch = PortableJob(bench.job), scratch
        self._codec = described(bench.packing.codec)
        self._compiled = isinstance(bench.rules, CompiledRules)

    def __call__(self) -> Bench[Any]:
        job = self._job.open()
        expander, packing = expander_for(job), Packing(read_codec(job, self._codec), FLAG_BITS)
        if not self._compiled:
            return Bench(job, PackedRules(expander, packing), PieceFiles(self._scratch))
        rules = CompiledRules(expander, packing, sample=[])  # they have had their first test
        rules.improve()
        return Bench(job, rules, PieceFiles(self._scratch))

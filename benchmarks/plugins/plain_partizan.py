"""Partizan games as they are first written: with neither `parts` nor `normalize`."""

from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Domineering(cgt.PartizanGame):
    """A position is the frozenset of empty cells."""

    rows: int = 4
    columns: int = 4

    def start(self):
        return frozenset((r, c) for r in range(self.rows) for c in range(self.columns))

    def left_options(self, empty):
        return [empty - {(r, c), (r + 1, c)} for r, c in empty if (r + 1, c) in empty]

    def right_options(self, empty):
        return [empty - {(r, c), (r, c + 1)} for r, c in empty if (r, c + 1) in empty]


@dataclass(frozen=True)
class Toads(cgt.PartizanGame):
    """Toads and Frogs on a string."""

    pieces: int = 3
    gaps: int = 2

    def start(self):
        return "t" * self.pieces + "." * self.gaps + "f" * self.pieces

    def left_options(self, strip):
        return rewrites(strip, {"t.": ".t", "tf.": ".ft"})

    def right_options(self, strip):
        return rewrites(strip, {".f": "f.", ".tf": "ft."})


def rewrites(strip, changes):
    for old, new in changes.items():
        for at in range(len(strip)):
            if strip.startswith(old, at):
                yield strip[:at] + new + strip[at + len(old) :]

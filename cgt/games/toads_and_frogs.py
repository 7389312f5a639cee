"""Toads and Frogs, a game by Richard Guy."""

import re
from collections.abc import Iterator

from cgt.games._boards import on_grid
from cgt.protocol import Board, PartizanGame, symmetric
from cgt.protocol.board import MOST_DRAWN

MOST_SQUARES = 1000
JAM = "ttff"  # none of these four moves again, and nothing gets past them
STUCK = re.compile(r"^(?:f|tff)+|(?:t|ttf)+$")  # likewise, against an end of the strip


class ToadsAndFrogs(PartizanGame[str]):
    """Left's toads go right and Right's frogs go left, by a step or a hop over one of the others.

    The move 2-3 goes from square 2 to square 3. A position is the strip: tt..ff.
    """

    _rules_version = 1

    def start(self) -> str:
        return "tt..ff"

    def left_options(self, position: str) -> Iterator[str]:
        yield from rewrites(position, "t.", ".t")
        yield from rewrites(position, "tf.", ".ft")

    def right_options(self, position: str) -> Iterator[str]:
        yield from rewrites(position, ".f", "f.")
        yield from rewrites(position, ".tf", "ft.")

    def estimate(self, position: str) -> int:
        """Count Left's lead in the empty squares that the pieces have still to pass."""
        lead = behind = 0
        ahead = position.count(".")
        for mark in position:
            if mark == ".":
                ahead, behind = ahead - 1, behind + 1
            else:
                lead += ahead if mark == "t" else -behind
        return lead

    def parts(self, position: str) -> Iterator[str]:
        for stretch in position.split(JAM):
            part = STUCK.sub("", stretch)
            if "f" not in part:
                part = part.lstrip(".")
            if "t" not in part:
                part = part.rstrip(".")
            if "." in part:
                yield part

    @symmetric
    def normalize(self, position: str) -> str:
        # The mirror image is no twin: it has the opposite value.
        return JAM.join(sorted(self.parts(position))) or "."

    def validate(self, position: str) -> str:
        if not (isinstance(position, str) and re.fullmatch("[tf.]+", position)):
            raise ValueError("write a strip such as tt..ff: t a toad, f a frog, a dot for empty")
        if len(position) > MOST_SQUARES:
            raise ValueError(f"a strip has at most {MOST_SQUARES:,} squares")
        return position

    def parse(self, text: str) -> str:
        return "".join(text.lower().split())

    def format(self, position: str) -> str:
        return position

    def name_move(self, position: str, option: str) -> str:
        changed = [square for square, mark in enumerate(option) if mark != position[square]]
        source, target = sorted(changed, key=lambda square: position[square] == ".")
        return f"{source + 1}-{target + 1}"

    def board(self, position: str) -> Board | None:
        if len(position) > MOST_DRAWN:
            return None
        labels = range(1, len(position) + 1)
        return Board([position], column_labels=labels, pieces=on_grid([position], "tf", "t"))


def rewrites(strip: str, old: str, new: str) -> Iterator[str]:
    """Yield the strip with one occurrence of `old` replaced by `new`, for each occurrence."""
    at = strip.find(old)
    while at >= 0:
        yield strip[:at] + new + strip[at + len(old) :]
        at = strip.find(old, at + 1)

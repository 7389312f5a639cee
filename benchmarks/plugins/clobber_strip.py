from dataclasses import dataclass

import cgt


def moves(strip, mine):
    for at in range(len(strip) - 1):
        pair = strip[at : at + 2]
        if pair in ("xo", "ox"):
            yield strip[:at] + ("." + mine if pair[0] == mine else mine + ".") + strip[at + 2 :]


def live_parts(strip):
    return [part for part in strip.split(".") if "x" in part and "o" in part]


@dataclass(frozen=True)
class Partizan(cgt.PartizanGame):
    """Clobber on `pattern` repeated n times."""

    n: int = 5
    pattern: str = "xo"

    def start(self):
        return self.pattern * self.n

    def left_options(self, strip):
        return moves(strip, "x")

    def right_options(self, strip):
        return moves(strip, "o")

    def parts(self, strip):
        return live_parts(strip)

    def normalize(self, strip):
        return min(strip, strip[::-1])

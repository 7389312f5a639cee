from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class Wythoff(cgt.Game[tuple[int, int]]):
    """Take any number from one heap, or the same number from both."""

    a: int = cgt.start_parameter(20)
    b: int = cgt.start_parameter(30)

    def start(self):
        return (self.a, self.b)

    def options(self, position):
        a, b = position
        for n in range(1, a + 1):
            yield (a - n, b)
        for n in range(1, b + 1):
            yield (a, b - n)
        for n in range(1, min(a, b) + 1):
            yield (a - n, b - n)

    def validate(self, position):
        if len(position) != 2:
            raise ValueError("there are two heaps")
        if min(position) < 0:
            raise ValueError(f"{min(position)} is negative")
        return tuple(position)

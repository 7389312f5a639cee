from dataclasses import dataclass

import cgt


@dataclass(frozen=True)
class PartizanSubtraction(cgt.PartizanGame[int]):
    """Left takes a number in `left`, Right one in `right`."""

    left: tuple[int, ...] = (1, 3)
    right: tuple[int, ...] = (2, 3)
    heap: int = 6

    def start(self):
        return self.heap

    def left_options(self, n):
        return [n - s for s in self.left if s <= n]

    def right_options(self, n):
        return [n - s for s in self.right if s <= n]

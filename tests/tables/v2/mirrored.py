"""Two heaps, with twins that a release merged after testing only a sample of them."""

import cgt


class Mirrored(cgt.Game):
    def start(self):
        return (110, 101)

    def options(self, heaps):
        for index in (0, 1):
            for taken in range(1, min(3, heaps[index]) + 1):
                yield cgt.replace(heaps, index, heaps[index] - taken)

    def normalize(self, heaps):
        return tuple(sorted(heaps))

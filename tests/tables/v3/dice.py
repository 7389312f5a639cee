"""The game of the table `chances`. Its fingerprint holds this text: never change it."""

import cgt


class Dice(cgt.ChanceGame):
    """Throw 0, 1 or 2, and take that many from either heap. Whoever takes the last wins."""

    def start(self):
        return (2, 3)

    def throws(self, heaps):
        if any(heaps):
            yield from ((0, 0.25), (1, 0.5), (2, 0.25))

    def options(self, heaps, throw):
        one, other = heaps
        if one:
            yield (max(0, one - throw), other)
        if other:
            yield (one, max(0, other - throw))

    @cgt.symmetric
    def normalize(self, heaps):
        return (min(heaps), max(heaps))

import cgt


class Mirrored(cgt.Game):
    """Knock down a pin, or two that stand together, in a row of six."""

    def start(self):
        return (1,) * 6

    def options(self, position):
        for at in range(6):
            if position[at]:
                yield (one := cgt.replace(position, at, 0))
                if at < 5 and position[at + 1]:
                    yield cgt.replace(one, at + 1, 0)

    def normalize(self, position):
        return min(position, position[::-1])

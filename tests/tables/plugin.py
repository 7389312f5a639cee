import cgt


class Heap(cgt.Game):
    def start(self):
        return 20

    def options(self, heap):
        return range(max(0, heap - 3), heap)

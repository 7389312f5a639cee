import cgt

CENTRE = 8  # the points of the ring are 0 to 7
EMPTY, BLACK, WHITE = 0, 1, 2


class MuTorere(cgt.Game):
    """Mū tōrere, a Māori game. Slide a stone to the empty point; who cannot move loses.

    A stone enters the centre only if an enemy is beside it. A move names the point that it leaves.
    A position is the ring, the centre and the side to move: bbbbwwww/./b
    """

    def start(self):
        return (BLACK,) * 4 + (WHITE,) * 4 + (EMPTY, BLACK)

    def options(self, position):
        mover = position[9]
        enemy = BLACK + WHITE - mover
        gap = position.index(EMPTY)
        for point in range(9):
            if gap == CENTRE:
                may_move = enemy in (position[(point + 1) % 8], position[(point - 1) % 8])
            else:
                may_move = point in (CENTRE, (gap + 1) % 8, (gap - 1) % 8)
            if position[point] == mover and may_move:
                moved = cgt.replace(cgt.replace(position, gap, mover), point, EMPTY)
                yield cgt.replace(moved, 9, enemy)

    def parse(self, text):
        marks = text.replace("/", "")
        if sorted(marks[:9]) != sorted("bbbbwwww.") or marks[9:] not in ("b", "w"):
            raise ValueError("write four b, four w and a dot, then the mover: bbbbwwww/./b")
        return tuple(".bw".index(mark) for mark in marks)

    def format(self, position):
        marks = "".join(".bw"[point] for point in position)
        return f"{marks[:8]}/{marks[8]}/{marks[9]}"

    def name_move(self, position, option):
        point = option.index(EMPTY)
        return "centre" if point == CENTRE else str(point + 1)

    def board(self, position):
        places = [(0, 1, 2), (7, CENTRE, 3), (6, 5, 4)]
        cells = [[".bw"[position[point]] for point in row] for row in places]
        caption = f"{'.bw'[position[9]]} to move; the ring runs clockwise from 1, top left"
        return cgt.Board(cells, caption=caption)

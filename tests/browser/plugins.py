"""Games with pieces, as users write them: on `Pieces`, and with a board of plain rows."""

import cgt

GRID = cgt.Grid(3, 3)


class Hexapawn(cgt.Game):
    def start(self):
        return GRID.pieces("ooo/.../xxx")

    def options(self, pawns):
        down = 1 if pawns.turn else -1
        for at in pawns.cells(pawns.mover):
            for right, wanted in ((0, "."), (-1, pawns.opponent), (1, pawns.opponent)):
                to = GRID.step(at, (down, right))
                if to is not None and pawns[to] == wanted:
                    yield pawns.move(at, to).next()


class Pawns(cgt.PartizanGame):
    """Left's pawns step to the right, and Right's to the left."""

    def start(self):
        return "x...o"

    def left_options(self, strip):
        return [strip.replace("x.", ".x")] if "x." in strip else []

    def right_options(self, strip):
        return [strip.replace(".o", "o.")] if ".o" in strip else []

    def board(self, strip):
        return cgt.Board([strip])


class Flip(cgt.Game):
    """Fill the first gap, and turn over the disc before it."""

    def start(self):
        return "xo.."

    def options(self, strip):
        return [strip.replace("o.", "xx", 1)] if "o." in strip else []

    def board(self, strip):
        return cgt.Board([strip])


class Jump(cgt.Game):
    def start(self):
        return cgt.Grid(1, 3).pieces("xo.")

    def options(self, men):
        return [men.move(0, 2).remove(1).next()] if men[0] == men.mover else []

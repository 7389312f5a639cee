"""Loopy values as text. A position that play comes back to has a label, as in `a{0|||a|*||*}`."""

from collections.abc import Iterable
from itertools import count
from typing import Any

from cgt.values import arithmetic
from cgt.values.forms import Form, simple
from cgt.values.loopy import onsides, values
from cgt.values.loopy.components import components
from cgt.values.loopy.nodes import (
    INFINITY,
    Node,
    Onside,
    drafts_of,
    followers,
    is_stopper,
    nodes_after,
    options,
)
from cgt.values.loopy.values import STAR, AnyValue, named
from cgt.values.operations import LEFT, RIGHT
from cgt.values.printing import MOST_BARS, PLAIN, Printer, Signs, Text, require_short

LETTERS = "abcdefghijklmnopqrstuwxyz"  # v is down
MARK = "\0"  # on both sides of a label's number, until the labels are given their letters


def show(value: AnyValue, signs: Signs = PLAIN) -> str:
    if isinstance(value, Form):
        return Printer(signs).whole(value)
    if isinstance(value, Node):
        return _graph_text(value, signs)
    if value == named("dud"):
        return signs.word("dud")
    onside, offside = value.onside, _mirrored(value.opposite)
    if value == values.as_value(onside):  # then that graph is the whole game
        return _graph_text(onside, signs)
    if values.negate(value) == values.as_value(value.opposite):
        return _graph_text(offside, signs)
    return f"{_graph_text(onside, signs)} {signs.ampersand} {_graph_text(offside, signs)}"


def in_order(moves: Iterable[Onside]) -> list[Onside]:
    """Sort options as they are printed, which does not depend on how they were found."""
    listed = list(moves)
    if nodes := [each for each in listed if isinstance(each, Node)]:
        return GraphPrinter(nodes, PLAIN).sorted(listed)
    return [*Printer().in_order(each for each in listed if isinstance(each, Form))]


def _mirrored(onside: Onside) -> Onside:
    """Return an onside's graph with the players changed over, which is then an offside's."""
    if isinstance(onside, Form) or onside.is_stopper:
        return onsides.negate(onside)

    def mirrored(moves: Iterable[Onside]) -> list[Onside]:
        return [onsides.negate(to) if is_stopper(to) else to for to in moves]

    nodes = (node for node in followers([onside]) if not node.is_stopper)
    graph = {node: (mirrored(node.options[RIGHT]), mirrored(node.options[LEFT])) for node in nodes}
    return drafts_of(graph)[onside]


def _graph_text(onside: Onside, signs: Signs) -> str:
    if isinstance(onside, Form):
        return Printer(signs).whole(onside)
    pieces = GraphPrinter([onside], signs).whole(onside).split(MARK)
    letters: dict[str, str] = {}
    for index in range(1, len(pieces), 2):
        round_, letter = divmod(len(letters), len(LETTERS))
        pieces[index] = letters.setdefault(pieces[index], LETTERS[letter] * (1 + round_))
    return "".join(pieces)


class GraphPrinter:
    """Writes the nodes that some roots reach, each in full unless it is being written already."""

    def __init__(self, roots: list[Node], signs: Signs) -> None:
        self._signs, self._forms = signs, Printer(signs)
        self._ranks = self._ranked(followers(roots))
        self._open: dict[Node, str] = {}  # with a label, which may go unused
        self._used: set[str] = set()
        self._numbers, self._length = count(), 0

    def _ranked(self, nodes: list[Node]) -> dict[Onside, int]:
        """Rank the forms first, and then the nodes by their options, to any depth."""
        reached = {to for node in nodes for moves in node.options for to in moves}
        forms = self._forms.in_order(each for each in reached if isinstance(each, Form))
        ranks: dict[Onside, int] = {form: rank - len(forms) for rank, form in enumerate(forms)}
        keys: dict[Node, Any] = {node: node.stops or (INFINITY + 1, 0) for node in nodes}
        classes = 0
        while classes < len(distinct := sorted(set(keys.values()))):
            classes, numbers = len(distinct), {key: rank for rank, key in enumerate(distinct)}
            ranks |= {node: numbers[key] for node, key in keys.items()}
            keys = {
                node: (
                    ranks[node],
                    *(tuple(sorted(map(ranks.__getitem__, moves))) for moves in node.options),
                )
                for node in nodes
            }
        return ranks

    def sorted(self, moves: Iterable[Onside]) -> list[Onside]:
        listed = list(moves)
        forms = self._forms.in_order(each for each in listed if isinstance(each, Form))
        nodes = [each for each in listed if isinstance(each, Node)]
        return [*forms, *sorted(nodes, key=self._ranks.__getitem__)]

    def whole(self, onside: Onside) -> str:
        return self._forms.closed(self._text(onside))

    def _text(self, onside: Onside) -> Text:
        if isinstance(onside, Form):
            text = self._forms.text(onside)
        elif onside in self._open:
            self._used.add(self._open[onside])
            text = Text(self._open[onside])
        else:
            name = self._short(onside) if onside.is_stopper else None
            return Text(name) if name else self._barred(onside)
        self._length += len(text.body)
        require_short(self._length)
        return text

    def _barred(self, node: Node) -> Text:
        self._length += 1
        require_short(self._length)
        label = self._open[node] = f"{MARK}{next(self._numbers)}{MARK}"
        left, right = (self._listed(node, moves) for moves in node.options)
        del self._open[node]
        bars = max(left.bars, right.bars) + 1
        text = Text(left.body + self._signs.bars(bars) + right.body, bars)
        return Text(label + self._forms.closed(text)) if label in self._used else text

    def _listed(self, node: Node, moves: tuple[Onside, ...]) -> Text:
        texts = [self._text(to) for to in self.sorted(moves) if to is not node]
        if node in moves:
            texts.append(Text(self._signs.word("pass")))
        if len(texts) == 1 and texts[0].bars < MOST_BARS:
            return texts[0]
        return Text(",".join(map(self._forms.closed, texts)))

    # The stoppers that have names

    def _short(self, node: Node) -> str | None:
        return self._name(node) or self._switch(node) or self._tiny(node)

    def _name(self, node: Node) -> str | None:
        assert node.stops
        (number, right_stop), signs = node.stops, self._signs
        if number != right_stop:
            return None
        if abs(number) == INFINITY:
            word = "on" if number > 0 else "off"
            return signs.word(word) if node is named(word) else None
        if len(followers([node])) > 2 or sum(map(len, node.options)) > 3:
            return None
        rest, start = values.add(node, simple(-number)), self._forms.number(number)
        for word in ("over", "under"):
            if rest is named(word):
                return start + signs.word(word)
        for sign, each in ((1, rest), (-1, values.negate(rest))):
            for nimber, power in ((0, each), (1, values.add(each, STAR))):
                if power is named("upon") or power is named("uponth"):
                    return start + signs.up_to_on(sign, power is named("upon")) + signs.star(nimber)
        return None

    def _switch(self, node: Node) -> str | None:
        assert node.stops
        is_below_itself = node in followers(to for to in node.options[LEFT] if isinstance(to, Node))
        if node.stops[0] != -node.stops[1] or is_below_itself or onsides.negate(node) is not node:
            return None
        sign, texts = self._signs.plus_minus, list(map(self.whole, self.sorted(node.options[LEFT])))
        if len(texts) > 1:
            return sign + self._signs.open + ",".join(texts) + self._signs.close
        words = map(self._signs.word, ("on", "over"))
        is_bare = texts[0] in words or texts[0].startswith(self._signs.open)
        return sign + texts[0] if is_bare else f"{sign}({texts[0]})"

    def _tiny(self, node: Node) -> str | None:
        """Name {x || x | x-G} as x + Tiny(G), if G is at least `over`."""
        assert node.stops
        if node.stops[0] != node.stops[1] or abs(node.stops[0]) == INFINITY:
            return None
        base = simple(node.stops[0])
        for name, player in (("Tiny", LEFT), ("Miny", RIGHT)):
            threats = node.options[1 - player]
            if node.options[player] != (base,) or len(threats) != 1:
                continue
            ends = options(threats[0], 1 - player)
            if options(threats[0], player) != (base,) or len(ends) != 1:
                continue
            size = onsides.add(ends[0], arithmetic.negate(base))
            size = onsides.negate(size) if player == LEFT else size
            if _is_worth_naming(size) and node not in followers(nodes_after(node)):
                number = self._forms.number(node.stops[0])
                return self._signs.tiny(number, name, _graph_text(size, self._signs))
        return None


def _is_worth_naming(size: Onside) -> bool:
    """Say whether a size makes a tiny, and can be written with no label."""
    if not (isinstance(size, Node) and size.stops):
        return False
    is_large = size.stops[RIGHT] > 0 or size is named("over")
    return is_large and all(len(cycle) == 1 for cycle in components([size], nodes_after))

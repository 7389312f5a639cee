"""Order, simplification and sums of canonical forms."""

from collections.abc import Collection, Iterable
from operator import attrgetter

from cgt.errors import ValueTooLarge
from cgt.values import dyadic
from cgt.values.forms import ZERO, Form, Options, Simple, from_canonical, simple
from cgt.values.memo import remember

# What can be added to a form that is not simple, which takes a step for each up or nimber.
MOST_ADDED_UPS = 1000
MOST_ADDED_NIMBER = 127

# These try the likely best options first.
_STOPS = attrgetter("stops")
_RIGHT_STOPS = attrgetter("stops_from_the_right")

_ORDER: dict[tuple[Form, Form], bool] = {}
_BUILT: dict[tuple[Options, Options], Form] = {}
_SUMS: dict[tuple[Form, Form], Form] = {}
_NEGATIVES: dict[Form, Form] = {}
_BIRTHDAYS: dict[Form, int] = {}


def at_most(g: Form, h: Form) -> bool:
    """G <= H, unless H <= some left option of G, or some right option of H <= G."""
    if g.left_stop > h.left_stop or g.right_stop > h.right_stop:
        return False
    if g is h or g.left_stop < h.right_stop:
        return True
    if (known := _ORDER.get((g, h))) is not None:
        return known
    if isinstance(g, Simple) and isinstance(h, Simple):
        lead = h.ups - g.ups
        return lead > 1 or (lead == 1 and g.nimber ^ h.nimber != 1)
    for option in g.left:
        if at_most(h, option):
            return remember(_ORDER, (g, h), False)
    for option in h.right:
        if at_most(option, g):
            return remember(_ORDER, (g, h), False)
    return remember(_ORDER, (g, h), True)


def build(left: Iterable[Form], right: Iterable[Form]) -> Form:
    """The canonical form of {left | right}."""
    key = (_greatest(left), _least(right))
    if known := _BUILT.get(key):
        return known
    return remember(_BUILT, key, _as_number(*key) or _bypass(Form(*key)))


def _greatest(options: Iterable[Form]) -> Options:
    """In this order, an option can beat an earlier one only if their stops are the same."""
    kept: list[Form] = []
    for option in sorted(options, key=_STOPS, reverse=True):
        if kept and option.left_stop < kept[0].right_stop:
            break  # as are all the rest
        for rival in kept:
            if option.right_stop <= rival.right_stop and at_most(option, rival):
                break
        else:
            if kept and kept[-1].stops == option.stops:
                kept = [rival for rival in kept if not at_most(rival, option)]
            kept.append(option)
    return tuple(sorted(kept, key=id) if len(kept) > 1 else kept)


def _least(options: Iterable[Form]) -> Options:
    kept: list[Form] = []
    for option in sorted(options, key=_RIGHT_STOPS):
        if kept and option.right_stop > kept[0].left_stop:
            break
        for rival in kept:
            if rival.left_stop <= option.left_stop and at_most(rival, option):
                break
        else:
            if kept and kept[-1].stops == option.stops:
                kept = [rival for rival in kept if not at_most(option, rival)]
            kept.append(option)
    return tuple(sorted(kept, key=id) if len(kept) > 1 else kept)


def _as_number(left: Options, right: Options) -> Form | None:
    """The simplest number that is <= no left option and >= no right option, if there is one."""
    beyond = 4 * dyadic.ONE << dyadic.BITS
    low = max([option.right_stop for option in left], default=-beyond)
    high = min([option.left_stop for option in right], default=beyond)
    if low > high:
        return None
    low_is_out = any(at_most(simple(low), option) for option in left)
    high_is_out = any(at_most(option, simple(high)) for option in right)
    if low == high and (low_is_out or high_is_out):
        return None
    return simple(dyadic.simplest(low + low_is_out, high - high_is_out))


def _bypass(game: Form) -> Form:
    """Replace the reversible options of a game that equals no number."""
    left, right = [], []
    pending = list(game.left)
    while pending:
        option = pending.pop()
        if reply := next((to for to in option.right if at_most(to, game)), None):
            pending += reply.left
        else:
            left.append(option)
    pending = list(game.right)
    while pending:
        option = pending.pop()
        if reply := next((to for to in option.left if at_most(game, to)), None):
            pending += reply.right
        else:
            right.append(option)
    return from_canonical(_greatest(left), _least(right))


def add(g: Form, h: Form) -> Form:
    if g is ZERO:
        return h
    if h is ZERO:
        return g
    return _SUMS.get((g, h)) or _SUMS.get((h, g)) or remember(_SUMS, (g, h), _add(g, h))


def _add(g: Form, h: Form) -> Form:
    if isinstance(g, Simple):
        if isinstance(h, Simple):
            return simple(g.number + h.number, g.ups + h.ups, g.nimber ^ h.nimber)
        g, h = h, g
    if isinstance(h, Simple):
        if h.is_number:  # translation keeps a form canonical
            return from_canonical(_each_plus(g.left, h), _each_plus(g.right, h))
        if abs(h.ups) > MOST_ADDED_UPS or h.nimber > MOST_ADDED_NIMBER:
            raise ValueTooLarge(
                f"At most ^{MOST_ADDED_UPS} and *{MOST_ADDED_NIMBER} can be added to a value "
                "that is not itself a sum of a number, ups and a nimber."
            )
        if abs(h.ups) > 2:  # one at a time, so that the recursion stays shallow
            for _ in range(abs(h.ups)):
                g = add(g, simple(0, 1 if h.ups > 0 else -1))
            return add(g, simple(h.number, 0, h.nimber))
    return build(
        _each_plus(g.left, h) + _each_plus(h.left, g),
        _each_plus(g.right, h) + _each_plus(h.right, g),
    )


def _each_plus(options: Collection[Form], term: Form) -> list[Form]:
    return [add(option, term) for option in options]


def negate(g: Form) -> Form:
    if isinstance(g, Simple):
        return simple(-g.number, -g.ups, g.nimber)
    return _NEGATIVES.get(g) or remember(
        _NEGATIVES, g, from_canonical([*map(negate, g.right)], [*map(negate, g.left)])
    )


def birthday(g: Form) -> int:
    if isinstance(g, Simple):
        # Each up is a day, and toggles a star on the way down to a nimber.
        days = abs(g.ups) + max(g.nimber ^ g.ups % 2, 1) if g.ups else g.nimber
        return dyadic.birthday(g.number) + days
    return _BIRTHDAYS.get(g) or remember(_BIRTHDAYS, g, 1 + max(map(birthday, g.left + g.right)))

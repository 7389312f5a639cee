"""Order, simplification and sums of canonical forms."""

from collections.abc import Collection, Iterable
from operator import attrgetter

from cgt.errors import ValueTooLarge
from cgt.values import dyadic
from cgt.values.forms import ZERO, Form, Options, Simple, from_canonical, interned, simple
from cgt.values.memo import remember

# What can be added to a form that is not simple, which takes a step for each up or nimber.
MOST_ADDED_UPS = 1000
MOST_ADDED_NIMBER = 127

# Sort keys that put the likely best options first.
_STOPS = attrgetter("stops")
_RIGHT_STOPS = attrgetter("stops_from_the_right")

_PAST_EVERY_STOP = 4 * dyadic.ONE << dyadic.BITS

_ORDER: dict[tuple[Form, Form], bool] = {}
_BUILT: dict[tuple[Options, Options], Form] = {}
_SUMS: dict[tuple[Form, Form], Form] = {}
_NEGATIVES: dict[Form, Form] = {}
_BIRTHDAYS: dict[Form, int] = {}


def at_most(g: Form, h: Form) -> bool:
    """Return whether G <= H.

    That holds unless H <= some left option of G, or some right option of H <= G. The stops often
    settle it: G <= H needs each of G's to be at most H's. The loops test that first, to save calls.
    """
    if g.left_stop > h.left_stop or g.right_stop > h.right_stop:
        return False
    if g is h or g.left_stop < h.right_stop:
        return True
    pair = g, h
    if (known := _ORDER.get(pair)) is not None:
        return known
    if isinstance(g, Simple) and isinstance(h, Simple):
        # They differ by some ups and a nimber. Of those with an up or more, only ^* is not > 0.
        ups, nimber = h.ups - g.ups, g.nimber ^ h.nimber
        return ups > 1 or (ups == 1 and nimber != 1)
    for option in g.left:
        if h.right_stop <= option.right_stop and at_most(h, option):
            return remember(_ORDER, pair, False)
    for option in h.right:
        if option.left_stop <= g.left_stop and at_most(option, g):
            return remember(_ORDER, pair, False)
    return remember(_ORDER, pair, True)


def build(left: Iterable[Form], right: Iterable[Form]) -> Form:
    """Return the canonical form of {left | right}."""
    key = (_greatest(left), _least(right))
    if known := _BUILT.get(key):
        return known
    return remember(_BUILT, key, _as_number(*key) or _without_reversible(Form(*key)))


def _greatest(options: Iterable[Form]) -> Options:
    """Return Left's options that no other dominates, in an order that is the same for one set."""
    kept: list[Form] = []
    # In this order, an option can dominate an earlier one only if their stops are the same.
    for option in sorted(options, key=_STOPS, reverse=True):
        if kept and option.left_stop < kept[0].right_stop:
            break  # it is dominated, as are all the rest
        for rival in kept:
            if option.right_stop <= rival.right_stop and at_most(option, rival):
                break
        else:
            if kept and kept[-1].stops == option.stops:
                kept = [rival for rival in kept if not at_most(rival, option)]
            kept.append(option)
    return tuple(sorted(kept, key=id) if len(kept) > 1 else kept)


def _least(options: Iterable[Form]) -> Options:
    """Return Right's options that no other dominates. This is `_greatest` in a mirror."""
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
    """Return the simplest number that is <= no left option and >= no right option, if any is."""
    low = max([option.right_stop for option in left], default=-_PAST_EVERY_STOP)
    high = min([option.left_stop for option in right], default=_PAST_EVERY_STOP)
    if low > high:
        return None
    low_is_out = any(at_most(simple(low), option) for option in left)
    high_is_out = any(at_most(option, simple(high)) for option in right)
    if low == high and (low_is_out or high_is_out):
        return None
    return simple(dyadic.simplest(low + low_is_out, high - high_is_out))


def _without_reversible(game: Form) -> Form:
    """Return the canonical form of a game that has no dominated option, and equals no number."""
    left, right = [], []
    is_canonical = True
    pending = list(game.left)
    while pending:
        option = pending.pop()
        for reply in option.right:
            if at_most(reply, game):  # the option reverses through this reply
                pending += reply.left
                is_canonical = False
                break
        else:
            left.append(option)
    pending = list(game.right)
    while pending:
        option = pending.pop()
        for reply in option.left:
            if at_most(game, reply):
                pending += reply.right
                is_canonical = False
                break
        else:
            right.append(option)
    if is_canonical:
        return interned(game)
    return from_canonical(_greatest(left), _least(right))


def add(g: Form, h: Form) -> Form:
    """Return the canonical form of the disjunctive sum G + H."""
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
    """Return -G, in which the players have changed places."""
    if isinstance(g, Simple):
        return simple(-g.number, -g.ups, g.nimber)
    if known := _NEGATIVES.get(g):
        return known
    left, right = [*map(negate, g.right)], [*map(negate, g.left)]
    return remember(_NEGATIVES, g, from_canonical(left, right))


def birthday(g: Form) -> int:
    """Return the height of the game tree of a canonical form."""
    if isinstance(g, Simple):
        # Each up is a day, and toggles a star on the way down to a nimber.
        last_nimber = g.nimber ^ (g.ups % 2)
        days = abs(g.ups) + max(last_nimber, 1) if g.ups else g.nimber
        return dyadic.birthday(g.number) + days
    return _BIRTHDAYS.get(g) or remember(_BIRTHDAYS, g, 1 + max(map(birthday, g.left + g.right)))

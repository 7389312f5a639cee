"""Atomic weights of infinitesimals, and reduced canonical forms, which leave infinitesimals out."""

from cgt.errors import InputError
from cgt.values import dyadic
from cgt.values.arithmetic import add, at_most, build, negate
from cgt.values.forms import ZERO, Form, Simple, simple
from cgt.values.heating import norton
from cgt.values.memo import remember

TWO, UP = simple(2 * dyadic.ONE), simple(0, 1)

_ALL_SMALL: dict[Form, bool] = {}
_NIMBERS: dict[Form, int] = {}
_WEIGHTS: dict[Form, Form] = {}
_REDUCED: dict[Form, Form] = {}


def is_infinitesimal(g: Form) -> bool:
    return g.stops == (0, 0)


def is_all_small(g: Form) -> bool:
    """Return whether, wherever play goes, both players can move or neither can."""
    if isinstance(g, Simple) or not is_infinitesimal(g):
        return is_infinitesimal(g)
    if (known := _ALL_SMALL.get(g)) is not None:
        return known
    return remember(_ALL_SMALL, g, all(map(is_all_small, g.left + g.right)))


# Atomic weight


def atomic_weight(g: Form) -> Form:
    """Return the W for which G is like the Norton product W·^, beside a remote star."""
    if not is_infinitesimal(g):
        raise InputError("Only an infinitesimal has an atomic weight.")
    weight = _by_calculus(g)
    # The calculus is a theorem for all-small games. For others, its result is put to the test.
    if is_all_small(g) or _is_weightless(add(g, negate(norton(weight, UP)))):
        return weight
    raise InputError("This infinitesimal is not all-small, and no atomic weight is found for it.")


def _is_weightless(g: Form) -> bool:
    star = _remote_star(g).nimber
    return at_most(simple(0, -1, star), g) and at_most(g, simple(0, 1, star))


def _remote_star(g: Form) -> Simple:
    """Return a nimber that is larger than any within a game."""
    star = simple(0, 0, _largest_nimber(g) + 1)
    assert isinstance(star, Simple)
    return star


def _largest_nimber(g: Form) -> int:
    if isinstance(g, Simple):
        return g.nimber | 1  # as each up adds a star
    return _NIMBERS.get(g) or remember(_NIMBERS, g, max(map(_largest_nimber, g.left + g.right)))


def _by_calculus(g: Form) -> Form:
    """Return the weight {Left's weights - 2 | Right's weights + 2}, unless that is an integer."""
    if isinstance(g, Simple):
        return simple(g.ups * dyadic.ONE)
    if known := _WEIGHTS.get(g):
        return known
    left = [add(_by_calculus(option), negate(TWO)) for option in g.left]
    right = [add(_by_calculus(option), TWO) for option in g.right]
    weight = build(left, right)
    if weight.is_number and weight.left_stop % dyadic.ONE == 0:
        # Then several integers may fit, and the remote star picks one.
        star, weight = _remote_star(g), ZERO
        if at_most(star, g):
            weight = _greatest_integer_below(right)
        elif at_most(g, star):
            weight = negate(_greatest_integer_below([*map(negate, left)]))
    return remember(_WEIGHTS, g, weight)


def _greatest_integer_below(bounds: list[Form]) -> Form:
    """Return the greatest integer that is less than each bound, or confused with it."""
    number = min(bound.left_stop for bound in bounds) // dyadic.ONE * dyadic.ONE
    if any(at_most(bound, simple(number)) for bound in bounds):
        number -= dyadic.ONE
    return simple(number)


# Reduced form


def reduced(g: Form) -> Form:
    """Return the simplest form that differs from G by an infinitesimal (Grossman and Siegel)."""
    if g.left_stop == g.right_stop:
        return simple(g.left_stop)
    if known := _REDUCED.get(g):
        return known
    left = _reduced_left(g)
    right = map(negate, _reduced_left(negate(g)))
    return remember(_REDUCED, g, build(left, right))


def _reduced_left(g: Form) -> list[Form]:
    """Return Left's options, less those reversible or dominated but for an infinitesimal."""
    pending, kept = [*map(reduced, g.left)], set()
    while pending:
        option = pending.pop()
        if reply := next((to for to in option.right if _nearly_at_most(to, g)), None):
            pending += reply.left
        else:
            kept.add(option)
    return [one for one in kept if not any(_nearly_at_most(one, other) for other in kept - {one})]


def _nearly_at_most(g: Form, h: Form) -> bool:
    if g.left_stop > h.left_stop or g.right_stop > h.right_stop:
        return False
    return at_most(g, h) or add(h, negate(g)).right_stop >= 0

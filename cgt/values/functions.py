"""The functions that an expression may call. Each takes values, and gives one."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from cgt.errors import InputError
from cgt.values import dyadic, heating, infinitesimals, operations, thermograph
from cgt.values.arithmetic import birthday
from cgt.values.forms import Form, simple


class Function(NamedTuple):
    apply: Callable[..., Form]
    parameters: str  # as they are shown


def _as_number(measure: Callable[[Form], int | Fraction]) -> Function:
    return Function(lambda g: simple(dyadic.from_fraction(measure(g))), "G")


def times(count: Form, g: Form) -> Form:
    for factor, other in ((count, g), (g, count)):
        if (integer := operations.as_integer(factor)) is not None:
            return operations.multiple(other, integer)
    raise InputError("A multiple needs an integer. For any other factor, there is norton(G, U).")


FUNCTIONS = {
    "atomic_weight": Function(infinitesimals.atomic_weight, "G"),
    "reduced": Function(infinitesimals.reduced, "G"),
    "cool": Function(heating.cool, "G, t"),
    "heat": Function(heating.heat, "G, t"),
    "overheat": Function(heating.overheat, "G, s, t"),
    "norton": Function(heating.norton, "G, U"),
    "ordinal_sum": Function(operations.ordinal_sum, "G, H"),
    "times": Function(times, "n, G"),
    "mean": _as_number(thermograph.mean),
    "temperature": _as_number(thermograph.temperature),
    "birthday": _as_number(birthday),
    "left_stop": Function(lambda g: simple(g.left_stop), "G"),
    "right_stop": Function(lambda g: simple(g.right_stop), "G"),
}
OTHER_NAMES = {"nortonproduct": "norton", "reducedcanonicalform": "reduced", "rcf": "reduced"}


def spelling(name: str) -> str:
    """What `atomic_weight` and CGSuite's `AtomicWeight` have in common."""
    return name.replace("_", "").lower()


def function_named(name: str) -> Function | None:
    wanted = OTHER_NAMES.get(spelling(name), spelling(name))
    return next((each for key, each in FUNCTIONS.items() if spelling(key) == wanted), None)

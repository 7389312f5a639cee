"""`Value`, the public class for canonical forms, and `parse`, which reads one from text."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias, final

from cgt.errors import InputError
from cgt.values import dyadic, heating, infinitesimals, operations, printing, thermograph
from cgt.values.arithmetic import birthday
from cgt.values.forms import ZERO, Form, simple
from cgt.values.loopy import values as loopy
from cgt.values.loopy.nodes import Onside
from cgt.values.loopy.printing import in_order, show
from cgt.values.loopy.values import AnyValue, add, at_most, build, negate
from cgt.values.memo import bounded, guarded
from cgt.values.operations import LEFT, RIGHT, OutcomeClass
from cgt.values.thermograph import Thermograph

Operand: TypeAlias = "Value | int | Fraction"

MOST_TYPESET = 1000  # characters


@final
class Value:
    """The value of a partizan game: `Value(left, right)` is {left | right}, simplified.

    Ints and dyadic Fractions serve wherever a value does. The order is partial: values that are
    neither `<=` nor `>=` are confused with each other. A game with cycles may have a loopy value,
    such as `over`, for which some attributes are not defined, and raise InputError.

    Values add, subtract and negate, and multiply by an int. All the examples use this import:

    >>> from cgt.values import Value, parse
    >>> Value([0], [1]), Value([1], [-1]) + 2
    (1/2, {3|1})
    """

    __slots__ = ("_form",)
    _form: AnyValue

    def __new__(cls, left: Iterable[Operand] = (), right: Iterable[Operand] = ()) -> "Value":
        if not (isinstance(left, Iterable) and isinstance(right, Iterable)):
            raise InputError("Value() takes two lists of options. For a number, use Value.of().")
        return wrap(guarded(build, [*map(form_of, left)], [*map(form_of, right)]))

    @staticmethod
    def of(number: int | Fraction = 0, *, ups: int = 0, nimber: int = 0) -> "Value":
        """Return a number, plus so many ups (downs, if negative), plus a nimber.

        >>> Value.of(2, ups=1, nimber=3)
        2^*3
        """
        if not (isinstance(ups, int) and isinstance(nimber, int) and nimber >= 0):
            raise InputError("ups and nimber must be ints, and nimber cannot be negative.")
        return wrap(simple(dyadic.from_fraction(number), int(ups), int(nimber)))

    @property
    def left(self) -> tuple["Value", ...]:
        """Left's options in the canonical form."""
        return self._options(LEFT)

    @property
    def right(self) -> tuple["Value", ...]:
        """Right's options in the canonical form."""
        return self._options(RIGHT)

    def _options(self, player: int) -> tuple["Value", ...]:
        return _in_order(loopy.options(self._form, player))

    def _loopfree(self, what: str) -> Form:
        return loopy.require_loopfree(self._form, what)

    @property
    def left_incentives(self) -> tuple["Value", ...]:
        """Left's greatest incentives, each an option less this value."""
        return _in_order(guarded(operations.incentives, self._loopfree("An incentive"), LEFT))

    @property
    def right_incentives(self) -> tuple["Value", ...]:
        """Right's greatest incentives, each this value less an option."""
        return _in_order(guarded(operations.incentives, self._loopfree("An incentive"), RIGHT))

    @property
    def outcome_class(self) -> OutcomeClass | None:
        """Who wins: "left" or "right" whoever starts, or else the "first" or "second" to move.

        It is None if best play never ends when one of them starts.
        """
        return guarded(loopy.outcome_class, self._form)

    @property
    def misere_outcome_class(self) -> OutcomeClass:
        """Who wins the canonical form, if the player who cannot move wins."""
        return guarded(operations.misere_outcome_class, self._loopfree("Misère play"))

    @property
    def is_all_small(self) -> bool:
        """Whether, wherever play goes, both players can move or neither can."""
        return guarded(infinitesimals.is_all_small, self._loopfree("Being all-small"))

    @property
    def is_infinitesimal(self) -> bool:
        """Whether it lies between all negative and all positive numbers."""
        if isinstance(self._form, Form):
            return infinitesimals.is_infinitesimal(self._form)
        return wrap(loopy.named("under")) <= self <= wrap(loopy.named("over"))

    @property
    def is_number(self) -> bool:
        """Whether it is a number, such as 3 or -5/8."""
        return isinstance(self._form, Form) and self._form.is_number

    @property
    def is_loopfree(self) -> bool:
        """Whether it is the value of some game that has no cycle."""
        return isinstance(self._form, Form)

    @property
    def is_stopper(self) -> bool:
        """Whether it is the value of some game that always ends if the players move in turn."""
        return not isinstance(self._form, loopy.Sided)

    @property
    def onside(self) -> "Value":
        """The game as it is if endless play is a win for Left. A stopper is its own.

        >>> parse("dud").onside, parse("dud").offside
        (on, off)
        """
        return wrap(guarded(loopy.onside, self._form))

    @property
    def offside(self) -> "Value":
        """The game as it is if endless play is a win for Right."""
        return wrap(guarded(loopy.offside, self._form))

    def upsum(self, other: Operand) -> "Value":
        """Return the onside of the sum with another value.

        >>> parse("over").upsum(parse("under")), parse("over").downsum(parse("under"))
        (over, under)
        """
        return wrap(guarded(loopy.upsum, self._form, form_of(other)))

    def downsum(self, other: Operand) -> "Value":
        """Return the offside of the sum with another value."""
        return wrap(guarded(loopy.downsum, self._form, form_of(other)))

    @property
    def degree(self) -> "Value":
        """How loopy a stopper is: its upsum with its negative, which is 0 if it is loopfree."""
        return wrap(guarded(loopy.degree, self._form))

    @property
    def birthday(self) -> int:
        """The depth of the canonical form's tree of options, which is 0 for the value 0."""
        return guarded(birthday, self._loopfree("A birthday"))

    @property
    def left_stop(self) -> Fraction:
        """The number that best play reaches if Left starts."""
        return dyadic.to_fraction(self._loopfree("A stop").left_stop)

    @property
    def right_stop(self) -> Fraction:
        """The number that best play reaches if Right starts."""
        return dyadic.to_fraction(self._loopfree("A stop").right_stop)

    @property
    def mean(self) -> Fraction:
        """Its average worth, in a sum of many copies."""
        return guarded(thermograph.mean, self._loopfree("A mean"))

    @property
    def temperature(self) -> Fraction:
        """The tax on each move at which the game freezes. A number with denominator d has -1/d."""
        return guarded(thermograph.temperature, self._loopfree("A temperature"))

    @property
    def thermograph(self) -> Thermograph:
        """The two stops as the value is cooled, until they meet."""
        return guarded(thermograph.thermograph, self._loopfree("A thermograph"))

    @property
    def atomic_weight(self) -> "Value":
        """How many ups an infinitesimal is like. Raises InputError for a value that has none.

        >>> parse("^^*").atomic_weight, parse("{^^|vv}").atomic_weight
        (2, *)
        """
        return self._apply("An atomic weight", infinitesimals.atomic_weight)

    @property
    def reduced(self) -> "Value":
        """The simplest value that differs from this one by an infinitesimal.

        >>> parse("{2*|1^}").reduced
        {2|1}
        """
        return self._apply("A reduced form", infinitesimals.reduced)

    def cool(self, by: Operand) -> "Value":
        """Return the value when each move is taxed. The tax, `by`, is a number above -1.

        >>> parse("{4|0}").cool(1)
        {3|1}
        """
        return self._apply("Cooling", heating.cool, by)

    def heat(self, t: Operand) -> "Value":
        """Return the value when each move earns `t`, until a number is reached.

        >>> parse("*").heat(2)
        +-2
        """
        return self._apply("Heating", heating.heat, t)

    def overheat(self, s: Operand, t: Operand) -> "Value":
        """Return the value when each move earns `t`, down to an integer n, which is n times `s`.

        >>> parse("1/2").overheat(1, 1)
        {1|0}
        """
        return self._apply("Overheating", heating.overheat, s, t)

    def norton(self, unit: Operand) -> "Value":
        """Return Norton's product: this many copies of a positive `unit`, even a fraction.

        >>> parse("1/2").norton(parse("^"))
        {^^*|v*}
        """
        return self._apply("Norton's product", heating.norton, unit)

    def ordinal_sum(self, other: Operand) -> "Value":
        """Return G:H, where G is this value. A move in its canonical form also removes H.

        A value keeps no other form. `parse` takes a base as it is written.

        >>> Value.of(1).ordinal_sum(-1), Value([-1], [1]).ordinal_sum(1), parse("{-1|1}:1")
        (1/2, 1, 1/2)
        """
        return wrap(guarded(loopy.ordinal_sum_of_canonical, self._form, form_of(other)))

    def _apply(self, what: str, operation: Callable[..., Form], *others: Operand) -> "Value":
        forms = [loopy.require_loopfree(form_of(each), what) for each in (self, *others)]
        return wrap(guarded(operation, *forms))

    def confused_with(self, other: Operand) -> bool:
        """Return whether neither value is at most the other."""
        value = wrap(form_of(other))
        return not (self <= value or self >= value)

    def __neg__(self) -> "Value":
        return wrap(guarded(negate, self._form))

    def __add__(self, other: Operand) -> "Value":
        if not isinstance(other, OPERANDS):
            return NotImplemented
        return wrap(guarded(add, self._form, form_of(other)))

    __radd__ = __add__

    def __sub__(self, other: Operand) -> "Value":
        return self + -other if isinstance(other, OPERANDS) else NotImplemented

    def __rsub__(self, other: Operand) -> "Value":
        return -self + other if isinstance(other, OPERANDS) else NotImplemented

    def __mul__(self, count: int) -> "Value":
        if not isinstance(count, int):
            return NotImplemented
        return wrap(guarded(loopy.multiple, self._form, count))

    __rmul__ = __mul__

    def __le__(self, other: Operand) -> bool:
        if not isinstance(other, OPERANDS):
            return NotImplemented
        return guarded(at_most, self._form, form_of(other))

    def __ge__(self, other: Operand) -> bool:
        if not isinstance(other, OPERANDS):
            return NotImplemented
        return guarded(at_most, form_of(other), self._form)

    def __lt__(self, other: Operand) -> bool:
        return self != other and self.__le__(other)

    def __gt__(self, other: Operand) -> bool:
        return self != other and self.__ge__(other)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Value):
            return self._form == other._form
        if isinstance(other, int | Fraction):
            return self.is_number and self.left_stop == other
        return NotImplemented

    def __hash__(self) -> int:
        return hash(self.left_stop if self.is_number else self._form)

    def __bool__(self) -> bool:
        return self._form is not ZERO

    def __str__(self) -> str:
        return guarded(show, self._form)

    __repr__ = __str__

    def latex(self) -> str:
        r"""Return the value for LaTeX's math mode, without the dollar signs.

        >>> print(parse("{1/2|^}").latex())
        \{\frac{1}{2}\mid {\uparrow}\}
        """
        return guarded(show, self._form, printing.LATEX)

    def _repr_latex_(self) -> str | None:
        """Return LaTeX for a notebook, or None for a long value, which is better shown as text."""
        return f"${self.latex()}$" if len(str(self)) <= MOST_TYPESET else None

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __reduce__(self) -> tuple[object, ...]:
        return wrap, (self._form,)

    def __deepcopy__(self, memo: object) -> "Value":
        return self


OPERANDS = (Value, int, Fraction)


def parse(text: str) -> Value:
    """Return the `Value` of an expression in CGSuite's notation, or raise `cgt.InputError`.

    >>> cgt.values.parse("{2|1} + ^* - 1/2")
    {3/2^*|1/2^*}
    """
    from cgt.values import parsing  # which is slow to import, and no solve needs

    if not isinstance(text, str):
        raise InputError(f"Expected the text of a value, not {text!r}.")
    with bounded("The operators and methods of Value have no such limit."):
        return wrap(guarded(parsing.read, text).value)


def wrap(form: AnyValue) -> Value:
    """Return the `Value` of a canonical form. Pickles name this function."""
    value = object.__new__(Value)
    value._form = form
    return value


def _in_order(forms: Iterable[Onside]) -> tuple[Value, ...]:
    return tuple(map(wrap, guarded(in_order, forms)))


def form_of(operand: Operand) -> AnyValue:
    return operand._form if isinstance(operand, Value) else simple(dyadic.from_fraction(operand))

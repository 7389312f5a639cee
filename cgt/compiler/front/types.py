"""The compiler's types, and its values: a type together with the registers that hold it.

A type never mixes two of Python's classes. What may be an int or a bool is a `Union` of the two.
"""

import math
import types
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from cgt.compiler.front import MaskTooNarrow, Obstacle
from cgt.compiler.ir import BIT, POINTER, REAL, SHORT, WORD, MachineType, Operand, signed
from cgt.compiler.library import numpy_scalars
from cgt.compiler.library.marks import SyntheticClass
from cgt.protocol.boards import Pieces
from cgt.protocol.boards.equipment import Equipment

if TYPE_CHECKING:
    from cgt.compiler.front.inference import TypeCell

INTEGER = "int"  # in a layout, stands for the kind of the program's ints
MASK = "mask"  # and this for the kind of its masks
WIDTHS = (64, 128, 256)  # that each of those may have, in bits
WIDEST_MASK = WIDTHS[-1]
SIMPLE = frozenset({int, bool, str, type(None)})
LONGEST_BY_VALUE = 16  # a longer tuple is the same constant only if it is the same object


class Type:
    __slots__ = ("cls", "layout")
    cls: Any  # Python's class, or a `SyntheticClass`; None for a union and for NEVER
    layout: tuple[MachineType, ...]

    @property
    def parts(self) -> tuple["Type", ...]:
        return ()

    def walk(self) -> Iterator["Type"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Scalar(Type):
    __slots__ = ("name",)

    def __init__(self, name: str, cls: type | None, *layout: MachineType) -> None:
        self.name, self.cls, self.layout = name, cls, layout

    def __repr__(self) -> str:
        return self.name


NEVER = Scalar("never", None)  # the bottom type: the item of a container that stays empty
BOOL = Scalar("bool", bool, BIT)
INT = Scalar("int", int, INTEGER)
FLOAT = Scalar("float", float, REAL)  # never a NaN
CHAR = Scalar("char", str, SHORT)  # a string of length 1
# Each class of NumPy's numbers has a type of its own, with the registers of one of Python's.
HELD_AS: dict[type, Scalar] = {
    np.bool: BOOL,
    np.float64: FLOAT,
    **dict.fromkeys(numpy_scalars.INTEGERS, INT),
}
SCALARS: dict[type, Type] = {
    **{each.cls: each for each in (BOOL, INT, FLOAT)},
    **{cls: Scalar(f"numpy.{cls.__name__}", cls, *held.layout) for cls, held in HELD_AS.items()},
}


def identity(value: Any) -> object:
    """Make a key that two constants share only if compiled code cannot tell them apart."""
    cls = type(value)
    if cls in SIMPLE:
        return cls, value
    if cls in (float, range, slice):
        return cls, repr(value)
    if cls is tuple and len(value) <= LONGEST_BY_VALUE:
        return cls, *map(identity, value)
    if isinstance(value, np.generic):  # an array makes a new object each time that it is read
        return value.dtype, value.tobytes()
    if cls is types.MethodType:
        return cls, id(value.__func__), id(value.__self__)
    return id(value)


class Known(Type):
    """The type of one compile-time constant. It needs no register."""

    __slots__ = ("value", "widened")

    def __init__(self, value: Any) -> None:
        self.value, self.cls, self.layout = value, type(value), ()
        self.widened: Type | None = None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Known):
            return False
        return self.value is other.value or identity(self.value) == identity(other.value)

    def __hash__(self) -> int:
        return hash(identity(self.value))

    def __repr__(self) -> str:
        return f"known {self.value!r:.40}"


class Struct(Type):
    """A struct of fields in registers: a short tuple, a dataclass, a range or a closure."""

    __slots__ = ("fields",)

    def __init__(self, cls: type | SyntheticClass, fields: tuple[Type, ...]) -> None:
        self.cls, self.fields = cls, fields
        self.layout = tuple([kind for field in fields for kind in field.layout])

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and (self.cls, self.fields) == (other.cls, other.fields)

    def __hash__(self) -> int:
        return hash((self.cls, self.fields))

    def __repr__(self) -> str:
        return f"{self.cls.__name__}{list(self.fields)}"


class Vector(Type):
    """An immutable sequence in memory, held as a pointer and a length.

    That is a string, a tuple or a frozenset; or a list, set or dict that is a constant.
    """

    __slots__ = ("item",)

    def __init__(self, cls: type, item: Type) -> None:
        self.cls, self.item, self.layout = cls, item, (POINTER, WORD)

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.item,)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Vector) or isinstance(other, RecursiveType):
            return False
        return self.cls is other.cls and self.item == other.item

    def __hash__(self) -> int:
        return hash((self.cls, self.item))

    def __repr__(self) -> str:
        return f"{self.cls.__name__} of {self.item}"


STR = Vector(str, CHAR)


PAIR = Struct(tuple, (INT, INT))


class Mask(Type):
    """An immutable set of small ints, or of pairs of them, as a bit for each (see `masks.py`).

    Its first register points to its items, as a vector's does, but only if their order is needed.
    """

    __slots__ = ("item",)

    def __init__(self, cls: type, item: Type) -> None:
        self.cls, self.item, self.layout = cls, item, (POINTER, MASK)

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.item,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mask) and (self.cls, self.item) == (other.cls, other.item)

    def __hash__(self) -> int:
        return hash((self.cls, self.item))

    def __repr__(self) -> str:
        return f"{self.cls.__name__} of {self.item}, as a mask"


def place_of_constant(item: object, bits: int) -> int | None:
    """Return the place of an item in a mask of some width, or None if it has none."""
    if type(item) is int:
        return item if 0 <= item < bits else None
    if type(item) is not tuple or list(map(type, item)) != [int, int]:
        return None
    (row, column), side = item, math.isqrt(bits)
    return int(row * side + column) if 0 <= row < side and 0 <= column < side else None


def mask_of_constant(items: Iterable[object], bits: int) -> int:
    """Return the mask of a constant set, as a signed int. Raise MaskTooNarrow if it has none."""
    mask = 0
    for item in items:
        if (place := place_of_constant(item, bits)) is None:
            raise MaskTooNarrow
        mask |= 1 << place
    return signed(mask, bits)


class PiecesType(Type):
    """A `Pieces` of one equipment. Its registers are the turn, and then a mask for each symbol."""

    __slots__ = ("equipment", "mask_kind")

    def __init__(self, equipment: Equipment) -> None:
        if equipment.size > WIDEST_MASK:
            raise Obstacle(f"pieces on a board of more than {WIDEST_MASK} cells do not compile")
        self.cls, self.equipment = Pieces, equipment
        self.mask_kind = f"i{next(bits for bits in WIDTHS if bits >= equipment.size)}"
        self.layout = (BIT, *[self.mask_kind] * len(equipment.symbols))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PiecesType) and self.equipment is other.equipment

    def __hash__(self) -> int:
        return hash(self.equipment)

    def __repr__(self) -> str:
        return f"pieces on {self.equipment}"


class RecursiveType(Vector):
    """A recursive type: tuples, or frozensets, that nest without limit."""

    __slots__ = ("cell",)

    def __init__(self, cls: type, cell: "TypeCell") -> None:
        self.cls, self.cell, self.layout = cls, cell, (POINTER, WORD)

    @property
    def item(self) -> Type:  # type: ignore[override]
        return self.cell.read()

    @property
    def parts(self) -> tuple[Type, ...]:
        return ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RecursiveType) and self.cell is other.cell

    def __hash__(self) -> int:
        return hash(self.cls)

    def __repr__(self) -> str:
        return f"tree of {self.cls.__name__}s"


class Reference(Type):
    """A pointer to something mutable: a list, set or dict, a boxed variable or a generator."""

    __slots__ = ("cell", "setting")

    def __init__(self, cls: type, cell: "TypeCell", setting: Type | None = None) -> None:
        self.cls, self.cell, self.layout = cls, cell, (POINTER,)
        self.setting = setting  # a constant: a defaultdict's factory, or a deque's maxlen

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and self.cell.root() is other.cell.root()

    def __hash__(self) -> int:
        return hash(self.cls)

    def __repr__(self) -> str:
        return f"changing {self.cls.__name__}"


class Union(Type):
    """A tagged union. Its registers are the tag, and then those of every member."""

    __slots__ = ("members",)

    def __init__(self, members: tuple[Type, ...]) -> None:
        self.cls, self.members = None, members
        self.layout = (SHORT, *[kind for member in members for kind in member.layout])

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.members

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Union) and self.members == other.members

    def __hash__(self) -> int:
        return hash(self.members)

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.members))


class _Template(SyntheticClass):
    __name__ = "str"
    imitates = str


TEMPLATE = _Template()  # an f-string, which is formatted only if it is read


class _Keywords(SyntheticClass):
    __name__ = "keywords"


KEYWORDS = _Keywords()  # what `**name` collects, as pairs. It can only be passed on


class BoxedVariable:
    """The class of a variable or attribute that is boxed in memory. It holds one item or none."""


class Array(Vector):
    """A NumPy array that the caller lends. Its indices are never checked."""

    __slots__ = ("stored",)

    def __init__(self, item: Type, stored: MachineType) -> None:
        super().__init__(type(f"array of {stored}", (), {}), item)
        self.stored = stored  # ints narrower than a word are unsigned


ARRAYS = {
    "a": Array(INT, WORD),
    "u": Array(INT, SHORT),
    "h": Array(INT, "i16"),
    "b": Array(INT, "i8"),
    "f": Array(FLOAT, REAL),
}


def class_of(type_: Type) -> type:
    cls: type | SyntheticClass = type_.cls
    return cls.imitates if isinstance(cls, SyntheticClass) else cls


class TypedValue:
    """A value during translation: its type, and the registers that hold it at run time."""

    __slots__ = ("registers", "type")

    def __init__(self, type_: Type, registers: tuple[Operand, ...] = ()) -> None:
        self.type, self.registers = type_, registers

    @property
    def is_known(self) -> bool:
        return type(self.type) is Known

    @property
    def constant(self) -> Any:
        assert isinstance(self.type, Known)
        return self.type.value

    @property
    def cls(self) -> type:
        return class_of(self.type)

    def pieces(self) -> list["TypedValue"]:
        """Split a struct into its fields, or a union into a value for each of its members."""
        at = 1 if isinstance(self.type, Union) else 0
        found = []
        for part in self.type.parts:
            found.append(TypedValue(part, self.registers[at : at + len(part.layout)]))
            at += len(part.layout)
        return found

    def __repr__(self) -> str:
        return f"<{self.type}>"


def known(value: object) -> TypedValue:
    return TypedValue(Known(value))


def struct_of(cls: type | SyntheticClass, fields: list[TypedValue]) -> TypedValue:
    """Make a struct of some fields. A tuple or a slice of constants is itself a constant."""
    if cls in (tuple, slice) and all(field.is_known for field in fields):
        constants = [field.constant for field in fields]
        return known(tuple(constants) if cls is tuple else slice(*constants))
    registers = tuple([register for field in fields for register in field.registers])
    return TypedValue(Struct(cls, tuple([field.type for field in fields])), registers)


def boolean(bit: Operand) -> TypedValue:
    return TypedValue(BOOL, (bit,)) if bit.value is None else known(bool(bit.value))


NONE = known(None)

"""The fingerprint of a plugin's rules: a digest of all the code and values that they depend on.

It starts from the rules' methods, and follows every global, closure, default and attribute that
their code names. It errs in one direction only: it may take in what the rules never read, and
whatever it cannot take in is a *gap*. So rules with equal digests and no gap are the same rules.

Saved tables hold these digests. If they are computed in another way, those tables no longer open at
once.
"""

import dataclasses
import hashlib
import inspect
import json
import marshal
import sys
from abc import ABCMeta
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum
from functools import cached_property
from pathlib import Path
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

from cgt.model.reads import is_cached, rule_methods
from cgt.protocol import Game, P, parameters
from cgt.protocol.boards import Pieces
from cgt.protocol.game import is_kind
from cgt.protocol.overrides import PRESENTATION, is_built_in
from cgt.runtime.codes import attribute_names, global_reads, has_import, with_nested
from cgt.runtime.faults import is_users_file
from cgt.tables import known
from cgt.tables.boards import BOARD_TYPES, BoardValue, described_value
from cgt.tables.reflection import (
    attributes_formatted_by,
    classes_in,
    declaration_of,
    has_virtual_subclasses,
    is_bound_to_data,
    is_generated,
    is_plugin_class,
    is_special,
    own_attributes,
)
from cgt.tables.source_text import is_editable, place_in_source

DIGITS = 32  # of a digest that are kept
MOST_OBJECTS = 500_000  # numbers and strings aside
ROOT = "the first position"
CALLED_UNNAMED = ("rank", "unrank", "size", "_missing_")  # of a space, and of an enum
CONSTRUCTORS = ("__new__", "__post_init__", "__init_subclass__")
# Special members that decide no value, by how their names start.
NOT_RULES = ("__annotate", "__dict__", "__doc__", "__hash__", "__weakref__")
MAKE_OBJECTS = ("builtins.type", "dataclasses.replace", "copy.replace")
STATELESS = ("abc", "collections.abc", "enum", "typing")  # modules whose classes are mere bases


class Dependencies(NamedTuple):
    """All that a plugin's rules depend on."""

    digests: dict[str, str]  # by the name under which the rules read each value
    files: list[Path]  # the user's, in which the code is
    gaps: list[str]  # each a clause, such as "options() uses os.getenv"


def dependencies(
    game: Game[P], root: object, classes: Iterable[type] = (), by_bytecode: bool = False
) -> Dependencies:
    """Fingerprint a game's rules as they are now. Call it before play, which may fill a memo.

    `classes` are those that other starts than the `root` may have. Code is known by its source,
    which is the same in every Python, unless it is `by_bytecode`.
    """
    return _Walk(game, by_bytecode).run(root, classes)


class _TooLarge(Exception):
    pass


class _Read(NamedTuple):
    """A value, and how the rules come by it."""

    name: str
    holder: str  # the label of the function, class or object that has it under that name
    value: object
    reader: str = ""  # the function that names it, if it is a variable


class _Walk:
    """A breadth-first walk from a game's rules through all that they can read.

    Each value becomes a text. A function, a class or an object that is compared by identity becomes
    a *label*, such as `helper#1`, and what it holds is queued under that label.
    """

    def __init__(self, game: Game[P], by_bytecode: bool) -> None:
        self._game, self._by_bytecode = game, by_bytecode
        self._names = {*rule_methods(type(game)), *CALLED_UNNAMED}  # of attributes that may be read
        self._owners: list[tuple[str, object]] = []  # functions and classes, with their labels
        self._taken: set[tuple[str, str]] = set()  # the members of those that have been queued
        self._queue: deque[_Read] = deque()
        self._read = _Read("", "", None)  # the one being turned into text
        self._texts: dict[int, tuple[object, str]] = {}  # by id; the value keeps its id in use
        self._label_counts: Counter[str] = Counter()
        self._files: dict[Path, None] = {}
        self._gaps: dict[str, None] = {}
        self._has_other_games = False  # whether the rules can come by another instance of the class

    def run(self, root: object, classes: Iterable[type]) -> Dependencies:
        found: dict[str, list[str]] = defaultdict(list)
        self._start_from(root, classes)
        while self._queue:
            self._read = read = self._queue.popleft()
            try:
                text = self._text(read.value)
            except RecursionError:
                text = self._gap(f"{read.name} holds itself, or is nested too deeply")
            except _TooLarge:
                text = self._gap(f"{read.name} takes the rules past {MOST_OBJECTS:,} objects")
            found[read.name].append(f"{read.holder}={text}")
            if not self._queue:
                self._take_members()
        digests = {name: _digest(sorted(texts)) for name, texts in sorted(found.items())}
        return Dependencies(digests, list(self._files), list(self._gaps))

    def _start_from(self, root: object, classes: Iterable[type]) -> None:
        kind = type(self._game)
        self._read = _Read(kind.__name__, "", kind)
        self._class_label(kind)
        self._queue.append(_Read(ROOT, "", root))
        # A table compares the parameters itself, but they may have methods.
        given = list(parameters.values(self._game).values())
        for cls in filter(is_plugin_class, dict.fromkeys([*classes_in(given), *classes])):
            self._queue.append(_Read(cls.__name__, "", cls))

    def _gap(self, cause: str) -> str:
        """Record a gap, and return the text that stands for the value that is not covered."""
        self._gaps[cause] = None
        return "unknown"

    # Attributes, which are taken in once some code names them

    def _take_members(self) -> None:
        for label, owner in self._owners:
            for name, value in sorted(vars(owner).items()):
                if (label, name) not in self._taken and self._is_read(owner, name, value):
                    self._take(name, label, value)
                    is_factory = isinstance(value, classmethod) and self._is_game_class(owner)
                    self._has_other_games |= is_factory
        given = parameters.fields(type(self._game))
        for name in sorted(self._names - given.keys()):
            if ("self", name) not in self._taken and self._is_set(name):
                self._take(name, "self", getattr(self._game, name))

    def _take(self, name: str, holder: str, value: object) -> None:
        self._taken.add((holder, name))
        self._queue.append(_Read(name, holder, value))

    def _is_set(self, name: str) -> bool:
        """Tell whether the game has its own value of an attribute. A cached one is computed now."""
        member = inspect.getattr_static(type(self._game), name, None)
        if not isinstance(member, cached_property | MemberDescriptorType):
            return name in vars(self._game)
        try:
            getattr(self._game, name)
        except Exception:  # the rules may never ask for it
            return False
        return True

    def _is_read(self, owner: object, name: str, value: object) -> bool:
        """Tell whether the rules may read a member of a function or a class."""
        if not isinstance(owner, type):
            return name in self._names
        if is_generated(owner, name, value):
            return False
        if self._is_game_class(owner) and not self._has_other_games and self._has_run(name, value):
            return False
        if is_special(name):  # Python calls these without naming them
            is_method = callable(value) or hasattr(value, "__get__")
            return is_method and not name.startswith(NOT_RULES)
        return name in self._names

    def _has_run(self, name: str, member: object) -> bool:
        """Tell whether a member has run for good, so that its results count, and not its code."""
        if isinstance(member, cached_property) and name in self._names:
            is_in_force = inspect.getattr_static(type(self._game), name) is member
            return is_in_force and self._is_set(name)
        return name in CONSTRUCTORS

    def _is_game_class(self, cls: object) -> bool:
        """Tell whether a class is the game's own, or one of its bases."""
        return cls in type(self._game).__mro__

    # Values

    def _text(self, value: Any) -> str:
        """Return a text that two values share only if the rules cannot tell them apart."""
        if type(value) is str:
            self._names |= attributes_formatted_by(value)
        if type(value) in known.ATOMS:
            return marshal.dumps(value, 2).hex()
        if value is self._game:
            return "self"
        if isinstance(value, type):
            self._has_other_games |= is_plugin_class(value) and self._is_game_class(value)
            self._has_other_games |= known.pure_name(value) in MAKE_OBJECTS
            return self._class_label(value)
        if id(value) not in self._texts:
            if len(self._texts) > MOST_OBJECTS:
                raise _TooLarge
            self._texts[id(value)] = value, self._new_text(value)
        return self._texts[id(value)][1]

    def _joined(self, values: Iterable[object], is_ordered: bool = True) -> str:
        listed = list(values)
        if is_ordered and known.ATOMS.issuperset(map(type, listed)):  # which is much quicker
            return hashlib.sha256(marshal.dumps(listed, 2)).hexdigest()
        texts = list(map(self._text, listed))
        return _digest(texts if is_ordered else sorted(texts))

    def _new_text(self, value: Any) -> str:
        if isinstance(value, ModuleType):
            return self._gap(f"the module {value.__name__} is used as a value")
        if isinstance(value, FunctionType) and is_users_file(value.__code__.co_filename):
            return self._function_label(value)
        if isinstance(value, CodeType):
            return self._bytecode(value)
        if type(value) in BOARD_TYPES:
            return self._board_text(value)
        if is_plugin_class(type(value)) or type(value) in known.STATES:
            return self._object_text(value)
        if name := known.pure_name(value):
            self._has_other_games |= name in MAKE_OBJECTS
            return name
        if type(value).__module__ == "functools" and is_cached(value):
            return self._cache_label(value)
        if isinstance(value, MethodType) and type(value.__self__) in BOARD_TYPES:
            return self._joined(["method", value.__name__, value.__self__])
        if isinstance(value, MethodType):
            return self._joined(["method", value.__func__, value.__self__])
        if isinstance(value, BuiltinMethodType) and is_bound_to_data(value):
            return self._joined(["method", value.__name__, value.__self__])
        if is_built_in(type(value)) and known.pure_name(type(value)):
            return self._built_in_text(value)
        if (state := known.library_state(value)) is not None:
            return self._joined(state)
        return self._unknown(value)

    def _board_text(self, value: BoardValue) -> str:
        """Describe a layout, pieces or a symmetry by what it was made of, not by its caches."""
        self._names.add("symmetries")  # of a board game, which `Game.normalize` reads
        if not isinstance(value, Pieces):
            return _digest([json.dumps(described_value(value))])
        held = value.equipment
        symbols = [*held.sides, held.neutral, *held.allowed]
        return self._joined(["Pieces", held.layout, *symbols, *value.masks, value.turn])

    def _built_in_text(self, value: object) -> str:
        if not dataclasses.is_dataclass(value):
            return self._joined([type(value), own_attributes(value)])
        given = [getattr(value, field.name) for field in dataclasses.fields(value) if field.init]
        return self._joined([type(value), *given])

    def _unknown(self, value: object) -> str:
        name, reader = self._read.name, self._read.reader
        if reader and value is self._read.value:
            return self._gap(f"{reader}() uses {name}")
        what = getattr(value, "__name__", None) or f"a {type(value).__name__}"
        return self._gap(f"{name} holds {what}")

    def _label(self, name: str) -> str:
        """Return a new label, with a number that tells it from others of the same name."""
        self._label_counts[name] += 1
        return f"{name}#{self._label_counts[name]}"

    def _object_text(self, value: object) -> str:
        kind = type(value)
        base = next(cls for cls in kind.__mro__ if cls in known.STATES)
        state, is_ordered = known.STATES[base](value), base not in (set, frozenset)
        if kind is base and base is not object and not getattr(value, "__dict__", None):
            return f"{kind.__name__} {self._joined(state, is_ordered)}"
        own = own_attributes(value) if kind is not base or not hasattr(kind, "__get__") else {}
        cls = self._text(kind) if kind is not base else kind.__name__
        if base is object and kind.__eq__ is object.__eq__ and not isinstance(value, Enum):
            label = self._label(cls)
            self._queue.append(self._read._replace(holder=label, value=own))
            return label
        return f"{cls} {self._joined(state, is_ordered)} {self._text(own)}"

    # Classes

    def _class_label(self, cls: type) -> str:
        if not is_plugin_class(cls):
            return self._library_class(cls)
        if id(cls) not in self._texts:
            label = self._label(cls.__name__)
            self._texts[id(cls)] = cls, label
            self._owners.append((label, cls))
            self._note_file(getattr(sys.modules.get(cls.__module__), "__file__", None))
            if type(cls) is not type and type(cls).__module__ not in STATELESS:
                self._gap(f"{cls.__name__} has the metaclass {type(cls).__name__}")
            if isinstance(cls, ABCMeta) and has_virtual_subclasses(cls):
                self._gap(f"{cls.__name__} has classes that are registered with it")
            bases = [self._base_label(cls, base) for base in cls.__mro__[1:]]
            shape = [] if self._is_game_class(cls) else declaration_of(cls)
            self._queue.append(_Read(cls.__name__, label, [bases, shape]))
        return self._texts[id(cls)][1]

    def _base_label(self, cls: type, base: type) -> str:
        if is_plugin_class(base) or base in known.STATES or issubclass(base, BaseException):
            return self._class_label(base)
        if base.__module__ in STATELESS:
            return base.__name__
        if not is_built_in(base):
            return self._gap(f"{cls.__name__} derives from {base.__name__}")
        if not is_kind(base):
            self._name_overrides(cls, base)
            self._has_other_games |= "__post_init__" in vars(cls)  # it may set what the base reads
        return self._class_label(base) if known.pure_name(base) else ""

    def _library_class(self, cls: type) -> str:
        if not (name := known.pure_name(cls)):
            return self._unknown(cls)
        if not issubclass(cls, Game) or is_kind(cls):
            return name
        # The game's own classes may borrow its methods.
        for own in filter(is_plugin_class, type(self._game).__mro__):
            self._name_overrides(own, cls)
        return f"{name} {getattr(cls, '_rules_version', 0)}"

    def _name_overrides(self, cls: type, built_in: type) -> None:
        """Take a plugin's overrides as read: cgt's own code, which is not walked, may call them."""
        names = {name for name in vars(cls) if hasattr(built_in, name) and not is_special(name)}
        self._names |= names - {*PRESENTATION, "_needs_decorator"}

    # Functions

    def _cache_label(self, cached: Any) -> str:
        label = self._label("cache")
        self._owners.append((label, cached))
        value = cached.__wrapped__
        is_kept = cached.cache_parameters()["maxsize"] != 0
        if is_kept and isinstance(value, FunctionType) and not inspect.signature(value).parameters:
            try:
                value = [cached()]  # a constant that is computed late
            except Exception:  # the rules may never ask for it
                value = cached.__wrapped__
        self._queue.append(self._read._replace(holder=label, value=value))
        return label

    def _function_label(self, function: FunctionType) -> str:
        code = function.__code__
        label = self._label(code.co_name)
        self._owners.append((label, function))
        self._note_file(code.co_filename)
        self._read_code(function, label)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has not been assigned
                is_for_super = name == "__class__" and self._is_game_class(cell.cell_contents)
                if not is_for_super:
                    self._queue.append(_Read(name, label, cell.cell_contents, code.co_name))
        defaults = [function.__defaults__, function.__kwdefaults__]
        if any(defaults):
            self._queue.append(_Read(f"a default of {code.co_name}()", label, defaults))
        place = None if self._by_bytecode else place_in_source(code)
        return f"{label} {place or self._bytecode(code)}"

    def _read_code(self, function: FunctionType, label: str) -> None:
        reader, codes = function.__code__.co_name, with_nested(function.__code__)
        if any(map(has_import, codes)):
            self._gap(f"{reader}() has an import statement")
        for name, *attributes in sorted(set().union(*map(global_reads, codes))):
            spelling, value = self._resolved(function, name, attributes)
            self._queue.append(_Read(spelling, label, value, reader))
        names: set[str] = set().union(*map(attribute_names, codes))
        for text in (each for code in codes for each in code.co_consts if isinstance(each, str)):
            names |= attributes_formatted_by(text)
        for name in sorted(filter(is_special, names - known.SPECIAL_ATTRIBUTES)):
            self._gap(f"{reader}() uses {name}")
        self._has_other_games |= not names.isdisjoint(("__class__", *CONSTRUCTORS))
        self._names |= names

    def _resolved(self, function: Any, name: str, attributes: list[str]) -> tuple[str, object]:
        """Follow a global through the attributes of modules, as in `os.path.join`."""
        value = function.__globals__.get(name, function.__builtins__.get(name, "undefined"))
        for attribute in attributes:
            if not isinstance(value, ModuleType):
                break
            name = f"{name}.{attribute}"
            self._note_file(vars(value).get("__file__"))
            if attribute not in vars(value):  # the module's `__getattr__` may make it up
                return name, self._gap(f"{function.__code__.co_name}() uses {name}")
            value = vars(value)[attribute]
        return name, value

    def _note_file(self, name: str | None) -> None:
        if name and is_editable(path := Path(name).resolve()) and path.suffix == ".py":
            self._files[path] = None

    def _bytecode(self, code: CodeType) -> str:
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        arguments = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
        body = code.co_code, code.co_exceptiontable, code.co_consts, code.co_flags
        return self._joined([sys.implementation.cache_tag, *names, *arguments, *body])


def _digest(texts: list[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:DIGITS]

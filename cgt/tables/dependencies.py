"""The fingerprint of a plugin's rules: a digest of all the code and values that they depend on.

It starts from the rules' methods, and follows every global, closure, default and attribute that
their code names. It errs in one direction only: it may take in what the rules never read, and
whatever it cannot take in is a *gap*. So rules with equal digests and no gap are the same rules.

Saved tables hold these digests. If they are computed in another way, those tables no longer open at
once.
"""

import abc
import dataclasses
import hashlib
import inspect
import marshal
import re
import sys
from abc import ABCMeta
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import MISSING
from enum import Enum
from functools import cached_property, partial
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

from cgt.model.reads import function_in, is_cached, is_users, rule_methods
from cgt.protocol import Game, parameters
from cgt.protocol.game import is_kind
from cgt.protocol.graph_notation import is_graph
from cgt.protocol.overrides import PRESENTATION, is_built_in
from cgt.runtime.codes import attribute_names, global_reads, has_import, with_nested
from cgt.runtime.faults import is_users_file
from cgt.tables import known
from cgt.tables.source_text import is_editable, place_in_source

DIGITS = 32  # of a digest that are kept
MOST_OBJECTS = 500_000  # numbers and strings aside
ROOT = "the first position"
CALLED_UNNAMED = ("rank", "unrank", "size", "_missing_")  # of a space, and of an enum
CONSTRUCTORS = ("__new__", "__post_init__", "__init_subclass__")
NO_RULES = ("__annotate", "__dict__", "__doc__", "__hash__", "__weakref__")  # how their names start
MAKE_OBJECTS = ("builtins.type", "dataclasses.replace", "copy.replace")
STATELESS = ("abc", "collections.abc", "enum", "typing")  # modules whose classes are mere bases
GENERATORS = ("collections", "dataclasses", "enum", "functools", "namedtuple", "typing")


class Dependencies(NamedTuple):
    digests: dict[str, str]  # by the name under which the rules read each value
    files: list[Path]  # the user's, in which the code is
    gaps: list[str]  # each a clause, such as "options() uses os.getenv"


def dependencies(
    game: Game[Any], root: object, classes: Iterable[type] = (), by_bytecode: bool = False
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
    def __init__(self, game: Game[Any], by_bytecode: bool) -> None:
        self._game, self._by_bytecode = game, by_bytecode
        self._names = {*rule_methods(type(game)), *CALLED_UNNAMED}  # of attributes that may be read
        self._owners: list[tuple[str, Any]] = []  # functions and classes, with their labels
        self._taken: set[tuple[str, str]] = set()  # the members of those that have been queued
        self._queue: deque[_Read] = deque()
        self._read = _Read("", "", None)  # the one at hand
        self._texts: dict[int, tuple[object, str]] = {}  # by id, which the value keeps from reuse
        self._namesakes: Counter[str] = Counter()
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
        for cls in filter(_is_plugins, dict.fromkeys([*_classes_in(given), *classes])):
            self._queue.append(_Read(cls.__name__, "", cls))

    def _gap(self, cause: str) -> str:
        self._gaps[cause] = None
        return "unknown"

    # Attributes, which are taken in once some code names them

    def _take_members(self) -> None:
        for label, owner in self._owners:
            for name, value in sorted(vars(owner).items()):
                if (label, name) not in self._taken and self._is_read(owner, name, value):
                    self._take(name, label, value)
                    is_factory = isinstance(value, classmethod) and self._is_games(owner)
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
        if not isinstance(owner, type):
            return name in self._names
        if _is_generated(owner, name, value):
            return False
        if self._is_games(owner) and not self._has_other_games and self._has_run(name, value):
            return False
        if _is_special(name):  # Python calls these without naming them
            is_method = callable(value) or hasattr(value, "__get__")
            return is_method and not name.startswith(NO_RULES)
        return name in self._names

    def _has_run(self, name: str, member: object) -> bool:
        """Tell whether a member has done all its work for this game, so that its results count."""
        if isinstance(member, cached_property) and name in self._names:
            is_in_force = inspect.getattr_static(type(self._game), name) is member
            return is_in_force and self._is_set(name)
        return name in CONSTRUCTORS

    def _is_games(self, cls: object) -> bool:
        return cls in type(self._game).__mro__

    # Values

    def _text(self, value: Any) -> str:
        """Return a text that two values share only if the rules cannot tell them apart."""
        if type(value) is str:
            self._names |= _attributes_formatted_by(value)
        if type(value) in known.ATOMS:
            return marshal.dumps(value, 2).hex()
        if value is self._game:
            return "self"
        if isinstance(value, type):
            self._has_other_games |= _is_plugins(value) and self._is_games(value)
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
        if _is_plugins(type(value)) or type(value) in known.STATES:
            return self._object_text(value)
        if name := known.pure_name(value):
            self._has_other_games |= name in MAKE_OBJECTS
            return name
        if type(value).__module__ == "functools" and is_cached(value):
            return self._cache_label(value)
        if isinstance(value, MethodType):
            return self._joined(["method", value.__func__, value.__self__])
        if isinstance(value, BuiltinMethodType) and _is_bound_to_data(value):
            return self._joined(["method", value.__name__, value.__self__])
        if is_built_in(type(value)) and known.pure_name(type(value)):
            return self._built_in_text(value)
        if (state := known.library_state(value)) is not None:
            return self._joined(state)
        return self._unknown(value)

    def _built_in_text(self, value: Any) -> str:
        if not dataclasses.is_dataclass(value):
            return self._joined([type(value), _attributes(value)])
        given = [getattr(value, field.name) for field in dataclasses.fields(value) if field.init]
        return self._joined([type(value), *given])

    def _unknown(self, value: object) -> str:
        name, reader = self._read.name, self._read.reader
        if reader and value is self._read.value:
            return self._gap(f"{reader}() uses {name}")
        what = getattr(value, "__name__", None) or f"a {type(value).__name__}"
        return self._gap(f"{name} holds {what}")

    def _label(self, name: str) -> str:
        """Label something that has an identity, so that no namesake can pass for it."""
        self._namesakes[name] += 1
        return f"{name}#{self._namesakes[name]}"

    def _object_text(self, value: object) -> str:
        kind = type(value)
        base = next(cls for cls in kind.__mro__ if cls in known.STATES)
        state, is_ordered = known.STATES[base](value), base not in (set, frozenset)
        if kind is base and base is not object and not getattr(value, "__dict__", None):
            return f"{kind.__name__} {self._joined(state, is_ordered)}"
        own = _attributes(value) if kind is not base or not hasattr(kind, "__get__") else {}
        cls = self._text(kind) if kind is not base else kind.__name__
        if base is object and kind.__eq__ is object.__eq__ and not isinstance(value, Enum):
            label = self._label(cls)
            self._queue.append(self._read._replace(holder=label, value=own))
            return label
        return f"{cls} {self._joined(state, is_ordered)} {self._text(own)}"

    # Classes

    def _class_label(self, cls: type) -> str:
        if not _is_plugins(cls):
            return self._library_class(cls)
        if id(cls) not in self._texts:
            label = self._label(cls.__name__)
            self._texts[id(cls)] = cls, label
            self._owners.append((label, cls))
            self._note_file(getattr(sys.modules.get(cls.__module__), "__file__", None))
            if type(cls) is not type and type(cls).__module__ not in STATELESS:
                self._gap(f"{cls.__name__} has the metaclass {type(cls).__name__}")
            if isinstance(cls, ABCMeta) and _has_virtual_subclasses(cls):
                self._gap(f"{cls.__name__} has classes that are registered with it")
            bases = [self._base_label(cls, base) for base in cls.__mro__[1:]]
            shape = [] if self._is_games(cls) else _shape(cls)
            self._queue.append(_Read(cls.__name__, label, [bases, shape]))
        return self._texts[id(cls)][1]

    def _base_label(self, cls: type, base: type) -> str:
        if _is_plugins(base) or base in known.STATES or issubclass(base, BaseException):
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
        for own in filter(_is_plugins, type(self._game).__mro__):  # which may borrow its methods
            self._name_overrides(own, cls)
        return f"{name} {getattr(cls, '_rules_version', 0)}"

    def _name_overrides(self, cls: type, built_in: type) -> None:
        """The code of cgt is not read, and may call any of its members that a plugin replaces."""
        names = {name for name in vars(cls) if hasattr(built_in, name) and not _is_special(name)}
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
                is_for_super = name == "__class__" and self._is_games(cell.cell_contents)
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
            names |= _attributes_formatted_by(text)
        for name in sorted(filter(_is_special, names - known.SPECIAL_ATTRIBUTES)):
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


def _attributes_formatted_by(template: str) -> set[str]:
    """Name the attributes that `str.format` would read, as in `{0.size}`."""
    fields = re.findall(r"{[^{}]*", template)
    return {name for field in fields for name in re.findall(r"\.(\w+)", field)}


def _has_virtual_subclasses(cls: ABCMeta) -> bool:
    registry, *_ = vars(abc)["_get_dump"](cls)  # there is no public way to list them
    return bool(registry)


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _is_plugins(cls: type) -> bool:
    """Tell whether a class is a plugin's. On a worker, `__main__` may be a library's file."""
    return cls.__module__ == "__main__" or is_users(cls)


def _is_bound_to_data(method: BuiltinMethodType) -> bool:
    owner = method.__self__
    return owner is not None and type(owner) in {*known.ATOMS, *known.STATES, type}


def _is_generated(cls: type, name: str, member: object) -> bool:
    """Tell whether Python made a member from what `_shape` gives, as it makes a dataclass's."""
    if isinstance(member, MemberDescriptorType) or type(member).__name__ == "_tuplegetter":
        return True
    if issubclass(cls, Enum) and (name in cls.__members__ or known.pure_name(member)):
        return _is_special(name) or name in cls.__members__
    if isinstance(member, partial) or not (function := function_in(member)):
        return False
    function = inspect.unwrap(function)
    if function.__code__.co_qualname.startswith("__create_fn__"):
        return True
    module = str(function.__globals__.get("__name__")).partition("_")[0]
    return module in GENERATORS and name.startswith("_")


def _shape(cls: Any) -> list[object]:
    """List what a dataclass, a named tuple or an enum is declared with."""
    if issubclass(cls, Enum):
        return [*cls.__members__.items()]
    shape: list[object] = [vars(cls).get(name) for name in ("_fields", "_field_defaults")]
    if options := vars(cls).get("__dataclass_params__"):
        shape += [options.eq, options.order]
        for field in dataclasses.fields(cls):
            defaults = field.default, field.default_factory
            shape += [field.name, field.init, field.compare, field.kw_only]
            # Not by `is`: a class that is sent to a worker has a copy of MISSING.
            shape += [[] if type(each) is type(MISSING) else [each] for each in defaults]
    return shape


def _attributes(value: object) -> dict[str, object]:
    """Return an object's own attributes, but for those that Python or cgt keeps for itself."""
    kind = type(value)
    found = dict(getattr(value, "__dict__", {}))
    for cls in kind.__mro__:
        for name, member in vars(cls).items():
            is_slot = isinstance(member, MemberDescriptorType) and cls not in known.STATES
            if is_slot and hasattr(value, name):
                found[name] = getattr(value, name)
            elif isinstance(member, cached_property) and is_built_in(cls):
                found.pop(name, None)
    if isinstance(value, Enum):
        found = {name: each for name, each in found.items() if name[0] != "_" or name[-1] != "_"}
        found |= {"name": value.name, "value": value.value}
    return dict(sorted(found.items()))


def _classes_in(value: object) -> Iterator[type]:
    """Yield the classes of a parameter and of all that it holds."""
    yield type(value)
    if is_graph(value):
        value = list(value)
    if isinstance(value, tuple | list):
        for entry in value:
            yield from _classes_in(entry)

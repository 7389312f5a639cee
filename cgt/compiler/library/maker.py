"""The class of a record that is not one of Python's own objects."""

import types


class Maker:
    """Stands as the class of a closure, a generator and the like. Two are never mixed in a type."""

    __name__ = "function"
    imitates: type = types.FunctionType  # the class that Python would give it

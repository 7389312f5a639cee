"""The functions that are written straight into the IR, since Python cannot express them."""

from cgt.compiler.front.primitives import containers, kernels, python, questions, scalars, sets
from cgt.compiler.front.primitives.registry import PLAIN_CALLABLES, primitive_for, writes

__all__ = ["PLAIN_CALLABLES", "primitive_for", "writes"]
_REGISTERED = containers, kernels, python, questions, scalars, sets  # by being imported

"""The intrinsics: functions that emit their IR directly, since Python cannot express them."""

from cgt.compiler.front.primitives import containers, kernels, python, questions, scalars, sets
from cgt.compiler.front.primitives.registry import PLAIN_CALLABLES, intrinsic_for, writes

__all__ = ["PLAIN_CALLABLES", "intrinsic_for", "writes"]
_REGISTERED = containers, kernels, python, questions, scalars, sets  # by being imported

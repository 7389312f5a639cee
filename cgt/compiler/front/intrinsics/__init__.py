"""The intrinsics: functions that emit their IR directly, since Python cannot express them."""

from cgt.compiler.front.intrinsics import containers, kernels, python, questions, scalars, sets
from cgt.compiler.front.intrinsics.registry import PLAIN_CALLABLES, emits, intrinsic_for

__all__ = ["PLAIN_CALLABLES", "emits", "intrinsic_for"]
_REGISTERED = containers, kernels, python, questions, scalars, sets  # by being imported

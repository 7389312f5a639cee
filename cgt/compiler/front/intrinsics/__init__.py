"""The intrinsics: functions that emit their IR directly, since Python cannot express them."""

from cgt.compiler.front.intrinsics import (
    containers,
    kernels,
    masks,
    pieces,
    python,
    questions,
    scalars,
    sets,
    symmetries,
)
from cgt.compiler.front.intrinsics.registry import PLAIN_CALLABLES, emits, intrinsic_for

__all__ = ["PLAIN_CALLABLES", "emits", "intrinsic_for"]
# Each registers its intrinsics as it is imported.
_REGISTERED = containers, kernels, masks, pieces, python, questions, scalars, sets, symmetries

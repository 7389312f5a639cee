"""Call the methods of a `ChanceComponent`, compiled or as Python, and size the calls."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cgt.model.arrays import Numbers
from cgt.runtime.limits import Limits
from cgt.solvers.iteration.component import ChanceComponent
from cgt.solvers.lazy_kernel import LazyKernel

Method = Callable[..., int]


class Sizes(NamedTuple):
    """How much work is done at a time."""

    batch: int  # words of rows
    small: int  # words of rows, up to which one kernel settles a component
    work: int  # updates in one call
    wide: int  # positions of a level that is worth sharing out


COMPILED = Sizes(batch=1 << 21, small=1 << 14, work=1 << 17, wide=1 << 14)
IN_PYTHON = Sizes(batch=1 << 16, small=1 << 12, work=1 << 11, wide=1 << 11)


def call_method(
    method: Method,
    rows: Numbers,
    chances: Numbers,
    levels: Numbers,
    bounds: Numbers,
    order: Numbers,
    ends: Numbers,
    fresh: Numbers,
    *arguments: Numbers,
) -> int:
    return method(ChanceComponent(rows, chances, levels, bounds, order, ends, fresh), *arguments)


class ComponentKernels:
    """Has a kernel for each method, which it makes when that is first wanted."""

    def __init__(self, limits: Limits, compiled: bool) -> None:
        self._limits, self.compiled = limits, compiled
        self.sizes = COMPILED if compiled else IN_PYTHON
        self._kernels: dict[Method, LazyKernel] = {}

    def bound(
        self, method: Method, component: ChanceComponent, *arguments: Numbers
    ) -> Callable[[], int]:
        """Return a call that any thread may make, until the component's arrays grow."""
        if method not in self._kernels:
            self._kernels[method] = LazyKernel(self._limits, self.compiled, call_method, method)
        self._kernels[method].prepare(*component, *arguments)
        return partial(self._kernels[method], *component, *arguments)

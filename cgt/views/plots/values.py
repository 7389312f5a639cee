"""The Grundy sequence of a heap game, and the thermograph of a partizan one."""

from typing import TYPE_CHECKING

from cgt.errors import InputError, LimitError
from cgt.model.job import Job
from cgt.model.theories import CanonicalForms
from cgt.solvers.tuned.heaps import GrundySequence
from cgt.solving.cache import value_of
from cgt.study.sequence import default_up_to, grundy_sequence
from cgt.values.value import wrap
from cgt.views.plots.subject import (
    BLUE,
    MANY_MARKS,
    MOST_MARKS,
    ORANGE,
    Subject,
    clipped,
    integer_ticks,
    legend,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PERIODS = 4  # shown by default
PALE_ORANGE = "#f7dfab"


def sequence(axes: "Axes", subject: Subject) -> None:
    found, last = _heaps(subject.job, subject.up_to)
    values = list(found.values(last))
    size = 5 if last < 200 else 2
    axes.plot(values, "o", color=BLUE, markersize=size, mew=0, rasterized=last > MANY_MARKS)
    axes.set(xlabel="heap", ylabel="Grundy value")
    integer_ticks(axes)
    if found.period is None or found.preperiod is None:
        subject.set_titles(axes, f"Grundy values: no period is proven by the heaps up to {last:,}")
        return
    period, start = found.period, found.preperiod
    axes.axvspan(start - 0.5, start + period - 0.5, color=PALE_ORANGE, zorder=0)
    if last - start <= 10 * PERIODS * period:  # more lines would hide the values
        for heap in range(start, last + 2, period):
            axes.axvline(heap - 0.5, color=ORANGE, linewidth=0.8, zorder=1)
    legend(axes, {"the first period": PALE_ORANGE})
    subject.set_titles(axes, f"Grundy values: proven period {period:,} from heap {start:,} on")


def _heaps(job: Job[tuple[int, ...]], up_to: int | None) -> tuple[GrundySequence, int]:
    """Return the sequence, and the last heap to show: by default, enough to see it repeat."""
    if up_to is not None:
        if up_to > MOST_MARKS:
            raise LimitError(f"A plot holds at most {MOST_MARKS:,} heaps. Lower --up-to.")
        return grundy_sequence(job, up_to), up_to
    up_to = default_up_to(job)
    found = grundy_sequence(job, up_to)
    if found.period is None or found.preperiod is None:
        return found, up_to
    return found, found.preperiod + PERIODS * found.period - 1


def thermograph(axes: "Axes", subject: Subject) -> None:
    job = subject.job
    if CanonicalForms not in job.kind.theories:
        raise InputError(f"{job.rules.name} has no thermograph: it is not partizan.")
    value = wrap(value_of(subject.solve(), job.position, job.require(CanonicalForms)))
    left, right = value.thermograph.left, value.thermograph.right
    mean, foot = map(float, left[-1])
    top = foot + max(foot / 3, 0.5)
    walls = (("Left's wall", left, BLUE, "solid"), ("Right's wall", right, ORANGE, "dashed"))
    for label, wall, colour, style in walls if foot else ():
        corners = [float(x) for x, _ in wall], [float(t) for _, t in wall]
        axes.plot(*corners, color=colour, linestyle=style, marker="o", label=label, clip_on=False)
    axes.plot([mean, mean], [foot, top], color="black", label="mast")
    # By convention, values grow to the left, where Left's wall then stands.
    stops = float(left[0][0]), float(right[0][0])
    axes.set(xlim=(stops[0] + top / 3, stops[1] - top / 3), ylim=(0, top))
    axes.set(xlabel="value (better for Left to the left)", ylabel="temperature")
    axes.grid(alpha=0.3)
    axes.figure.legend(loc="outside lower center", ncols=3, frameon=False)
    subject.set_titles(
        axes,
        f"Thermograph of {subject.position}, worth {clipped(str(value))}: "
        f"mean {value.mean}, temperature {value.temperature}",
    )

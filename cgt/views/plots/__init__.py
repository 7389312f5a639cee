"""Pictures of solved games. Each kind is a function that draws a `Subject` on some axes."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING

from cgt.errors import InputError
from cgt.model.coordinates import has_coordinates
from cgt.runtime.extras import require
from cgt.solvers.tuned.heaps import no_sequence
from cgt.views.plots import chances, grids, values
from cgt.views.plots.subject import Subject
from cgt.views.text import spelt_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["FORMATS", "Subject", "render"]

FORMATS = ("png", "svg", "pdf")
KINDS: dict[str, Callable[["Axes", Subject], None]] = {
    "losses": grids.losses,
    "grundy": grids.grundy,
    "sequence": values.sequence,
    "thermograph": values.thermograph,
    "squares": chances.squares,
    "moves": chances.moves,
}
STYLE = {
    "figure.figsize": (6.4, 4.8),
    "figure.constrained_layout.use": True,
    "figure.titlesize": "large",
    "axes.titlesize": "medium",
    "savefig.dpi": 120,
    "pdf.fonttype": 42,  # TrueType, since publishers refuse the default, Type 3
    "svg.fonttype": "none",
    "svg.hashsalt": "cgt",  # with no date, the same plot is the same file
    "text.parse_math": False,  # a game's own text may hold dollar signs
}


def render(subject: Subject, kind: str | None, format: str) -> bytes:
    """Return a file's contents in one of the `FORMATS`; by default, of the kind that suits."""
    styles, figures = (require(f"matplotlib.{name}", "plot") for name in ("style", "figure"))
    kind = kind or _default_kind(subject)
    if subject.chooses_coordinates and kind not in ("losses", "grundy"):
        raise InputError(f"--x, --y and --fix are for the kinds losses and grundy, not {kind}.")
    if subject.up_to is not None and kind != "sequence":
        raise InputError(f"--up-to is for the kind sequence, not {kind}.")
    with styles.context(["default", STYLE]):
        figure, file = figures.Figure(), io.BytesIO()
        KINDS[kind](axes := figure.add_subplot(), subject)
        for axis, label in ((axes.xaxis, subject.xlabel), (axes.yaxis, subject.ylabel)):
            if label is not None:
                axis.set_label_text(spelt_out(label))
        date = "CreationDate" if format == "pdf" else "Date"
        figure.savefig(file, format=format, metadata={date: None})
    return spelt_out(file.getvalue().decode()).encode() if format == "svg" else file.getvalue()


def _default_kind(subject: Subject) -> str:
    job = subject.job
    if subject.chooses_coordinates:
        return "losses"
    if subject.up_to is not None:
        return "sequence"
    if "value" in job.theory.rated_by:
        return "thermograph"
    if "win_probability" in job.theory.rated_by:
        return "squares" if chances.suits_squares(subject) else "moves"
    if no_sequence(job) is None and len(job.position) < 2:
        return "sequence"
    return "losses" if has_coordinates(job) else "moves"

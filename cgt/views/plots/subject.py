"""What a plot is of, and what all plots share."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cgt.model.job import Job
from cgt.model.walk import all_reached
from cgt.protocol import Position
from cgt.solving.solution import Solution
from cgt.views import text
from cgt.views.text import spelt_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, and scales that also read as dark to light, suit colour-blind readers.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#e4e4e4"
SCALE = "viridis"

MOST_POSITIONS = 250_000  # that are looked at one by one
MOST_MARKS = 1_000_000
MOST_CHARACTERS = 40  # of a position, a move or a value that a plot names
MANY_MARKS = 5000  # more are drawn as pixels even in an SVG file, which would be huge


@dataclass(frozen=True)
class Subject:
    """What to plot. Its job is not yet solved, since each kind of plot needs a different solve.

    `x`, `y` and the keys of `fixed` are coordinates: entries of a position, counted from 1.
    """

    name: str
    job: Job[Any]
    solve: Callable[..., Solution[Position]]
    x: int | None
    y: int | None
    fixed: Mapping[int, int]
    up_to: int | None
    # The user's own words, in place of the usual ones.
    title: str | None
    xlabel: str | None
    ylabel: str | None

    @property
    def chooses_coordinates(self) -> bool:
        return bool(self.fixed) or (self.x, self.y) != (None, None)

    def reachable(self, most: int = MOST_POSITIONS) -> list[Position] | None:
        return all_reached(self.job, [self.job.position], most)

    @property
    def position(self) -> str:
        return clipped(self.job.rules.show(self.job.position))

    def set_titles(self, axes: "Axes", what: str) -> None:
        """Put the game and `what` is drawn above the plot, or else the user's own title."""
        if self.title is not None:
            axes.set_title(textwrap.fill(spelt_out(self.title), 64))
            return
        game = text.title(self.name, self.job.shown_game(self.job.position))
        axes.figure.suptitle(textwrap.fill(spelt_out(game), 60, max_lines=2))
        axes.set_title(textwrap.fill(what, 64, max_lines=3))


def clipped(words: str) -> str:
    words = spelt_out(words)
    return words if len(words) <= MOST_CHARACTERS else words[: MOST_CHARACTERS - 3] + "..."


def integer_ticks(axes: "Axes") -> None:
    axes.locator_params(integer=True, min_n_ticks=1)
    axes.ticklabel_format(useOffset=False, style="plain")


def legend(axes: "Axes", colours: Mapping[str, str]) -> None:
    """Name some colours, below the plot, where they hide nothing."""
    from matplotlib.patches import Patch

    patches = [Patch(color=colour, label=label) for label, colour in colours.items()]
    axes.figure.legend(handles=patches, loc="outside lower center", ncols=3, frameon=False)

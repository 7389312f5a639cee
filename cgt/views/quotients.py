"""A misère quotient, as facts and in words."""

import textwrap

from cgt.model.theories import Facts
from cgt.runtime.units import plural
from cgt.solvers.tuned.quotients.presentation import Presentation
from cgt.solvers.tuned.quotients.quotient import Quotient
from cgt.views.heaps import by_heap


def facts_of(found: Quotient) -> Facts:
    written = Presentation(found.monoid)
    return {
        "order": found.monoid.order,
        "p_portion": len(losses := written.losses()),
        "period": found.period.length if found.period else None,
        "preperiod": found.period.start if found.period else None,
        "generators": written.generators,
        "relations": written.relations(),
        "losses": losses,
        "elements": [written.word(found.element([heap])) for heap in range(found.last + 1)],
    }


def in_words(title: str, facts: Facts, found: Quotient) -> str:
    extent, shown = f"the heaps up to {found.last:,}", facts["elements"]
    if period := found.period:
        extent, shown = "all heaps", shown[: period.start + period.length]
        verdict = f"Proven: period {period.length:,} from heap {period.start:,} on."
    elif found.rules.proves_periods:
        verdict = "No period is proven by these heaps."
    else:
        verdict = (
            "No period is claimed: they are proven only for subtraction games and codes that end."
        )
    return "\n".join(
        [
            title,
            "",
            f"The misère quotient for {extent} has order {facts['order']:,}.",
            "",
            _listed("Generators", facts["generators"]),
            _listed("Relations", facts["relations"]),
            _listed(f"P-portion, of {plural(facts['p_portion'], 'element')}", facts["losses"]),
            "",
            "Each heap's element:",
            *by_heap(shown),
            verdict,
        ]
    )


def _listed(heading: str, entries: list[str]) -> str:
    # Lines break only between entries: a space within one is hidden from textwrap.
    unbroken = ", ".join(entry.replace(" ", "\0") for entry in entries) or "none"
    return textwrap.fill(f"{heading}: {unbroken}", 100, subsequent_indent="  ").replace("\0", " ")

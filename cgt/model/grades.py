"""The names by which `study` still imports from packed_values.py and theories/outcomes.py."""

from cgt.model.packed_values import DRAWN, ENDING, LOST, OUTCOMES, WON
from cgt.model.theories.outcomes import OutcomeFold

improve = OutcomeFold.better

__all__ = ["DRAWN", "ENDING", "LOST", "OUTCOMES", "WON", "improve"]

"""What a position is worth: one theory for each kind of value."""

from cgt.model.theories.canonical import CanonicalForms
from cgt.model.theories.grundy import GrundyValues
from cgt.model.theories.outcomes import Outcomes
from cgt.model.theories.partizan import PartizanOutcomes
from cgt.model.theories.probabilities import Estimates, Probabilities
from cgt.model.theories.remoteness import Remoteness, Timed
from cgt.model.theories.scores import Scores
from cgt.model.theories.theory import Facts, Theory, V

__all__ = [
    "CanonicalForms",
    "Estimates",
    "Facts",
    "GrundyValues",
    "Outcomes",
    "PartizanOutcomes",
    "Probabilities",
    "Remoteness",
    "Scores",
    "Theory",
    "Timed",
    "V",
]

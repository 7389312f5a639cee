"""The values of impartial games in misère play: the genus, and canonical forms."""

from cgt.values.misere.form import MisereForm
from cgt.values.misere.genus import Genus

__all__ = ["Genus", "MisereForm"]

"""The values of partizan games: canonical forms, their arithmetic and their notation."""

from cgt.values.thermograph import Thermograph
from cgt.values.value import Value, parse

__all__ = ["Thermograph", "Value", "parse"]

"""The exceptions by which one piece of a translation tells the pieces around it to stop."""


class Dead(Exception):
    """Control never gets past this point: the code has jumped, returned or trapped."""


class Obstacle(Exception):
    """Valid Python that does not compile. With no message, it follows from an earlier one."""


class BadArguments(Obstacle):
    """They do not suit the function, which may be a narrower stand-in for one of Python's."""


class TooNarrow(Exception):
    """A constant does not fit the ints of this translation."""

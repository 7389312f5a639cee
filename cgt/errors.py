"""Everything that cgt raises on purpose."""


class Error(Exception):
    """The base of all errors from cgt. The message names the cause and the cure."""


class InputError(Error, ValueError):
    """A name, parameter, position or option is wrong."""


class RulesError(Error):
    """A plugin is faulty, as when its rules raise an exception or break a promise."""


class CycleError(RulesError):
    """A position can repeat, and the solver in use needs a game without cycles."""


class LimitError(Error):
    """A limit of memory, time or size was reached, or would be."""


class OutOfMemory(LimitError):
    """The limit of memory was reached, or would be."""

    needed = 0  # bytes, where that is known in advance


class OutOfDisk(LimitError):
    """The disk is full, or would be."""


class Unsuited(LimitError):
    """A method gives up a job that another does better."""


class ValueTooLarge(LimitError):
    """A canonical form is past one of the limits of the arithmetic."""


class TableError(Error):
    """A saved table is damaged, or belongs to another game."""

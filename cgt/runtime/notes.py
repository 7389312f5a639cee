"""Remarks that are not results. The library never prints: they go to the logger `cgt`."""

import logging

logger = logging.getLogger("cgt")
logger.addHandler(logging.NullHandler())


def note(message: str) -> None:
    logger.warning("%s", message)

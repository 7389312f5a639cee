"""Keep a game's text from spoiling an XML file."""

import re

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def spelt_out(text: str) -> str:
    """Write each character that XML cannot hold as Python would, such as \\ufffe."""
    return NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)

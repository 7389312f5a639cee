"""LaTeX that needs no package. Users' text stays text, whatever it holds."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence

from cgt.errors import Error
from cgt.model.theories import CanonicalForms
from cgt.values import parse

VALUES = CanonicalForms.keys  # the facts that are set as game values, in math mode

# pylatexenc knows far more characters than these, but half of its commands need a package.
LATIN = re.compile("[ -~\xa1-\u017e]")
LATIN_NOT_IN_PLAIN_FONTS = "«\xb8»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų"
GREEK_AND_MINUS = re.compile("[\u0391-\u03a1\u03a3-\u03c9\u2212]")

# Patterns that pylatexenc would leave to be misread, and what to write for each.
OWN_RULES = (
    (r"\s", " "),
    (r"([-'])(?=\1)", r"\1{}"),  # two in a row would be set as one sign
    (r"([\[*])", r"{\1}"),  # after the \\ that ends a row, it would be taken as an argument
    # In the default font these three are a dash and quotation marks.
    (r"\|", "$|$"),
    ('"', r"\\texttt{\\char34}"),
    ("`", r"\\`{}"),
)


def escape(text: str) -> str:
    r"""Return LaTeX that shows a text. A character that pdfLaTeX lacks is shown as its code point.

    >>> print(escape("50% of a_b ♞"))
    50\% of a\_b U+265E
    """
    return _encoder()(re.sub(r"\S", _code_point_if_missing, unicodedata.normalize("NFC", text)))


def _code_point_if_missing(found: re.Match[str]) -> str:
    character = found[0]
    is_latin = LATIN.match(character) and character not in LATIN_NOT_IN_PLAIN_FONTS
    return character if is_latin or GREEK_AND_MINUS.match(character) else f"U+{ord(character):04X}"


@functools.cache
def _encoder() -> Callable[[str], str]:
    from pylatexenc import latexencode

    patterns = [(re.compile(pattern), written) for pattern, written in OWN_RULES]
    own = latexencode.UnicodeToLatexConversionRule(latexencode.RULE_REGEX, patterns)
    encoder = latexencode.UnicodeToLatexEncoder(
        conversion_rules=[own, "defaults"], replacement_latex_protection="braces-after-macro"
    )
    encode: Callable[[str], str] = encoder.unicode_to_latex
    return encode


def fact(key: str, text: str) -> str:
    """Return LaTeX for a table's cell that holds a fact of `cgt solve`, or a parameter."""
    if re.fullmatch(r"-\d+", text):
        return f"${text}$"
    if key in VALUES:
        try:
            return f"${parse(text).latex()}$"
        except Error:  # it is a mark such as ?, and no value
            pass
    return escape(text)


def tabular(columns: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield the lines of a table whose cells are LaTeX already, each row as soon as it comes."""
    yield rf"\begin{{tabular}}{{{columns}}}"
    yield " & ".join(header) + r" \\"
    yield r"\hline"
    for row in rows:
        yield " & ".join(row) + r" \\"
    yield r"\end{tabular}"

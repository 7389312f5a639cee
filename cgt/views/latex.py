"""LaTeX that needs no package. Users' text stays text, whatever it holds."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from cgt.errors import Error
from cgt.model.theories import CanonicalForms
from cgt.values import parse

VALUES = CanonicalForms.keys  # the facts that are written as values are
SPECIAL = {mark: "\\" + mark for mark in "#$%&_"} | {
    "\\": r"\textbackslash{}",
    "{": r"\{",
    "}": r"\}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    '"': r"\texttt{\char34}",
    "`": r"\`{}",
    # After the \\ that ends a row, these would be taken as its arguments.
    "[": "{[}",
    "*": "{*}",
    "×": r"$\times$",
    "−": "$-$",
    "ß": r"\ss{}",
}
ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u0327": "c"}


def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", text)))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)  # or two would be set as one sign


def _character(character: str) -> str:
    if character in SPECIAL:
        return SPECIAL[character]
    if character.isspace():
        return " "
    if character.isascii() and character.isprintable():
        return character
    apart = unicodedata.normalize("NFD", character)
    letter, accent = apart[0], apart[1:]
    if letter.isascii() and letter.isalpha() and accent in ACCENTS:
        return f"\\{ACCENTS[accent]}{{{letter}}}"
    return f"U+{ord(character):04X}"  # which pdflatex might refuse as it is


def fact(key: str, text: str) -> str:
    """A cell that holds a fact of `cgt solve`, or a parameter."""
    if re.fullmatch(r"-\d+", text):
        return f"${text}$"
    if key in VALUES:
        try:
            return f"${parse(text).latex()}$"
        except Error:  # it is a mark, and no value
            pass
    return escape(text)


def tabular(columns: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """The lines of a table whose cells are LaTeX already. Each row is given as soon as it comes."""
    yield rf"\begin{{tabular}}{{{columns}}}"
    yield " & ".join(header) + r" \\"
    yield r"\hline"
    for row in rows:
        yield " & ".join(row) + r" \\"
    yield r"\end{tabular}"

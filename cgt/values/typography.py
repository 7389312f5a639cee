"""Turn the signs that papers print, such as ↑ and ½, into those of a keyboard."""

import re
from fractions import Fraction

SIGNS = {
    "↑": "^",
    "↓": "v",
    "⇑": "^^",
    "⇓": "vv",
    "∗": "*",
    "⋆": "*",
    "−": "-",
    "–": "-",
    "⁄": "/",
    "∣": "|",
    "│": "|",
    "‖": "||",
    "∥": "||",
    "≤": "<=",
    "⩽": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≠": "!=",
    "×": "·",
    "⋅": "·",
}
FRACTIONS = {"½": "1/2", "¼": "1/4", "¾": "3/4", "⅛": "1/8", "⅜": "3/8", "⅝": "5/8", "⅞": "7/8"}
RAISED, LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
DIGITS = str.maketrans(RAISED + LOWERED, "0123456789" * 2)
LOOKED_BACK = 20  # characters, so that a long text is not searched again for each sign


def as_typed(text: str) -> str:
    if text.isascii():
        return text
    text = re.sub(r"\+(?=[−–])", "+ ", text)  # which is no switch, as +- would be
    text = re.sub(rf"(?<=[↑↓])[{RAISED}]+", lambda power: f"<{power[0].translate(DIGITS)}>", text)
    text = re.sub(rf"(?<=[*∗⋆])[{LOWERED}]+", lambda size: size[0].translate(DIGITS), text)
    text = re.sub(r"(?<=[0-9])\.(?=[↑↓⇑⇓])", "·", text)  # as Winning Ways writes a multiple
    text = re.sub(r"(?<=[{|∣])\s*[·∅]\s*(?=[}|∣])", "", text)  # no options
    text = re.sub(rf"([+⧾]|[-−⧿])([{LOWERED}]+)", _tiny, text)
    # After any of these a digit is a count, so there a fraction is left to be refused.
    text = re.sub(rf"(?<![0-9/*^v↑↓⇑⇓∗⋆])([0-9]*)([{''.join(FRACTIONS)}])(?![0-9])", _mixed, text)
    return text.translate(str.maketrans(SIGNS))


def _tiny(found: re.Match[str]) -> str:
    tiny = f"{'Tiny' if found[1] in '+⧾' else 'Miny'}({found[2].translate(DIGITS)})"
    before = found.string[: found.start()][-LOOKED_BACK:]
    follows_a_value = re.search(r"[^\s{(|∣‖,:·<>=+−-]\s*$", before)
    return f"+{tiny}" if follows_a_value else tiny


def _mixed(found: re.Match[str]) -> str:
    """Rewrite a mixed number, such as 1½, as a fraction."""
    return str(int(found[1] or 0) + Fraction(FRACTIONS[found[2]]))

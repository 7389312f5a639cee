"""Canonical forms as LaTeX, in the notation of Winning Ways. It needs no package."""

from fractions import Fraction

from cgt.values.printing import Signs


class LatexSigns(Signs):
    # Braces around a sign keep LaTeX from spacing it as an operator.
    plus_minus = r"{\pm}"
    open, close = r"\{", r"\}"

    def number(self, number: Fraction) -> str:
        size = str(abs(number))
        if number.denominator > 1:
            size = rf"\frac{{{abs(number.numerator)}}}{{{number.denominator}}}"
        return "{-}" + size if number < 0 else size

    def ups(self, count: int) -> str:
        single, double = ("uparrow", "Uparrow") if count > 0 else ("downarrow", "Downarrow")
        if abs(count) <= 2:
            return ("", f"{{\\{single}}}", f"{{\\{double}}}")[abs(count)]
        return f"{{\\{single}}}{abs(count)}"

    def star(self, nimber: int) -> str:
        return "{*}" * nimber if nimber < 2 else f"{{*}}{nimber}"

    def tiny(self, number: str, name: str, size: str) -> str:
        return f"{number}{{{'+' if name == 'Tiny' else '-'}}}_{{{size}}}"

    def bars(self, count: int) -> str:
        return r"\mid " if count == 1 else rf"\mathrel{{{'|' * count}}}"


LATEX = LatexSigns()

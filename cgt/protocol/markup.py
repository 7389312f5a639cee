"""HTML for Jupyter, in which a game's text stays text. No colour is set, so every theme works."""

from collections.abc import Iterable

STYLES = {
    "td": "border: 1px solid #8888; min-width: 2em; height: 2em; padding: 0; text-align: center",
    "th": "border: none; padding: 0 0.4em; text-align: center; font-weight: normal; opacity: 0.7",
    "tr": "background: none",
    "table": "border-collapse: collapse; font-family: monospace",
}


def row(label: object, tag: str, cells: Iterable[object]) -> str:
    shown = "".join(styled(tag, _literal(cell)) for cell in cells)
    return styled("tr", styled("th", _literal(label)) + shown)


def styled(tag: str, html: str) -> str:
    return f'<{tag} style="{STYLES[tag]}">{html}</{tag}>'


def block(tag: str, words: str) -> str:
    return f"<{tag}>{_literal(words)}</{tag}>" if words else ""


def _literal(words: object) -> str:
    """Escape text, so that it is read neither as HTML nor, between dollar signs, as TeX."""
    from html import escape  # which is slow to import

    return escape(str(words)).replace("$", "<span>$</span>")

"""Give a page to each file or folder of the repository that the docs link to, as a git host does.

By itself, Sphinx offers such a file only as a download, and takes a folder for a broken link.
"""

import shutil
from collections.abc import Iterator
from html import escape
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.osutil import relative_uri

LEXERS = {".py": "python", ".toml": "toml", ".c": "c"}  # any other file is only a download
GENERATED = (".*", "__pycache__", "*.egg-info", "build", "dist")

linked: set[Path] = set()


def page_of(app: Sphinx, path: Path) -> str:
    return f"files/{path.relative_to(app.srcdir).as_posix()}"


def link_to_pages(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    for link in [*doctree.findall(addnodes.download_reference), *doctree.findall(is_unresolved)]:
        path = ((app.srcdir / page).parent / link["reftarget"]).resolve()
        if link["reftarget"] and path.exists() and path.is_relative_to(app.srcdir):
            linked.add(path)
            address = relative_uri(f"{page}.html", f"{page_of(app, path)}.html")
            link.replace_self(nodes.reference("", "", *link[0].children, refuri=address))


def is_unresolved(node: nodes.Node) -> bool:
    """Whether a node is a link in Markdown whose target is not a page."""
    is_link = isinstance(node, addnodes.pending_xref) and node["reftype"] == "myst"
    return is_link and not node.get("refdomain")


def collect_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    waiting = sorted(linked)
    for path in waiting:
        if path.is_dir():
            entries = [each for each in path.iterdir() if not any(map(each.match, GENERATED))]
            waiting += [each for each in entries if each not in linked]
            body = listing(path, sorted(entries))
        else:
            body = contents(app, path)
        title = escape(path.relative_to(app.srcdir).as_posix())
        yield page_of(app, path), {"title": title, "body": f"<h1>{title}</h1>{body}"}, "page.html"


def listing(folder: Path, entries: list[Path]) -> str:
    names = (escape(entry.name) for entry in entries)
    items = (f'<li><a href="{escape(folder.name)}/{name}.html">{name}</a></li>' for name in names)
    return f"<ul>{''.join(items)}</ul>"


def contents(app: Sphinx, file: Path) -> str:
    """Copy a file into the site, and return HTML that shows it."""
    copy = app.outdir / page_of(app, file)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, copy)
    html = f'<p><a href="{escape(file.name)}" download>Download</a></p>'
    if file.suffix in LEXERS:
        html += app.builder.highlighter.highlight_block(
            file.read_text("utf-8"), LEXERS[file.suffix]
        )
    return html


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", link_to_pages, priority=400)  # before downloads are collected
    app.connect("html-collect-pages", collect_pages)

"""Give the site its navigation, which the pages do not have, as a git host would show it raw."""

import re
import shutil
from collections.abc import Iterable

from sphinx.application import Sphinx

REFERENCE = "docs/api"
PROJECT = ("CHANGELOG", "CONTRIBUTING", "docs/architecture", "docs/compiler")
API_PAGES = ("solving", "rules", "boards", "study", "values", "games", "solvers", "errors")


def toctree(pages: Iterable[str], option: str) -> str:
    entries = "\n".join(f"/{page}" for page in pages)
    return f"\n\n```{{toctree}}\n{option}\n\n{entries}\n```\n"


def manual(readme: str, pages: set[str]) -> list[str]:
    """List the pages in the order of the README's table of them, and then any that it lacks."""
    index = max(readme.split("\n## "), key=lambda section: section.count("](docs/"))
    listed = [page for page in re.findall(r"]\((docs/[\w/-]+)\.md", index) if page in pages]
    ordered = dict.fromkeys([*listed, *sorted(page for page in pages if page.startswith("docs/"))])
    return [page for page in ordered if page not in (REFERENCE, *PROJECT)]


def add_toctrees(app: Sphinx, page: str, source: list[str]) -> None:
    if page == app.config.root_doc:
        sections = {
            "Manual": manual(source[0], app.env.found_docs),
            "Reference": [REFERENCE],
            "Project": PROJECT,
        }
        for caption, pages in sections.items():
            source[0] += toctree(pages, f":hidden:\n:caption: {caption}")
    elif page == REFERENCE:
        source[0] += toctree((f"site/api/{name}" for name in API_PAGES), ":maxdepth: 2")


def make_front_page(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{app.config.root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_toctrees)
    app.connect("build-finished", make_front_page)

"""Sphinx's settings for `make docs`. The source folder is the root of the repository."""

import sys
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE / "extensions"), str(HERE.parent)]

project = "cgt"
release = metadata.version("cgt-solver")

extensions = ["myst_parser", "sphinx.ext.autodoc", "docstrings", "linked_files", "navigation"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs/**", "site/api/*"]
exclude_patterns = [".*", "build"]

# The pages are read as a git host reads them.
myst_heading_anchors = 6
smartquotes = False
suppress_warnings = ["misc.highlighting_failure"]  # an example may have cuts

default_role = "py:obj"  # so `Name` in a docstring is a link if there is such a name, or else code
autodoc_default_options = {"member-order": "bysource"}
autodoc_inherit_docstrings = False
python_maximum_signature_line_length = 160  # of the names in full, though they are shown short
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"cgt {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_domain_indices = False
html_show_copyright = False
html_show_search_summary = False  # a page that is opened from a disk cannot fetch those
html_theme_options = {"top_of_page_buttons": []}

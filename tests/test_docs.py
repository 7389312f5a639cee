"""Run the examples of the README and the docs."""

import doctest
import re
import shlex
import shutil
import sys
from collections import Counter

import pytest
from plain import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)


def matches(shown, out):
    """Whether some lines are a whole output, apart from its times.

    A line of three dots stands for any lines, and the sign … for any text within a line.
    """

    def timeless(text):
        text = re.sub(r', compiled,(?= in )|(?<="compiled": )\w+', "", text)  # which time decides
        return re.sub(r'(?<=in )[\d.]+(?= s\.)|(?<="seconds": )[\d.e-]+', "0", text)

    def pattern(line):
        if line == "...":
            return r"(?:.*\n)*"
        return ".*".join(map(re.escape, timeless(line).rstrip().split("…"))) + r" *\n"

    ended = out if out.endswith("\n") or not out else f"{out}\n"
    return re.fullmatch("".join(map(pattern, shown)), timeless(ended)) is not None


def test_only_whole_lines_and_marked_cuts_match():
    out = "one\ntwo, in 0.2 s.\nthree\n"
    assert matches(["one", "two, in 9.1 s.", "th…"], out)
    assert matches(["...", "three"], out)
    assert not matches(["one", "three"], out)
    assert not matches(["...", "two", "..."], out)


def file_name(language, block):
    """The name under which a reader saves a block: its first line's, or else its class's."""
    if named := re.match(r"# (\w+\.(?:py|csv))\n", block):
        return named[1]
    if language == "python" and (game := re.search(r"class (\w+)", block)):
        return f"{game[1].lower()}.py"
    return None


def test_each_file_has_a_name_of_its_own():
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text("utf-8"))]
    names = Counter(filter(None, (file_name(*block) for block in blocks)))
    assert "hexapawn.py" in names
    examples = {path.name for path in EXAMPLES.glob("*.py")}
    standard = {f"{module}.py" for module in sys.stdlib_module_names}  # which the file would hide
    assert [name for name in names if names[name] > 1 or name in examples | standard] == []


MARKS = {
    "recipes.md": [pytest.mark.slow, pytest.mark.dev_libraries],
    "tablebases.md": [pytest.mark.slow],
}


@pytest.mark.parametrize(
    "page", [pytest.param(page, id=page.name, marks=MARKS.get(page.name, ())) for page in PAGES]
)
def test_page(page, run, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for link in re.findall(r"]\(([^):#]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists()
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    names = {}
    for language, block in BLOCK.findall(text):
        if name := file_name(language, block):
            (tmp_path / name).write_text(block, "utf-8")
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            for session in block.split("$ cgt ")[1:]:
                words, *shown = session.splitlines()
                result = run(*shlex.split(words))
                is_refuted = "The claim fails" in session
                assert result.status == int(is_refuted), result.err
                assert matches(shown, result.out), f"$ cgt {words}\n{result.out}"

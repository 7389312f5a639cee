"""Run the examples of the README and the docs."""

import doctest
import re
import shlex
import shutil

import pytest
from plain import EXAMPLES, ROOT

import cgt

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, run, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for link in re.findall(r"]\(([^):#]+)(?:#[\w-]+)?\)", text):
        assert (page.parent / link).exists()
    monkeypatch.chdir(tmp_path)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    names = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python" and (named := re.match(r"# (\w+\.py)\n", block)):
            (tmp_path / named[1]).write_text(block, "utf-8")
        elif language == "python" and (game := re.search(r"class (\w+)", block)):
            (tmp_path / f"{game[1].lower()}.py").write_text(block, "utf-8")
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "console":
            for session in block.split("$ cgt ")[1:]:
                words, *excerpts = session.splitlines()
                result = run(*shlex.split(words))
                is_refuted = "The claim fails" in session
                assert result.status == int(is_refuted), result.err
                assert [line for line in excerpts if line not in result.out] == []


@pytest.mark.parametrize("module", [cgt.study.tabulate, cgt.study.conjecture, cgt.values.value])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0

"""A plugin's bytes become text by Python's own rule, or as UTF-16 after its mark."""

import pytest

from cgt import InputError
from cgt.runtime.loading import load_file


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("", "utf-8-sig"),
        ("", "utf-16"),
        ("# coding: koi8-r", "koi8-r"),
        ("# coding: koi8-r", "utf-16"),  # as an editor leaves it, on saving the file anew
    ],
)
def test_a_source_is_utf_8_unless_it_declares_otherwise(tmp_path, line, encoding):
    (path := tmp_path / "game.py").write_text(f"{line}\nNAME = 'Ним'\n", encoding)
    assert load_file(path).NAME == "Ним"


@pytest.mark.parametrize("lines", ["", "\n\n\n", "# coding: nonesuch\n", "# coding: hex\n"])
def test_a_source_in_an_unknown_encoding_is_refused(tmp_path, lines):
    (path := tmp_path / "game.py").write_text(f"{lines}NAME = 'Misère'\n", "cp1252")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load_file(path)


def test_a_fault_in_utf_16_shows_its_line(run, plugin):
    path = plugin("SIZE = 1 // 0")
    path.write_text(path.read_text(), "utf-16", newline="\r\n")
    assert "line 3: SIZE = 1 // 0" in run("solve", path).err

"""A plugin's bytes become text by Python's own rule, or as UTF-16 after its mark."""

import pytest

from cgt.runtime.loading import load_file


@pytest.mark.parametrize(
    ("line", "encoding"), [("", "utf-8-sig"), ("", "utf-16"), ("# coding: koi8-r", "koi8-r")]
)
def test_a_source_is_utf_8_unless_it_declares_otherwise(tmp_path, line, encoding):
    (path := tmp_path / "game.py").write_text(f"{line}\nNAME = 'Ним'\n", encoding)
    assert load_file(path).NAME == "Ним"

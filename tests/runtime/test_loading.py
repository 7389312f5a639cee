"""A plugin's bytes become text by Python's own rule."""

import pytest

from cgt.errors import InputError
from cgt.runtime.loading import load_file


@pytest.mark.parametrize(("line", "encoding"), [("", "utf-8-sig"), ("# coding: koi8-r", "koi8-r")])
def test_a_source_is_utf_8_unless_it_declares_otherwise(tmp_path, line, encoding):
    (path := tmp_path / "game.py").write_text(f"{line}\nNAME = 'Ним'\n", encoding)
    assert load_file(path).NAME == "Ним"


def test_utf_16_is_refused_with_the_cure(tmp_path):
    (path := tmp_path / "game.py").write_text("NAME = 1\n", "utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        load_file(path)

import ast
import re
from pathlib import Path

import pytest

from smoking_eval.tasks.smoking import reading
from smoking_eval.tasks.smoking.reading.tags import TAGS, tag_set


def test_a_misspelt_tag_is_refused():
    with pytest.raises(ValueError, match="SMOKRE"):
        tag_set("SMOKES SMOKRE")


def test_the_code_names_exactly_the_listed_tags():
    named = set()
    for path in set(Path(reading.__file__).parent.glob("*.py")) - {Path(reading.tags.__file__)}:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Constant) and re.fullmatch(r"[A-Z][A-Z_ ]*", str(node.value)):
                named.update(node.value.split())
    assert named == TAGS

"""What import-linter cannot see: the harness must not know the built-in task by name."""

import re

import pytest
from support.projects import ROOT

from smoking_eval.tasks.smoking.task import SMOKING


@pytest.mark.parametrize("layer", ["extraction", "run", "calls", "providers", "stats", "files"])
def test_no_smoking_field_is_named_below_the_tasks(layer):
    names = re.compile("|".join([*SMOKING.fields, *SMOKING.decisions]).replace("_", "[_ -]"), re.IGNORECASE)
    files = [path for path in (ROOT / "smoking_eval" / layer).rglob("*.*") if path.suffix != ".pyc"]
    assert files
    assert [path.name for path in files if names.search(path.read_text("utf-8"))] == []

"""`smoking-eval init`: write a small working pytest project, and overwrite nothing."""

import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from smoking_eval import bundled
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction.settings import ALL_OPTIONS
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import printable
from smoking_eval.run.options import path
from smoking_eval.run.pytest_files import nearest_pytest_file, pytest_file, skim
from smoking_eval.suites.symptomcheck import settings as symptomcheck

_TEMPLATE = Path(__file__).parent / "template"
_OWN_TASK_FILES = ("task.toml", "policy.txt", "example/notes.csv", "example/key.csv", "extractor.py")
_THEIR_OPTION = re.compile(r"""addoption\(\s*(?:["']-\w["'],\s*)?["']--([\w-]+)""")


def main(argv: Sequence[str]) -> int:
    parser = Parser(
        prog="smoking-eval init",
        description="Write a pytest project that evaluates providers. Files that exist are left as they are.",
    )
    parser.add_argument(
        "folder", metavar="DIR", type=path, help="a new folder, or the top of your repository"
    )
    parser.add_argument(
        "--own-task",
        action="store_true",
        help="start from a small example of a task of your own, not smoking",
    )
    options = parser.parse_args(argv)
    folder: Path = options.folder
    files = _files(folder, own_task=options.own_task)
    parents = {parent for name in files for parent in (folder / name).parents}
    if in_the_way := [
        f"{each} is not a folder" for each in sorted(parents) if each.exists() and not each.is_dir()
    ]:
        raise InputError(*in_the_way)
    if clashes := _clashes(folder):
        raise InputError(*clashes)
    lines = []
    for name, text in files.items():
        if os.path.lexists(folder / name):
            lines.append(f"kept   {folder / name}{_advice(folder / name, text)}")
        else:
            write_atomic(folder / name, text)
            lines.append(f"wrote  {folder / name}")
    if outer := nearest_pytest_file(folder.resolve().parents):
        inside = folder.resolve().relative_to(outer.parent).as_posix()
        lines.append(
            f"pytest refuses this conftest.py from above it: add --ignore={inside} to addopts in {outer}"
        )
    print(printable("\n".join([*lines, "", f"Next: run `pytest cases` in {folder}"])))
    return Exit.PASSED


def _files(folder: Path, *, own_task: bool) -> dict[str, str]:
    def template(name: str) -> str:
        return (_TEMPLATE / f"{name}.txt").read_text("utf-8")

    if own_task:
        task = {name: template(f"own_task/{Path(name).stem}") for name in _OWN_TASK_FILES}
    else:
        task = {"prompts/extraction_policy.txt": bundled.POLICY.read_text("utf-8")}
    ours = template("own_task/settings" if own_task else "settings")
    settings = {"pytest.ini": "[pytest]\n\n" + ours}
    # pytest reads one file only, so a new pytest.ini would hide the settings that a team already has.
    theirs = pytest_file(folder)
    if (folder / "smoking-eval.ini").exists() or (theirs and "[smoking-eval" not in skim(theirs)):
        settings = {"smoking-eval.ini": ours}
    return {
        "conftest.py": template("conftest"),
        **settings,
        f"cases/test_{'fields' if own_task else 'smoking'}.py": template("cases"),
        **task,
        ".gitignore": template("gitignore"),
        ".github/workflows/smoking-eval.yml": template("workflow"),
    }


def _clashes(folder: Path) -> list[str]:
    """pytest cannot start when two plugins declare one option."""
    ours = {option.name for option in (*ALL_OPTIONS, *symptomcheck.OPTIONS)}
    return [
        f"{file} declares --{name}, as the plugin does; rename it, or run init on a folder of its own"
        for file in (folder / "conftest.py", *sorted(folder.glob("*/conftest.py")))
        for name in _THEIR_OPTION.findall(skim(file))
        if name in ours
    ]


def _advice(kept: Path, ours: str) -> str:
    """What the two files that a team is likely to have already must gain."""
    theirs = skim(kept)
    if kept.name == "conftest.py" and "smoking_eval.plugin" not in theirs:
        return f"; add this to it:\n         {ours.strip()}"
    if kept.suffix == ".ini" and "task = " in ours and not re.search(r"(?m)^task\b", theirs):
        return "; to run the example, add these under [smoking-eval]:\n" + textwrap.indent(
            ours[ours.index("task = ") :].strip(), " " * 9
        )
    if kept.name == ".gitignore":
        lacking = [line for line in ours.splitlines()[1:] if line not in theirs.splitlines()]
        return f"; keep keys and patient data out of git by adding: {'  '.join(lacking)}" if lacking else ""
    return ""

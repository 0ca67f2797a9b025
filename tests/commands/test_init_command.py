import re
import shutil
import subprocess

import pytest
from support.projects import ROOT, Project


@pytest.fixture
def shell(tmp_path):
    """Runs commands in an empty folder."""
    project = Project(tmp_path / "team")
    shutil.rmtree(project.folder)
    project.folder.mkdir()
    return project


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_pytest_passes_in_a_new_project(shell):
    assert shell.command("init", "new").returncode == 0
    done = shell.pytest("--limit=100", "--no-plots", cwd=shell.folder / "new")
    assert done.returncode == 0, done.output
    assert "gate passed" in done.stdout
    assert "ignores the policy" not in done.stdout


def test_rules_says_that_it_ignores_an_edited_policy(shell):
    shell.command("init", ".")
    shell.write("prompts/extraction_policy.txt", "Count cigars too.")
    assert "rules ignores the policy" in shell.command("run", "--limit=1", "--no-plots").stderr


def test_nothing_is_overwritten_and_no_settings_are_hidden(shell):
    shell.write("conftest.py", "# ours\n")
    shell.write(".gitignore", ".env\n")
    shell.write("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['tests']\n")
    before = contents(shell.folder)
    done = shell.command("init", ".")
    after = contents(shell.folder)
    assert before.items() <= after.items()
    assert 'pytest_plugins = ["smoking_eval.plugin"]' in done.stdout
    assert "/cases/cassettes/*" in done.stdout
    assert {"pytest.ini", "smoking-eval.ini"} & {path.name for path in after} == {"smoking-eval.ini"}
    shell.command("init", ".")
    assert contents(shell.folder) == after


def test_a_file_in_the_way_stops_it_before_anything_is_written(shell):
    shell.write("prompts", "")
    done = shell.command("init", ".")
    assert (done.returncode, "prompts is not a folder" in done.stderr) == (4, True)
    assert len(contents(shell.folder)) == 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(shell):
    shell.command("init", ".")
    documented = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)
    files = [shell.write(f"documented-{index}.yml", text) for index, text in enumerate(documented)]
    assert files
    files.append(shell.folder / ".github/workflows/smoking-eval.yml")
    done = subprocess.run(["actionlint", *files], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def test_the_configuration_of_format_1_still_works(shell):
    shutil.copy(ROOT / "tests/samples/configuration-format-1.ini", shell.folder / "pytest.ini")
    done = shell.command("run", "--dry-run")
    assert done.returncode == 0, done.output
    assert "5 notes are valid" in done.stdout
    assert "local: notes go to 127.0.0.1:9" in done.stdout


def test_an_option_that_would_clash_is_named_before_anything_is_written(shell):
    shell.write("tests/conftest.py", "def pytest_addoption(parser):\n    parser.addoption('--seed')\n")
    done = shell.command("init", ".")
    assert (done.returncode, "declares --seed" in done.stderr) == (4, True)
    assert len(contents(shell.folder)) == 1


def test_a_project_inside_another_comes_with_advice(shell):
    shell.write("pytest.ini", "[pytest]\n")
    assert "add --ignore=evals to addopts" in shell.command("init", "evals").stdout

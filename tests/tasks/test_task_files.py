"""A bad task file gets one message with the place and cause, before any call."""

import pytest
from support.task_project import TASK

NUMBER = '[fields.lvef]\ntype = "number"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[fields.lvef]\ntype = "nubmer"', ["[fields.lvef]", 'unknown type "nubmer"', "did you mean number"]),
        ("[fields.lvef]\n", ["[fields.lvef]", "no type"]),
        (NUMBER + "tolerence = 2", ["[fields.lvef]", '"tolerence"', "did you mean tolerance"]),
        (NUMBER + 'values = ["a"]', ["[fields.lvef]", 'unknown setting "values"']),
        (NUMBER + "tolerance = -1", ["[fields.lvef]", "0 or more"]),
        (NUMBER + "tolerance = nan", ["[fields.lvef]", "0 or more"]),
        (NUMBER + 'tolerance = "2"', ["[fields.lvef]", "tolerance", "got `str`"]),
        ('polcy = "p.txt"\n' + NUMBER, ['"polcy"', "did you mean policy"]),
        ('policy = "p.txt"\n' + NUMBER, ["policy", "no file p.txt"]),
        ('[fields.grade]\ntype = "label"', ["[fields.grade]", "needs its values"]),
        ('[fields.grade]\ntype = "label"\nvalues = []', ["[fields.grade]", "needs its values"]),
        ('[fields.grade]\ntype = "label"\nvalues = ["a", "A"]', ["[fields.grade]", "listed twice"]),
        ('[fields.grade]\ntype = "label"\nvalues = ["a", ""]', ["[fields.grade]", "1 to 200"]),
        ('[fields.Age]\ntype = "integer"', ["[fields.Age]", "age is reserved"]),
        ('[fields.complete]\ntype = "boolean"', ["[fields.complete]", "reserved"]),
        ('[fields.usd]\ntype = "number"', ["[fields.usd]", "reserved"]),
        ('[fields."a/b"]\ntype = "number"', ["[fields.a/b]", "letters, digits and underscores"]),
        (NUMBER + '[fields.LV_EF]\ntype = "number"', ["[fields.LV_EF]", "could not be told from lvef"]),
        ('name = "x"', ["[fields.lvef]"]),
        ('[fields]\nlvef = "number"', ["[fields.lvef]", "as a table"]),
        ("format = 2\n" + NUMBER, ["format is 2", "reads 1"]),
        (NUMBER + "description = no quotes", ["not valid TOML", "line 3"]),
        ("a = " + "[" * 5000, ["not valid TOML"]),
        ('derive = "team_x:f"\n' + NUMBER, ["derive and decisions go together"]),
        ('propose = "team_absent:f"\n' + NUMBER, ["propose", "cannot be loaded"]),
    ],
)
def test_a_fault_is_named(project, server, text, words):
    project.task(text)
    result = project.run()
    assert (result.status, server.requests) == (4, [])
    for word in ("task.toml", *words):
        assert word in result.text


def test_every_fault_is_listed_at_once(project, server):
    project.task('[fields.a]\ntype = "float"\n[fields.b]\ntype = "label"\n[fields.sex]\ntype = "text"')
    assert "3 problems" in project.run().text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_may_be_saved_as_windows_saves_it(project, server, encoding):
    text = TASK.replace("in percent", "in percent ±")
    project.task(text)
    project.run()
    (project.folder / "task.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert project.run("--record-mode=none").status == 0


def test_a_schema_past_a_providers_limit_is_refused_for_that_provider_alone(project, server):
    project.task(TASK + "".join(f'[fields.extra{n}]\ntype = "number"\n' for n in range(10)))
    result = project.run("--provider=anthropic")
    assert (result.status, server.requests) == (4, [])
    assert (
        "task.toml: too large for anthropic: 17 fields that may be null, and the limit is 16" in result.text
    )
    assert project.run("--provider=openai").status == 0


def test_too_many_options_are_refused_for_a_chooser(project, server):
    project.task(f'[fields.regurgitation]\ntype = "label"\nvalues = {["none", "2+", *map(str, range(300))]}')
    result = project.run("--provider=typesafe")
    assert (result.status, "303 options in one field, and the limit is 255" in result.text) == (4, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--provider=rules"], "unknown provider 'rules' for task.toml"),
        (["--provider=typesafe"], "can only choose among options, and task.toml offers none"),
        (["--provider=openai", "--method=choose"], "no options to offer for lvef"),
        ([], "name what is to answer it"),
        (["--provider=openai", "--fail-under=pack_years=1"], "unknown metric 'pack_years'"),
        (["--provider=openai", "--fail-under=coverage=1"], "unknown metric 'coverage'"),
    ],
)
def test_what_the_task_cannot_do_is_refused(project, server, arguments, words):
    result = project.command("run", *arguments)
    assert (result.status, server.requests) == (4, [])
    assert words in result.text

from pathlib import Path

import pytest
from support.browsers import browser as browser
from support.live_project import Project
from support.task_project import TaskProject


@pytest.fixture
def smoking(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, capsys)


@pytest.fixture
def heart(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return TaskProject(tmp_path, capsys)


@pytest.fixture
def visit(browser):
    """Opens files in one browser profile. The test fails if a page logs anything or asks for another file."""
    context = browser.new_context()
    context.set_default_timeout(15_000)
    events = []

    def opened(file, script=""):
        page, address = context.new_page(), Path(file).resolve().as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(str(what)))
        page.on(
            "request", lambda request: request.url.partition("#")[0] == address or events.append(request.url)
        )
        page.add_init_script(script)
        page.goto(address)
        return page

    yield opened
    context.close()
    assert events == []

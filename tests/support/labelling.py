"""A person at a labelling or adjudication page."""

import csv
import json
import re
from pathlib import Path


def rows_of(file):
    with Path(file).open(newline="", encoding="utf-8-sig") as stream:
        return {row.get("note_id") or row["patient_id"]: row for row in csv.DictReader(stream)}


def data_of(file):
    return json.loads(re.search(r'application/json">(.*?)</script>', Path(file).read_text("utf-8"))[1])


def keys(page, text):
    """Types it, with Enter for each line break."""
    page.keyboard.type(text)


def go_to(page, file, name):
    page.fill("#place", str(1 + [note["id"] for note in data_of(file)["notes"]].index(name)))
    page.press("#place", "Enter")
    page.keyboard.press("Escape")
    assert page.inner_text("#who") == name


def download(page, button, name):
    with page.expect_download() as waiting:
        page.click(button)
    waiting.value.save_as(name)
    return name


def correct(page, name, **typed):
    """In a report's error browser, types new values over those of a note's answer key."""
    page.fill("#search", name)
    page.click(".case[open] .edit")
    for field, text in typed.items():
        page.fill(f".correction [name={field}]", text)
    page.click(".correction .save")


def rescored(project, file):
    """The only provider's right answers by metric, once the last run is scored against this answer key."""
    done = project.command("report", f"--out={project.out}", f"--gold={file}", "--to=again", "--no-plots")
    assert (done.status, done.err) == (0, "")
    (provider,) = json.loads(Path("again/summary.json").read_text("utf-8"))["providers"].values()
    return {name: metric["correct"] for name, metric in provider["metrics"].items()}


def select_words(page, words):
    page.evaluate(
        """words => {
          const node = document.getElementById("note").firstChild, start = node.data.indexOf(words);
          getSelection().setBaseAndExtent(node, start, node, start + words.length);
        }""",
        words,
    )

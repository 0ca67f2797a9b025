"""Every link in the manual, and every page that the source names, leads somewhere."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "results/published/README.md",
    *ROOT.glob("docs/**/*.md"),
    *ROOT.glob("data/**/*.md"),
]
SOURCES = ("*.ini", "*.toml", "benchmarks/**/*.py", "cases/*.py", "smoking_eval/**/*.*", "tests/**/*.py")


def rendered(page):
    return MarkdownIt().enable("table").render(page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"<h\d>(.*?)</h\d>", rendered(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_relative_links_and_their_anchors_exist():
    links = [
        (page, link) for page in PAGES for link in re.findall(r'(?:href|src)="([^":]+)"', rendered(page))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_pages_named_in_the_source_exist():
    files = [file for pattern in SOURCES for file in ROOT.glob(pattern) if file.suffix != ".pyc"]
    named = {page.decode() for file in files for page in re.findall(rb"docs/[\w/-]+\.md", file.read_bytes())}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []

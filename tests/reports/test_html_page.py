"""report.html in headless Chromium."""

from datetime import date

import pytest
from support.browsers import HOSTILE
from support.browsers import browser as browser
from support.made_runs import marked, record, run_of, values, varied_run

from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.publish import write_reports
from smoking_eval.extraction.summary import summarize
from smoking_eval.tasks.smoking import task

SMOKING = "Former smoker, 2 packs a day for 15 years."


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report. The test fails if the page logs anything or asks for another file."""
    page = browser.new_page()
    path = tmp_path / "report.html"
    events = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: events.append(str(what)))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or events.append(request.url))

    def opened(run, questions_by_id=None):
        write_reports(tmp_path, run, summarize(run), questions_by_id, plots=False)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert events == []


def sheet_of(text):
    return Questions(task.SMOKING, Note(text, 60, "female", date(2020, 6, 15)))


def listed(page):
    return page.locator(".case > summary b").all_inner_texts()


def option_rows(page):
    page.wait_for_selector(".opened")
    return [row.split("\t") for row in page.locator(".mistake tbody tr").all_inner_texts()]


def test_the_headline_comes_first(show):
    page = show(varied_run())
    assert page.locator("table").first.locator("thead th").all_inner_texts() == [
        "Score",
        "typesafe",
        "openai",
    ]
    assert page.locator("h2").all_inner_texts() == ["Details", "Errors", "Method"]
    assert "gate passed: typesafe/complete" in page.inner_text(".gates")
    assert {"Paired tests", "Subgroups", "Calibration"} < set(
        page.locator(".part > summary").all_inner_texts()
    )


def test_filters_narrow_the_list_together(show):
    north, south = ({"audit": {"site": site}} for site in ("north", "south;rural"))
    records = [
        record(1, False, **north),
        record(2, raw=values(quit_date="2001"), **south),
        record(3, outcome="refused", **north),
        record(4, **south),
        *(record(n, n != 4, provider="b", **(north if n % 2 else south)) for n in range(1, 5)),
    ]
    page = show(run_of(records))
    assert page.inner_text("#count") == "13 wrong fields in 4 answers, on 4 notes"
    for choices, expected in (
        ({"provider": "b"}, ["P0004"]),
        ({"field": "quit_date"}, ["P0002", "P0003"]),
        ({"cause": "refused"}, ["P0003"]),
        ({"group": "rural"}, ["P0002", "P0004"]),
        ({"provider": "a", "field": "pack_years", "cause": "wrong choice", "group": "north"}, ["P0001"]),
        ({"provider": "b", "cause": "refused"}, []),
    ):
        for name, label in choices.items():
            page.select_option(f"#{name}", label=label)
        assert listed(page) == expected
        page.click("#clear")
    page.fill("#search", " p0002")
    assert listed(page) == ["P0002"]


def test_options_show_their_derivation_the_choice_and_its_probability(show):
    questions = sheet_of(SMOKING)
    offered = questions.options["pack_years"]
    chances = {"pack_years": {"c2": 0.7, f"c{offered.index(30) + 1}": 0.25}}
    wrong = record(1, raw=values(pack_years=0.0), options=questions.options, probabilities=chances)
    rows = option_rows(show(run_of([wrong]), {"P0001": questions}))
    assert len(rows) == len(offered)
    assert ["0 (never smoked)", "70.0%", "chosen"] in rows
    assert [questions.meanings("pack_years")[offered.index(30)], "25.0%", "right"] in rows


def test_a_stale_recording_shows_the_options_that_it_was_offered(show):
    page = show(run_of([record(1, False, stale=True)]), {"P0001": sheet_of("No history.")})
    assert option_rows(page)[2:] == [["10", "chosen"], ["30", "right"]]


def test_hostile_text_stays_text_and_the_highlight_stays_in_place(show):
    text = f"😀𝒳 {HOSTILE}\n\n{SMOKING}\n\nend"
    audit = {"evidence": f"2 PACKS  a day | {HOSTILE}!", HOSTILE: HOSTILE}
    records = [
        record(HOSTILE, False, provider=HOSTILE, audit=audit),
        record("z", outcome="missing", error=HOSTILE, provider=HOSTILE, audit=audit),
    ]
    run = run_of(records, dataset={"name": HOSTILE}, cluster_by=HOSTILE)
    page = show(run, {HOSTILE: sheet_of(text), "z": sheet_of("")})
    assert page.text_content(".note") == text
    assert page.locator(".note .quoted").all_text_contents() == ["2 packs a day"]
    assert "".join(page.locator(".note .read").all_text_contents()).strip(".\n") == SMOKING.strip(".")
    assert page.text_content("q") == f"{HOSTILE}!"
    page.click(".case:last-child > summary")
    assert HOSTILE in page.inner_text(".case:last-child .mistake")
    assert listed(page) == [HOSTILE, "z"]
    assert page.title().startswith(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_policy_allows_only_the_pages_own_code(show):
    policy = show(varied_run()).get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


@pytest.mark.parametrize(("private", "said"), [(True, "This run is private"), (False, "not at hand")])
def test_a_missing_note_is_explained(show, private, said):
    page = show(run_of(marked("-"), private=private), {"P0001": sheet_of(SMOKING)} if private else None)
    assert said in page.inner_text(".source")
    assert "packs a day" not in page.content()


def test_a_perfect_run_has_no_browser(show):
    assert "No field is wrong." in show(run_of(marked("++"))).inner_text("#errors")


def test_the_keyboard_opens_a_case_and_turns_the_page(show):
    page = show(run_of(marked("-" * 30)))
    page.press("#next", "Enter")
    assert listed(page) == [f"P{number:04}" for number in range(26, 31)]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Expected 30, got 10" in page.inner_text(".case:nth-child(2) .mistake")
    assert page.is_disabled("#next")


def test_ten_thousand_errors_put_one_page_in_the_document(show):
    page = show(run_of(marked("-" * 10_000)))
    assert (page.inner_text("#page"), len(listed(page))) == ("Page 1 of 400", 25)
    page.fill("#search", "P9999")
    assert listed(page) == ["P9999"]


def test_long_names_leave_room_for_the_scores_on_a_narrow_screen(show):
    page = show(run_of(marked("--", audit={"site": "long_" * 12}, raw={**values(), "quit_date": "2001"})))
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.locator("th", has_text="long_long").bounding_box()["width"] < 200


def test_a_narrow_dark_screen(show):
    run = varied_run(specs=[f"compatible:{'long' * 20}{number}" for number in range(8)])
    page = show(run, {each.patient_id: sheet_of("x" * 300) for each in run.records[:60]})
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.wait_for_selector(".case:last-child .opened")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(paper) != light

"""report.html in headless Chromium."""

from datetime import date

import pytest
from support.browsers import HOSTILE
from support.browsers import browser as browser
from support.made_runs import marked, record, run_of, values, varied_run

from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.report.draft import Draft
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
    page.on(
        "request",
        lambda request: request.url.startswith((path.as_uri(), "data:")) or events.append(request.url),
    )

    def opened(run, questions_by_id=None, plots=False):
        write_reports(tmp_path, run, summarize(run), Draft.of(run, questions_by_id), plots=plots)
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
        "typesafe (model-0)",
        "openai (model-1)",
    ]
    assert page.locator("h2").all_inner_texts() == ["Details", "Errors", "Method", "Files"]
    assert " leads, with all ten fields right" in page.locator("main p").first.inner_text()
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


def test_reload_back_and_a_link_bring_back_the_filters_the_page_and_the_open_error(show):
    page = show(run_of(marked("-" * 30) + marked("+" * 29 + "-", provider="b")))
    page.select_option("#provider", "a")
    page.click("#next")
    page.click(".case:nth-child(3) > summary")
    link = page.url

    def seen():
        opened = page.locator(".case[open] > summary b").all_inner_texts()
        return page.input_value("#provider"), page.input_value("#jump"), len(listed(page)), opened

    page.reload()
    assert seen() == ("a", "2", 5, ["P0028"])
    page.select_option("#provider", "b")
    page.click("header a[href='#method']")
    assert seen() == ("b", "1", 1, ["P0030"])
    page.go_back()
    page.wait_for_selector(".case:nth-child(5)")
    assert seen() == ("a", "2", 5, ["P0028"])
    page.evaluate("history.go(-3)")
    page.wait_for_selector(".case:nth-child(25)")
    assert seen() == ("", "1", 25, ["P0001"])
    page.goto(link)
    page.wait_for_selector(".case:nth-child(3)[open]")
    assert seen() == ("a", "2", 5, ["P0028"])


def test_wrong_decisions_groups_of_fields_and_sorting(show):
    records = [
        record(1, raw=values(quit_date="2016")),
        record(2, False),
        record(3, key=values(pack_years=10.0), raw=values()),
        record(4, key=values(pack_years=10.0), raw=values(pack_years=None)),
    ]
    page = show(run_of(records))
    assert "USPSTF 2021 decision: wrong in another way\t1 (P0004)" in page.inner_text("#errors")
    for name, label, expected in (
        ("decision", "Any", ["P0002", "P0003", "P0004"]),
        ("decision", "ACS 2023 decision: missed", ["P0002"]),
        ("decision", "USPSTF 2021 decision: wrongly flagged", ["P0003"]),
        ("field", "All four quit-date fields", ["P0001"]),
    ):
        page.select_option(f"#{name}", label=label)
        assert listed(page) == expected
        page.click("#clear")
    page.select_option("#sort", label="Most wrong fields")
    assert listed(page) == ["P0004", "P0001", "P0002", "P0003"]


def test_an_unknown_patient_is_told_from_one_with_no_errors(show):
    page = show(run_of(marked("+-")))
    page.fill("#search", "P0001")
    assert "has no errors" in page.inner_text("#count")
    page.fill("#search", "P0003")
    assert "No such patient" in page.inner_text("#count")


def test_a_note_opens_at_the_field_and_every_match_of_a_quote_is_marked(show):
    filler = "No complaint.\n" * 80
    text = filler.join(["Father: 30 pack-years. Aunt: 130 pack-years.", "30\nPack-Years.", "Quit in 2015."])
    wrong = record(
        1, raw=values(pack_years=10.0, quit_date="2001"), audit={"evidence": "30 pack-years | Quit in 2015"}
    )
    page = show(run_of([wrong]), {"P0001": sheet_of(text)})
    assert page.locator(".note .quoted").all_text_contents() == [
        "30 pack-years",
        "30\nPack-Years",
        "Quit in 2015",
    ]
    assert "occurs 2 times" in page.inner_text(".source")
    assert page.evaluate("document.querySelector('.note').scrollTop") == 0
    page.select_option("#field", "quit_date")
    assert page.locator(".note .here").all_text_contents() == ["Quit in 2015"]
    box, here = (page.locator(each).bounding_box() for each in (".note", ".note .here"))
    assert box["y"] < here["y"] < box["y"] + box["height"]


def test_the_plots_are_shown_and_every_link_has_its_file(show, tmp_path):
    page = show(run_of(marked("+-")), plots=True)
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True] * 4
    links = [each.get_attribute("href") for each in page.locator("main a").all()]
    # Only saving the run itself writes the manifest.
    assert [name for name in links if not (tmp_path / name).is_file()] == ["manifest.json"]
    assert "errors.csv" in links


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


def test_a_perfect_run_says_so(show):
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
    assert (page.inner_text("#last"), len(listed(page))) == ("400", 25)
    page.fill("#jump", "300")
    page.press("#jump", "Enter")
    assert len(listed(page)) == 25
    assert "P0001" not in listed(page)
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

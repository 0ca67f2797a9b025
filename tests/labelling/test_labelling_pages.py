"""From notes to a scored answer key, in headless Chromium."""

import itertools
import json
from pathlib import Path

import msgspec
from support.browsers import HOSTILE
from support.labelling import correct, data_of, download, go_to, keys, rescored, rows_of, select_words
from support.task_project import KEY
from support.their_files import save

from smoking_eval.extraction.dataset import ReadOptions, load_key
from smoking_eval.tasks import find_task
from smoking_eval.tasks.smoking.task import SMOKING

SMOKING_NOTES = [
    ["patient_id", "age", "encounter_date", "progress_note"],
    ["001", 61, "2020-06-15", "😀 Zebulon is well.\nFormer smoker, 20 pack-years, quit in 2010. No cough."],
    ["002", 70, "2020-06-15", "Never smoker."],
    ["003", 55, "2020-06-15", "Current smoker, 20-30 pack-years."],
]
STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])"


def label(project, name, *options):
    done = project.command("label", "notes.csv", f"--labeller={name}", f"--out={name}.html", *options)
    assert done.status == 0, done.text
    return f"{name}.html"


def answer(page, file, typed):
    for name, text in typed.items():
        go_to(page, file, name)
        keys(page, text)


def test_smoking_is_labelled_twice_adjudicated_and_scored(smoking, visit):
    save("notes.csv", SMOKING_NOTES)
    first, second = label(smoking, "Aaa"), label(smoking, "Bbb")
    page = visit(first)
    answer(page, first, {"002": "3", "001": "2120\n1201"})
    page.reload()
    assert (page.inner_text("#progress"), page.inner_text("#state")) == ("1 of 3 labelled", "unfinished")
    page.fill("[name=quit_date]", "2010")
    keys(page, "\n1")
    select_words(page, "20 pack-years")
    page.click("#quote")
    answer(page, first, {"003": "1320\n30\n1"})
    download(page, "#export", "a.csv")

    page = visit(second)
    assert page.inner_text("#progress") == "0 of 3 labelled"
    answer(page, second, {"001": "2125\n12010\n1", "002": "3", "003": "1320\n30\n1"})
    download(page, "#export", "b.csv")

    assert smoking.command("agree", "a.csv", "b.csv", "--out=agreed").status == 0
    page = visit("agreed/adjudicate.html")
    assert page.inner_text("#progress") == "0 of 1 settled"
    assert page.inner_text("#opinions tr").split() == ["pack_years", "20", "25"]
    assert page.locator("#note mark").all_inner_texts() == ["20 pack-years"]
    page.keyboard.press("Alt+A")
    page.fill("#adjudicator", "Ccc")
    final = rows_of(download(page, "#export", "final.csv"))
    assert [final[name]["pack_years"] for name in ("001", "002", "003")] == ["20", "0", "25"]
    assert (final["001"]["evidence"], final["001"]["labelled_by"]) == ("20 pack-years", "Aaa; Bbb")

    done = smoking.run("--provider=rules", "--gold=final.csv")
    assert (done.status, "warning" in done.err) == (0, False)
    assert smoking.scores("rules")["metrics"]["complete"]["correct"] == 3
    report = (smoking.out / "report.md").read_text("utf-8")
    assert "labelled by Aaa, Bbb" in report
    assert "1 note adjudicated by Ccc" in report
    assert "every field on 66.7%" in report

    saved = [
        list(final["001"]),
        *(row.values() for row in (final | {"001": final["001"] | {"pack_years": 21}}).values()),
    ]
    smoking.run(f"--provider=file:{save('saved.csv', [list(row) for row in saved])}", "--gold=final.csv")
    page = visit(smoking.out / "report.html")
    correct(page, "001", pack_years="21")
    page.reload()
    assert page.inner_text("#corrected") == "1 note corrected"
    assert rescored(smoking, download(page, "#download", "corrected.csv"))["complete"] == 3
    assert "1 note adjudicated by Ccc" in Path("again/report.md").read_text("utf-8")


def test_a_task_with_every_type_is_labelled_twice_adjudicated_and_scored(heart, visit):
    typed = {
        "MRN1": "55 %\n2\n122021/3/4\nZebulon's apex\naspirin; Zebulol\n",
        "MRN2": "35\n0\n312019\ndilated\nwarfarin\n",
        "MRN3": "\n\n00\n\n\n",
    }
    for name, changes in (("a", {}), ("b", {"MRN2": "36\n0\n212019\nDILATED\nwarfarin\n"})):
        page = visit(label(heart, name))
        answer(page, f"{name}.html", {"MRN1": typed["MRN1"]})
        page.reload()
        answer(page, f"{name}.html", {"MRN2": typed["MRN2"], "MRN3": typed["MRN3"]} | changes)
        download(page, "#export", f"{name}.csv")
    heart.command("agree", "a.csv", "b.csv", "--out=agreed")
    page = visit("agreed/adjudicate.html")
    assert page.locator("#opinions th").all_inner_texts() == ["lvef", "regurgitation"]

    download(page, "#export", "early.csv")
    assert "scores without them will be too high" in page.inner_text("#message")
    assert "scores may be too high" in heart.saved(KEY, "--gold=early.csv", "--labelled-only").err
    assert "leaves out 1 note on which" in (heart.out / "report.md").read_text("utf-8")

    page.keyboard.press("Escape")
    keys(page, "35\n\n3")
    download(page, "#export", "final.csv")
    assert heart.saved(KEY, "--gold=final.csv").status == 0
    assert set(heart.right().values()) == {3}

    heart.saved(
        [KEY[0], ["MRN1", 30, *KEY[1][2:6], "Zebulon's apex is thin", KEY[1][7]], *KEY[2:]],
        "--gold=final.csv",
    )
    assert heart.right()["complete"] == 2
    page = visit(heart.out / "report.html")
    assert "No evidence" not in page.inner_text(".source")
    assert page.inner_text(".note .here") == "55"
    correct(page, "MRN1", lvef="30", finding="Zebulon's apex is thin")
    assert "Zebulon" not in page.evaluate(STORED)
    assert "a reload loses 1 correction" in page.inner_text("#unkept")
    assert set(rescored(heart, download(page, "#download", "corrected.csv")).values()) == {3}


def test_keys_that_never_differ_give_the_final_one_at_once(heart, visit):
    heart.command("agree", "gold.csv", str(save("other.csv", KEY[:3])), "--out=agreed")
    final = rows_of(download(visit("agreed/adjudicate.html"), "#export", "final.csv"))
    assert [row["labelled_by"] for row in final.values()] == ["gold; other", "gold; other", "gold"]
    heart.saved(KEY, "--gold=final.csv")
    assert heart.right()["complete"] == 3


def test_enter_alone_moves_through_the_notes_and_only_finished_ones_are_exported(smoking, visit):
    page = visit(label(smoking, "a"))
    keys(page, "3\n46\n2")
    assert (page.input_value("#place"), page.inner_text("#progress")) == ("3", "2 of 4 labelled")
    rows = rows_of(download(page, "#export", "a.csv"))
    assert [row["smoking_status"] for row in rows.values()] == ["never", "unknown"]
    assert "Left out, as not yet labelled: 2" in page.inner_text("#message")


def test_no_word_of_a_note_is_stored_and_all_of_them_come_back(heart, visit):
    page = visit(label(heart, "a"))
    go_to(page, "a.html", "MRN1")
    page.fill("[name=finding]", "Zebulon's apex")
    page.fill("#comment", "is ZEBULON's zebulon thin?")
    page.keyboard.press("Alt+L")
    keys(page, "apex")
    page.keyboard.press("Alt+S")
    page.keyboard.press("Alt+U")
    kept = page.evaluate(STORED) + Path(download(page, "#save", "work.json")).read_text("utf-8")
    assert [word for word in ("zebulon", "apex", "thin", "mrn1") if word in kept.lower()] == []
    page.reload()
    assert page.input_value("[name=finding]") == "Zebulon's apex"
    assert page.input_value("#comment") == "is ZEBULON's zebulon thin?"
    assert page.inner_text("#quotes q") == "Zebulon's apex is thin."
    assert page.is_checked("#unsure")


def test_with_no_storage_work_moves_by_file_and_only_to_its_own_labeller(smoking, visit):
    no_storage = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied'); }})"
    page = visit(label(smoking, "a", "--sample=2"), no_storage)
    assert page.is_visible("#unkept")
    keys(page, "3")
    download(page, "#save", "work.json")
    Path("damaged.json").write_text(Path("work.json").read_text("utf-8")[:-9], encoding="utf-8")
    larger = visit(label(smoking, "a", "--force"))
    for page, file, said, progress in (
        (visit(label(smoking, "b")), "work.json", "the work of a", "0 of 4"),
        (larger, "damaged.json", "Not loaded", "0 of 4"),
        (larger, "work.json", "Notes loaded: 1", "1 of 4"),
    ):
        page.set_input_files("#file", file)
        page.wait_for_selector(f"#message:has-text('{said}')")
        assert page.inner_text("#progress").startswith(progress)


def test_two_tabs_keep_each_others_work(smoking, visit):
    first, second = visit(label(smoking, "a")), visit("a.html")
    keys(first, "3")
    second.wait_for_selector("#progress:has-text('1 of 4')")
    second.click("#next")
    keys(second, "3")
    first.wait_for_selector("#progress:has-text('2 of 4')")


def test_text_stays_text_on_the_page_and_in_the_export(smoking, visit):
    save("notes.csv", [["patient_id", "progress_note"], ["=A1<b>", HOSTILE]])
    smoking.command("label", "notes.csv", "--labeller=@<i>x", "--out=a.html")
    page = visit("a.html")
    assert (page.inner_text("#note"), page.inner_text("h1")) == (HOSTILE, "Label smoking: @<i>x")
    keys(page, "3")
    page.fill("#comment", "-2+3")
    select_words(page, "=1+1 $data &amp; \"'")
    page.click("#quote")
    row = rows_of(download(page, "#export", "a.csv"))["'=A1<b>"]
    assert (row["comment"], row["labelled_by"]) == ("'-2+3", "'@<i>x")
    assert row["evidence"] == "'=1+1 $data &amp; \"'"
    assert smoking.run("--provider=rules", "--gold=a.csv").status == 0


def exported(page, form, answers):
    """Writes key.csv from those that the editor accepts, and returns their values."""
    values, text = page.evaluate(
        """(given) => {
          const [form, all] = JSON.parse(given);
          const rows = all.map((each) => FieldEditor.evaluate(form, each, null))
            .filter((each) => each.complete);
          const cells = rows.map((row, at) => [at, ...form.fields.map((name) => row.values[name])]);
          const text = FieldEditor.csv([["patient_id", ...form.fields], ...cells]);
          return [JSON.stringify(rows.map((row) => row.values)), text];
        }""",
        json.dumps([form, answers]),
    )
    Path("key.csv").write_bytes(text.encode())
    return json.loads(values)


def test_what_the_smoking_form_derives_is_what_normalize_does(smoking, visit):
    form = msgspec.to_builtins(SMOKING.form(tuple(SMOKING.fields)))
    typed = {
        "pack_years": ["0", "12.5"],
        "pack_years_lower": ["0.25", "10.01"],
        "pack_years_upper": ["0.5", "20", "20.5"],
        "quit_date": [None, "2010", "2010-03", "2010-03-01"],
    }
    options = {each["name"]: typed.get(each["name"]) or each["values"] for each in form["questions"]}
    answers = [dict(zip(options, each, strict=True)) for each in itertools.product(*options.values())]
    page = visit(label(smoking, "a"))
    values = exported(page, form, answers)
    key = load_key(Path("key.csv"), None, ReadOptions(SMOKING))
    assert len({json.dumps(each) for each in values}) > 200
    assert [row.key for row in key.rows.values()] == values == list(map(SMOKING.normalize, values))
    assert key.warnings == ()
    # An adjudicator who takes a row gets it back whole.
    again = "([form, rows]) => JSON.stringify(rows.map((row) => FieldEditor.answersOf(form, row)))"
    assert exported(page, form, json.loads(page.evaluate(again, [form, values[::7]]))) == values[::7]


def test_whatever_the_page_accepts_is_read_back_as_the_same_value(heart, visit):
    numbers = "5 -1.5 −2 +3 1.234 1,5 1,234 1e3 1e999 .5 5. 55% ５ 2² 0x10 9007199254740993"
    dates = "2020 2020-2 2020-02-29 2021-02-29 1899 9999 03/04/2020 1905-07-01 2020-00"
    texts = 'abc none N/A - #REF! =1+1 a;b; a;none [x] ["a;b"] a|b a\u200bb'
    typed = [*f"{numbers} {dates} {texts}".split(), "1 000", 'é, "q"', "  "]
    page, task = visit(label(heart, "a")), find_task(Path("task.toml"))
    accepted = {}
    for name in ("lvef", "stents", "studied", "finding", "drugs"):
        form = msgspec.to_builtins(task.form([name]))
        accepted[name] = [each[name] for each in exported(page, form, [{name: text} for text in typed])]
        key = load_key(Path("key.csv"), None, ReadOptions(task))
        assert [row.key[name] for row in key.rows.values()] == accepted[name]
    assert accepted["stents"] == [5, -2, 3, 1000, 5, 5, 2020, 1899, 9999]
    assert accepted["studied"] == ["2020", "2020-02", "2020-02-29"]


def test_a_bad_value_is_named_as_it_is_typed_and_holds_the_note_back(smoking, visit):
    page = visit(label(smoking, "a"))
    keys(page, "2330\n20\n")
    assert page.inner_text(".wrong .problem") == "It must be above 30."
    page.fill("[name=pack_years_upper]", "40")
    keys(page, "\n12021\n")
    assert page.inner_text(".wrong .problem") == "That is after the visit, 2020-06-15."
    assert page.inner_text("#state") == "unfinished"
    assert set(data_of("a.html")["notes"][0]) == {"id", "patient_id", "text", "inputs", "digest"}

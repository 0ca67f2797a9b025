"""An answer key corrected in a report's error browser."""

import gzip
import json
from pathlib import Path

from support.labelling import correct, data_of, download, rescored, rows_of
from support.task_project import KEY, NOTES
from support.their_files import changed, save

RANGED = [
    "patient_id TOB pack_years_min pack_years_max quit_year_min quit_year_max uspstf2021 site".split(),  # noqa: SIM905
    ["MRN0001", 2, 5, 10, 2009, 2011, "not_eligible", "=north"],
    ["MRN0002", 2, 18, 22, 2009, 2011, "eligible|not_eligible", 'south, "é"'],
    ["MRN0003", 2, 20, 20, 2010, 2010, None, None],
    ["MRN0004", 1, None, None, None, None, None, "east"],
]


def key_rows(folder):
    records = map(json.loads, gzip.decompress((folder / "records.jsonl.gz").read_bytes()).splitlines())
    return [(each["key"], each["accepted"], each["audit"]["site"]) for each in records]


def test_a_correction_replaces_its_range_and_decision_and_leaves_all_else(smoking, visit):
    save("gold.csv", RANGED)
    how = ["--column=smoking_status=TOB", "--codes=smoking_status=1:current,2:former", "--encoding=utf-8"]
    assert smoking.run("--provider=rules", *how).status == 0
    page = visit(smoking.out / "report.html")
    correct(page, "MRN0004", pack_years="3")
    page.click(".undo")
    correct(page, "MRN0001", pack_years="20")
    right = rescored(smoking, download(page, "#download", "corrected.csv"))
    assert (right["complete"], right["uspstf2021"]) == (3, 3)
    before, after = key_rows(smoking.out), key_rows(Path("again"))
    assert after[1:] == before[1:]
    assert after[0][1:] == ({"pack_years": [20, 20], "quit_year": [2009, 2011]}, "=north")
    assert rows_of("corrected.csv")["MRN0001"]["correction_comment"] == "pack_years from 7.5 to 20"


def test_a_private_page_holds_no_answer_key_and_says_what_to_do(smoking, visit):
    smoking.notes(2, "Never smoker.")
    smoking.run("--provider=rules", "--private")
    page = visit(smoking.out / "report.html")
    assert (page.locator(".opened").count(), page.locator(".edit").count()) == (1, 0)
    assert "Correct your own file" in page.inner_text("#errors")
    assert "MRN" not in page.content()


def test_the_answer_key_of_newborns_keeps_their_age(heart):
    save("notes.csv", changed(NOTES, age=[0, 0, 0]))
    assert heart.saved(changed(KEY, stents=[9, 0, None])).status == 0
    assert dict(data_of(heart.out / "report.html")["answer_key"]["columns"])["age"] == [0, 0, 0]

"""Vignette files as people save them, the bundled set, the sample and the download."""

import csv
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import openpyxl
import pytest
from support.symptomcheck_runs import vignette, write_vignettes

from smoking_eval import InputError, bundled
from smoking_eval.files.hashing import digest
from smoking_eval.suites.symptomcheck import downloads, offline
from smoking_eval.suites.symptomcheck.vignette_files import read_vignettes
from smoking_eval.suites.symptomcheck.vignettes import sample

ROWS = [
    {**vignette(0, "Ménière disease"), "presentation": 'Spins; "whirls",\nand falls'},
    vignette(1, "Gout"),
]
GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
CONTENT = "".join(json.dumps(row) + "\n" for row in ROWS).encode()


def read(path, warned=0):
    warnings = []
    vignettes = read_vignettes(Path(path), warnings.append)
    assert len(warnings) == warned, warnings
    return vignettes


def delimited(grid, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(grid)
    return stream.getvalue()


def workbook():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Cases")
    for row in GRID:
        sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(json.dumps(ROWS, indent=2).encode("utf-16"), id="one list in UTF-16"),
        pytest.param(b"\xef\xbb\xbf" + CONTENT.replace(b"\n", b"\r\n\r\n"), id="Notepad"),
        pytest.param(
            delimited([["Our cases"], [], *GRID, [""] * 4], ";").encode("cp1252"), id="European Excel"
        ),
        pytest.param(
            delimited(
                [["Diagnosis", "DEMOGRAPHICS ", "Chief complaint", "Presentation"], *GRID[1:]]
            ).encode(),
            id="typed header",
        ),
        pytest.param(workbook(), id="xlsx"),
    ],
)
def test_every_way_of_saving_gives_the_same_vignettes_and_cassette_names(content, request):
    Path("saved").write_bytes(content)
    is_windows_1252 = request.node.callspec.id == "European Excel"
    assert read("saved", warned=is_windows_1252) == read(write_vignettes(ROWS))
    assert read("saved", warned=is_windows_1252)[0].diagnosis == "Ménière disease"


def test_age_and_sex_can_stand_for_demographics():
    row = {"diagnosis": "Gout", "age": 50, "sex": "M", "symptoms": ["toe", "heat"], "family_history": "-"}
    (only,) = read(write_vignettes([row]))
    assert (only.demographics, only.history) == ("age 50, sex M", {"symptoms": "toe, heat"})


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (vignette(0, " "), "correct_diagnosis is empty"),
        ({**vignette(0, "Gout"), "demographics": None}, "demographics (or age and sex) is empty"),
        ({"correct_diagnosis": "Gout", "demographics": "man"}, "the patient has nothing to tell"),
        ({**vignette(0, "Gout"), "Diagnosis": "Flu"}, "correct_diagnosis is given twice"),
        ({**vignette(0, "Gout"), "history": "x" * 50_001}, "the vignette is longer than the limit"),
        (vignette(0, "x" * 301), "correct_diagnosis is longer than the limit"),
        ("text", "not a JSON object"),
    ],
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(InputError) as raised:
        read(write_vignettes([vignette(1, "Flu"), row]))
    assert f"v.jsonl, line 2: {cause}" in str(raised.value)


def test_a_file_with_no_diagnoses_says_what_it_has():
    with pytest.raises(InputError, match="no correct_diagnosis column; found: answer, demographics"):
        read(write_vignettes([{"answer": "Gout", "demographics": "man"}]))


def test_too_many_vignettes_are_refused():
    Path("many.csv").write_text("diagnosis,age,history\n" + "Gout,1,toe\n" * 50_001, encoding="utf-8")
    with pytest.raises(InputError, match="limit of 50,000 vignettes"):
        read("many.csv")


def test_the_bundled_vignettes_are_marked_and_give_nothing_away():
    file = bundled.DATA / "vignettes.jsonl"
    assert [json.loads(line)["source"] for line in file.read_bytes().splitlines()] == ["model-written"] * 20
    for each in read(file):
        assert not offline.mentions(" ".join([each.demographics, *each.history.values()]), each.diagnosis)


def test_the_sample_follows_the_seed(run):
    vignettes = read(write_vignettes(vignette(number, "Gout") for number in range(50)))
    chosen = [each.index for each in sample(vignettes, 3, 7)]
    # Pinned: another draw in a later release would make users pay again.
    assert chosen == [22, 32, 44]
    assert f"Vignette indices (seed 7): {chosen}" in run("--num_vignettes=3", "--seed=7", "--dry-run").out
    assert str(chosen) not in run("--num_vignettes=3", "--dry-run").out


@pytest.fixture
def mirror(monkeypatch):
    """Serves our own vignettes, under avey's name and with their own checksum."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            host.paths.append(self.path)
            self.send_response(host.status)
            self.end_headers()
            self.wfile.write(host.content)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        host.paths, host.status, host.content = [], 200, CONTENT
        source = downloads.SOURCES["avey"]
        monkeypatch.setitem(
            downloads.SOURCES, "avey", downloads.Source(source.folder, source.file, digest(CONTENT))
        )
        monkeypatch.setenv("SMOKING_EVAL_VIGNETTES_URL", f"http://127.0.0.1:{host.server_port}/")
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()


def test_a_set_is_downloaded_once_from_its_pinned_commit_and_again_if_damaged(run, mirror):
    assert run("--file=avey").status == run("--file=Avey", "--record-mode=none").status == 0
    assert mirror.paths == [
        "/medaks/medask-benchmarks/36c80b44fee77da271d97d38c43e49926dc95b8e"
        "/symptomcheck_bench/vignettes/avey_vignettes.jsonl"
    ]
    cached = Path("cache/avey_vignettes.jsonl")
    cached.write_bytes(CONTENT[:-5])
    assert run("--file=avey", "--record-mode=none").status == 0
    assert (len(mirror.paths), cached.read_bytes()) == (2, CONTENT)


@pytest.mark.parametrize(
    ("status", "content", "cause"), [(200, CONTENT + b"\n", "another SHA-256"), (404, b"", "status 404")]
)
def test_a_bad_download_is_not_kept(run, server, mirror, status, content, cause):
    mirror.status, mirror.content = status, content
    outcome = run("--file=avey")
    assert (outcome.status, server.requests, Path("cache").exists()) == (4, [], False)
    assert cause in outcome.err


def test_offline_the_message_says_where_to_put_the_file(run, tmp_path):
    outcome = run("--file=agentclinic")
    assert outcome.status == 4
    assert f"save it as {tmp_path / 'cache' / 'agentclinic_medqa.jsonl'}" in outcome.err
    assert "AgentClinic/b6570edefb940857a7c334350656b29f9d984f24/agentclinic_medqa.jsonl" in outcome.err

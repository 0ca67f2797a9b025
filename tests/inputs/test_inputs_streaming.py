"""A file that is read a part at a time gives what it gives when read whole."""

import dataclasses
import gzip
import io
import sys
import tracemalloc
from pathlib import Path

import pytest
from support.smoking import READ
from support.their_files import as_csv, as_jsonl, save

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import BadRow, stream_notes
from smoking_eval.files import large

HEADER = ["note_id", "mrn", "visit_date", "text"]
# Only the last date shows that the day comes first.
ROWS = [HEADER, *([n, n // 3, "03/04/2020", f'Café {n}, "well".\nSmokes.'] for n in range(300))]
ROWS += [[7, 2, "03/04/2020", "Again"], [301, 9, "03/04/2020", ""], [302, 9, "soon", "Well"]]
ROWS += [[303, 9, "25/04/2020", "Last – one"]]
PIECES = [["note_id", "line", "text"], *([n, line, f" part {line}"] for line in (2, 1) for n in range(200))]


@pytest.fixture
def in_parts(desk, monkeypatch):
    return lambda: monkeypatch.setattr(large, "PART", 2001)


def read(name, options=READ):
    said = []
    return list(stream_notes(Path(name) if name else None, options, said.append)), said


@pytest.mark.parametrize(
    "content",
    [
        as_csv(ROWS).encode("utf-8-sig"),
        ("sep=;\r\n" + as_csv(ROWS, ";", "\r\n")).encode("utf-16"),
        as_csv(ROWS, "\t", "\r").replace("\n", "\r").encode(),
        as_csv(ROWS[:-1]).encode() + as_csv(ROWS[-1:]).encode("cp1252"),
        gzip.compress(as_csv([*ROWS[:100], HEADER, *ROWS[100:]]).encode()),
        as_jsonl(ROWS).encode() + b'not JSON\n{"note_id": 400, "mrn": 1, "text": "Well", "age": 60}',
        as_csv(PIECES).encode(),
        ("id\ttext\n" + "".join(f"{n}\tWell today\n" for n in range(300)) + '300\t"Well" he says\n').encode(),
    ],
    ids=["csv", "utf-16", "cr", "late-1252", "joined-gzip", "jsonl", "pieces", "unquoted"],
)
def test_parts_give_what_the_whole_gives(in_parts, content):
    whole, said = read(save("notes.dat", content))
    in_parts()
    rows, said_in_parts = read("notes.dat")
    assert len(rows) >= 200
    assert [row for row in rows if not isinstance(row, BadRow)] == [
        row for row in whole if not isinstance(row, BadRow)
    ]
    assert (set(rows), said_in_parts) == (set(whole), said)


def test_bad_rows_are_yielded_with_their_place_and_cause(in_parts, monkeypatch):
    in_parts()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(as_csv(ROWS).encode()), "utf-8"))
    rows, _ = read(None)
    assert rows[0].encounter_date.isoformat() == "2020-04-03"
    assert [(row.place, row.cause[:36], row.patient_id) for row in rows if isinstance(row, BadRow)] == [
        ("standard input, row 302", 'note_id "7" is a duplicate of row 9', "2"),
        ("standard input, row 303", "text is empty", "9"),
        ("standard input, row 304", 'visit_date "soon" is not a date; wri', "9"),
    ]


def test_a_named_encoding_holds_from_the_first_row(in_parts):
    in_parts()
    content = as_csv(ROWS[:-1]).encode() + as_csv(ROWS[-1:]).encode("mac-roman")
    rows, _ = read(save("notes.csv", content), dataclasses.replace(READ, encoding="mac-roman"))
    assert (rows[0].text[:5], rows[-1].text) == ("Caf√©", "Last – one")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_csv(ROWS[:-1]), "--date-order"),
        (as_csv([*ROWS, [304, 9, "04/25/2020", "Well"]]), "--date-order"),
        (as_csv(ROWS) + '304,9,,"never closed\n', "a quote is not closed"),
        (gzip.compress(as_csv(ROWS).encode())[:-30], "cut short"),
        (
            "mrn,pat_id,text\n" + "".join(f"{n},{n % 299},Well today\n" for n in range(300)),
            "--column patient_id",
        ),
    ],
    ids=["ambiguous", "both-orders", "quote", "gzip", "rivals"],
)
def test_a_fault_of_the_whole_file_is_refused_before_the_first_note(in_parts, content, cause):
    in_parts()
    with pytest.raises(InputError, match=cause):
        stream_notes(Path(save("notes.csv", content)), READ)


def test_memory_does_not_grow_with_the_file(desk, monkeypatch):
    monkeypatch.setattr(large, "PART", 50_000)

    def peak(notes):
        path = Path(save("notes.csv", "id,text\n" + "".join(f"{n},{'Well. ' * 50}\n" for n in range(notes))))
        tracemalloc.start()
        try:
            assert sum(1 for _ in stream_notes(path, READ)) == notes
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(5000) < 1.5 * peak(500)

"""Bytes become the text that was saved, or a message names --encoding."""

import io
import json
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.their_files import KEY, NOTES, as_csv, changed, save

from smoking_eval.cli import main
from smoking_eval.files.text import decode

NOTE = "She doesn’t smoke."
MAC_NOTES = as_csv(changed(NOTES, progress_note=[NOTE] * 4)).encode("mac-roman")
WARNING = "read as Windows-1252"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("½ ppd × 30 y")
def test_utf_8_is_read_exactly_whatever_the_option(text):
    for saved_as in ("utf-8", "utf-8-sig", "utf-16"):
        assert decode(text.encode(saved_as), "file") == text
        assert decode(text.encode(saved_as), "file", "mac-roman") == text


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["Quit ’09", "½ ppd × 30 y", "café"])
def test_a_short_note_is_read_exactly(text, saved_as):
    assert decode(text.encode(saved_as), "file") == text


@pytest.mark.parametrize("encoding", [None, "cp1252"])
def test_a_pasted_byte_leaves_the_rest_of_a_utf_8_file_alone(encoding):
    assert decode("½ ppd, caf".encode() + b"\xe9", "file", encoding) == "½ ppd, café"


@pytest.mark.parametrize("role", ["notes", "key", "predictions"])
def test_a_file_read_as_windows_1252_gets_a_warning_until_the_encoding_is_named(desk, role):
    table = {role: as_csv(changed(NOTES if role == "notes" else KEY, site=["Genève"] * 4)).encode("cp1252")}
    (warning,) = (line for line in desk.score(**table).said.splitlines() if WARNING in line)
    assert f"{role}: " in warning
    assert "--encoding" in warning
    assert WARNING not in desk.score("--encoding=windows-1252", **table).said


@pytest.mark.parametrize("source", ["notes.csv", "table.txt", "folder/1.txt", "folder", "-"])
def test_extract_takes_the_encoding_for_every_source(desk, capsys, monkeypatch, source):
    save("notes.csv", MAC_NOTES)
    save("table.txt", MAC_NOTES)
    for name in "12":
        save(f"folder/{name}.txt", NOTE.encode("mac-roman"))

    def extract(*options):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(NOTE.encode("mac-roman")), "utf-8"))
        assert main(["extract", source, "--format=jsonl", *options]) == 0
        return capsys.readouterr()

    assert extract().err.count(WARNING) == 1
    named = extract("--encoding=mac-roman")
    assert WARNING not in named.err
    assert {json.loads(line)["smoking_status"] for line in named.out.splitlines()} == {"never"}


def test_report_reads_the_files_as_the_run_did(desk, capsys):
    key = as_csv(changed(KEY, site=["Besançon"] * 4)).encode("mac-roman")  # ç is no byte of Windows-1252
    assert desk.score("--encoding=macintosh", notes=MAC_NOTES, key=key).right() == 4
    assert json.loads(Path("out/manifest.json").read_bytes())["dataset"]["encoding"] == "mac-roman"
    assert main(["report", "--out=out", "--no-plots"]) == 0
    assert main(["report", "--out=out", "--no-plots", "--gold=key"]) == 0
    assert "Windows-1252" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "notes", "cause"),
    [
        (["--encoding=klingon"], NOTES, "must name a text encoding"),
        (["--encoding=base64"], NOTES, "must name a text encoding"),
        (["--encoding=ascii"], MAC_NOTES, "notes: this is not text in UTF-8, UTF-16 or --encoding=ascii"),
        ([], "id,text\n001,Besançon".encode("mac-roman"), "pass --encoding=NAME"),
        ([], as_csv(NOTES).encode("utf-16")[:-1], "notes: this is not text"),
    ],
    ids=["unknown", "not for text", "wrong", "needed", "cut short"],
)
def test_an_encoding_that_does_not_fit(desk, options, notes, cause):
    assert cause in desk.refusal(*options, notes=notes)

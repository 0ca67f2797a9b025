"""Files as people save them, files that are wrong, and files that are hostile."""

import codecs
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.i2b2_files import NOTE, Corpus, fact, span, tag, xml

from smoking_eval import InputError
from smoking_eval.suites.i2b2.documents import read_document

DATE = [span("DATE", 22, 32)]


@pytest.fixture
def corpus(tmp_path, capsys):
    return Corpus(tmp_path, capsys)


def refused(ran, *words):
    assert (ran.status, ran.out) == (4, "")
    assert all(word in ran.err for word in words), ran.err


def test_read_document_gives_text_and_top_level_tags(corpus):
    path = corpus.write("a.xml", xml([f'<smoker Status="Past">{fact()}</smoker>']))
    assert read_document(path) == (NOTE, (("SMOKER", {"status": "Past"}),))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: codecs.BOM_UTF8 + text.replace("UTF-8", "ISO-8859-1").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.replace("UTF-8", "UTF-16").encode("utf-16-be"),
        lambda text: (
            text.replace("UTF-8", "windows-1252").replace("🙂", "]]>&#x1F642;<![CDATA[").encode("cp1252")
        ),
        lambda text: text.replace("<root>", "<!DOCTYPE root><!-- note --><root>").encode(),
    ],
)
def test_offsets_hold_however_the_file_is_saved(corpus, save):
    text = "\nCafé 🙂 – seen\nby Zoë Hart\n"
    name = [tag("NAME", TYPE="DOCTOR", start=18, end=26, text="Zoë Hart")]
    corpus.add(name, None, text=text).write(
        "system/100-01.xml", save(xml([*name, span("AGE", 18, 21)], text))
    )
    ran = corpus.score("phi", "--errors")
    assert (ran.counts("Strict"), ran.err) == ((1, 1, 0), "")
    assert ran.systems[""]["errors"][0]["text"] == "Zoë"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        (xml(DATE)[:-9], "malformed XML"),
        (xml(["<DATE text='A & B' />"]), "line 5"),
        (xml(DATE, "é").encode("cp1252"), "not UTF-8"),
        (xml(DATE).replace("UTF-8", "no-such"), "malformed XML"),
        (xml(DATE).replace("UTF-8", "shift_jis"), "malformed XML"),
        ("<root><TEXT>a</TEXT></root>", "0 TAGS"),
        ("<root><TEXT>a</TEXT><TAGS/><TAGS/></root>", "2 TAGS"),
        ("<root><TEXT>a<b/>c</TEXT><TAGS/></root>", "CDATA"),
        ("<root><TAGS/></root>", "TEXT is missing"),
        (xml(DATE, NOTE.replace("61", "62")), "first at offset 14"),
        (xml(DATE, NOTE + "\n"), f"first at offset {len(NOTE)}"),
        (xml([tag("DATE", id="P7", TYPE="DATE", start="x", end=3)]), 'id="P7" start="x"'),
        (xml([tag("DATE", TYPE="DATE")]), "whole numbers"),
        (xml([span("DATE", 5, 3)]), "start <= end"),
        (xml([span("DATE", -1, 3)]), "0 <= start"),
        (xml(DATE, "x" * 5_000_000), "limit of 5 MB"),
        (xml(["<a>" * 60_000, "</a>" * 60_000]), "limit of 100,000"),
        (xml([span("DATE", start, 200_000) for start in range(3)], "a " * 100_000), "limit of 500,000"),
    ],
    ids=lambda value: value if len(value) < 25 else "file",
)
def test_a_bad_file_is_named_with_its_cause(corpus, content, cause):
    path = corpus.add(DATE, None).write("system/100-01.xml", content)
    refused(corpus.run("phi"), str(path), cause)


def test_every_bad_file_is_named_at_once(corpus):
    corpus.add(DATE, DATE).add(DATE, DATE, "100-02")
    paths = [
        corpus.write(name, "<") for name in ("gold/100-01.xml", "system/100-01.xml", "system/100-02.xml")
    ]
    refused(corpus.run("phi"), *map(str, paths))


def test_cr_needs_no_text_but_warns_of_another(corpus):
    corpus.add([fact()], None).write("system/100-01.xml", f"<root><TAGS>{fact()}</TAGS></root>")
    ran = corpus.score("cr")
    assert (ran.counts("Total"), ran.err) == ((1, 0, 0), "")
    path = corpus.write("system/100-01.xml", xml([fact()], "Another note"))
    assert f"{path}: TEXT differs" in corpus.run("cr").err


@pytest.mark.parametrize(
    ("track", "odd", "warning", "counts"),
    [
        ("cr", tag("SMOKING", status="past"), "<SMOKING> is not an i2b2 tag", (0, 0, 0)),
        ("cr", tag("SMOKER", status="former"), "'former' is not one of", (0, 1, 0)),
        ("cr", tag("CAD", indicator="event"), "has no `time`", (0, 1, 0)),
        ("cr", tag("MEDICATION", time="after DCT"), "has no `type1`", (0, 1, 0)),
        ("cr", fact(time="before DCT "), "'before dct ' is not one of", (0, 1, 0)),
        ("phi", tag("DATE", kind="DATE", start=0, end=3), "has no `TYPE`", (0, 1, 0)),
        ("phi", tag("AGE", TYPE="AGE", start=14, end=16, text="61"), "does not point at", (0, 1, 0)),
        ("phi", span("AGE", 50, 99), "does not point at", (0, 1, 0)),
    ],
)
def test_a_doubtful_tag_is_pointed_out(corpus, track, odd, warning, counts):
    ran = corpus.add([], [odd]).score(track)
    assert ran.counts("Total" if track == "cr" else "Strict") == counts
    assert f"warning: {corpus.system / '100-01.xml'}: " in ran.err
    assert warning in ran.err


def test_files_of_the_other_track_are_refused(corpus):
    refused(corpus.add(DATE, DATE).run("cr"), str(corpus.gold), "no `cr` tags")
    refused(corpus.add([fact()], [fact()]).run("phi"), "no `phi` tags")


@pytest.mark.parametrize(
    "name",
    ["system/notes.xml", "system/100_02.xml", "system/100-2.xml", "gold/x100-02.xml", "gold/101-001.xml"],
)
def test_a_bad_file_name_is_refused(corpus, name):
    path = corpus.add(DATE, DATE).write(name, xml(DATE))
    refused(corpus.run("phi"), f"{path}: bad file name")


def test_extra_files_are_named_and_not_scored(corpus):
    corpus.add(DATE, DATE).write("system/._100-01.xml", b"\0\5")
    extras = [corpus.write(name, xml(DATE)) for name in ("system/100-02.txt", "system/200-01.xml")]
    ran = corpus.score("phi")
    assert ran.counts("Strict") == (1, 0, 0)
    assert [line.split(": ")[1] for line in ran.err.splitlines()] == list(map(str, extras))


def test_paths_that_pair_nothing_are_refused(corpus):
    refused(corpus.add(DATE, None).run("phi"), str(corpus.system), "cannot be read")
    corpus.system.mkdir()
    refused(corpus.run("phi"), str(corpus.system), "no .xml files")
    path = corpus.write("system/200-01.xml", xml(DATE))
    refused(corpus.run("phi"), str(path), "no gold file")
    refused(corpus.command("phi", path, corpus.gold / "100-01.xml"), str(path), "no gold file")
    corpus.write("gold/100-01copy.xml", xml(DATE))
    refused(corpus.run("phi"), "100-01copy.xml: a second gold file")


def with_doctype(doctype):
    return f"<!DOCTYPE root {doctype}><root><TEXT>&e;</TEXT><TAGS/></root>"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_entity_expansion_is_refused(corpus, encoding):
    levels = "".join(f'<!ENTITY e{level or ""} "{f"&e{level + 1};" * 10}">' for level in range(9))
    content = with_doctype(f'[{levels}<!ENTITY e9 "ha">]').encode(encoding)
    path = corpus.add(DATE, None).write("system/100-01.xml", content)
    refused(corpus.run("phi"), str(path), "entities")


@pytest.mark.parametrize(
    "doctype", ['[<!ENTITY e SYSTEM "{}">]', '[<!ENTITY % p SYSTEM "{}"> %p;]', 'SYSTEM "{}"']
)
def test_external_entities_are_never_resolved(corpus, doctype):
    corpus.add([fact()], [fact()])
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        local = corpus.write("local.txt", "kept private").as_uri()
        for address in (local, f"http://127.0.0.1:{server.getsockname()[1]}/"):
            path = corpus.write("gold/100-01.xml", with_doctype(doctype.format(address)))
            ran = corpus.run("cr")
            refused(ran, str(path), "entities")
            assert "kept private" not in ran.err
        with pytest.raises(BlockingIOError):
            server.accept()


@given(st.integers(0, 200), st.integers(0, 9), st.binary(max_size=6))
def test_damage_gives_a_document_or_a_message(tmp_path_factory, at, lost, noise):
    path = tmp_path_factory.getbasetemp() / "damaged.xml"
    whole = xml(DATE).encode()
    path.write_bytes(whole[:at] + noise + whole[at + lost :])
    try:
        outcome = f"{path}: {read_document(path)}"
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(f"{path}: ")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smoking_eval.extraction.report.names import short_names
from smoking_eval.extraction.report.page.evidence import cut_at

DEEP = "file:../saved/by/the/other/team"


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["openai:gpt", "file:a/b.csv"], ["openai:gpt", "file:a/b.csv"]),
        ([f"{DEEP}/luna/predictions.jsonl.gz"], ["file:luna"]),
        ([f"{DEEP}/luna/predictions.parquet"], ["file:luna"]),
        ([f"{DEEP}/v1/out.csv", f"{DEEP}/v2/out.csv"], ["file:v1", "file:v2"]),
        ([f"{DEEP}/out.csv", f"{DEEP}/out.tsv"], ["[1] file:out", "[2] file:out"]),
        (["python:our_package.extractors.smoking:extract"], ["python:extract"]),
        (["compatible:maker/Model-3.1-70B-Instruct"], ["Model-3.1-70B-Instruct"]),
    ],
)
def test_a_long_spec_goes_by_what_tells_it_apart(specs, names):
    assert list(short_names(specs).values()) == names


@given(st.lists(st.text("ab/:.", max_size=12), unique=True, max_size=8))
def test_no_two_providers_share_a_name(specs):
    assert len(set(short_names(specs, longest=6).values())) == len(specs)


@given(st.text("ab \n😀", min_size=20), st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2)))
def test_parts_make_up_the_note_and_mark_exactly_its_evidence(text, ends):
    spans = [tuple(sorted(pair)) for pair in ends]
    pieces = cut_at(text, spans)
    assert "".join(pieces) == text
    assert [at % 2 for at, piece in enumerate(pieces) for _ in piece] == [
        any(start <= index < end for start, end in spans) for index in range(len(text))
    ]

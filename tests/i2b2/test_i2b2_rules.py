"""Each scoring rule, on documents small enough to count by eye."""

import re

import pytest
from support.i2b2_files import Corpus, drug, fact, span, tag

RIGHT, WRONG = (1, 0, 0), (0, 1, 1)


@pytest.fixture
def corpus(tmp_path, capsys):
    return Corpus(tmp_path, capsys)


@pytest.mark.parametrize(
    ("gold", "system", "counts"),
    [
        (fact(id="A"), fact(id="B"), RIGHT),
        (fact(), fact("cad", "MENTION", "BEFORE dct"), RIGHT),
        (fact(), tag("CAD", Time="before DCT", INDICATOR="mention"), RIGHT),
        (fact(), fact() + fact(), RIGHT),
        (fact(start=1, end=4), fact(start=9, end=12), RIGHT),
        (fact(), fact(status="past", type1="statin"), RIGHT),
        (fact()[:-2] + f">{fact(indicator='event')}</CAD>", fact(), RIGHT),
        (fact(), fact() + span("DATE", 0, 3), RIGHT),
        *((fact(name), fact(name, time="after DCT"), WRONG) for name in ("DIABETES", "CAD", "OBESE")),
        *((fact(name), fact(name, "test"), WRONG) for name in ("HYPERTENSION", "HYPERLIPIDEMIA")),
        (fact("CAD"), fact("OBESE"), WRONG),
        (drug("ARB", "diuretic"), drug("Diuretic", "arb"), RIGHT),
        (drug("statin"), drug("", "statin"), RIGHT),
        (drug("statin"), tag("MEDICATION", time="during DCT", type1="statin"), RIGHT),
        (drug("ARB", "diuretic"), drug("ARB"), WRONG),
        (drug("statin"), drug("statin", time="after DCT"), WRONG),
        (tag("SMOKER", status="past"), tag("SMOKER", status="Past", time="after DCT"), RIGHT),
        (tag("SMOKER", status="past"), tag("SMOKER", status="ever"), WRONG),
        (tag("FAMILY_HIST", indicator="present"), tag("FAMILY_HIST", start=0, end=3), RIGHT),
        (tag("FAMILY_HIST", indicator="present"), tag("FAMILY_HIST", start=-1, end=-1), WRONG),
        (tag("FAMILY_HIST", indicator="not present"), tag("FAMILY_HIST", start=-1, end=-1), RIGHT),
        (tag("FAMILY_HIST", indicator="not present"), tag("FAMILY_HIST"), RIGHT),
        (tag("FAMILY_HIST"), tag("FAMILY_HIST", indicator="not present", start=0, end=3), RIGHT),
    ],
)
def test_cr_keys(corpus, gold, system, counts):
    ran = corpus.add([gold], [system]).score("cr")
    assert (ran.counts("Total"), ran.err) == (counts, "")


def test_micro_pools_and_macro_averages(corpus):
    corpus.add([fact(), drug("a"), drug("b"), drug("c")], [fact()], "100-01")  # P 1, R 1/4
    corpus.add([fact()], [fact(), drug("a")], "100-02")  # P 1/2, R 1
    corpus.add([], [], "100-03")  # 0/0 is 0
    total = corpus.score("cr").systems[""]["sections"]["Total"]
    assert total["precision"] == pytest.approx({"macro": 1 / 2, "sd": (1 / 6) ** 0.5, "micro": 2 / 3})
    assert total["recall"] == pytest.approx({"macro": 5 / 12, "sd": (13 / 72) ** 0.5, "micro": 2 / 5})
    # The mean of the documents' F1 would be 16/45.
    assert total["f1"] == pytest.approx({"macro": 5 / 11, "micro": 1 / 2})


def test_equal_documents_have_no_spread(corpus):
    for record in range(3):
        corpus.add([fact()], [fact(), *map(drug, "abcdefghi")], f"100-0{record}")
    assert "0.1 (0.0) " in corpus.run("cr").out


def patient(*offsets):
    return [span("NAME/PATIENT", start, end) for start, end in offsets]


@pytest.mark.parametrize(
    ("gold", "system", "expected"),
    [
        (patient((0, 11)), [span("name/Patient", 0, 11)], {"Strict": RIGHT, "Token": (3, 0, 0)}),
        (patient((0, 11)), [tag("NAME", type="PATIENT", Start=0, END=11)], {"Strict": RIGHT}),
        (patient((0, 11)), patient((0, 13)), {"Strict": WRONG, "Relaxed": RIGHT, "HIPAA Relaxed": RIGHT}),
        (patient((0, 11)), patient((0, 9)), {"Relaxed": RIGHT, "Token": (2, 1, 1)}),
        (patient((0, 11)), patient((0, 14)), {"Relaxed": WRONG}),
        (patient((0, 11)), patient((0, 8)), {"Relaxed": WRONG}),
        (patient((0, 11)), patient((1, 11)), {"Relaxed": WRONG}),
        (patient((0, 11)), patient((0, 11), (0, 12)), {"Strict": (1, 1, 0), "Relaxed": RIGHT}),
        (patient((0, 11), (0, 12)), patient((0, 11), (0, 12)), {"Strict": (2, 0, 0), "Relaxed": RIGHT}),
        (patient((0, 11)), patient((0, 9), (0, 13)), {"Relaxed": RIGHT}),
        (patient((0, 11)), patient((0, 3), (4, 11)), {"Strict": (0, 2, 1), "Token": (3, 0, 0)}),
        (patient((43, 46)), patient((45, 46)), {"Token": RIGHT}),
        (patient((43, 46)), patient((43, 45)), {"Token": WRONG}),
        (
            patient((0, 7)),
            [span("NAME/DOCTOR", 0, 7)],
            {
                "Strict": WRONG,
                "Relaxed": WRONG,
                "NAME Token": (0, 2, 2),
                "HIPAA Strict": (0, 0, 1),
                "Binary Strict": RIGHT,
                "Binary Token": (2, 0, 0),
                "Binary HIPAA Strict": (0, 0, 1),
                "Binary HIPAA Token": (0, 0, 2),
            },
        ),
        (
            patient((0, 7)),
            [span("DATE", 0, 7), span("AGE", 0, 7)],
            {"Binary HIPAA Strict": RIGHT, "NAME Strict": (0, 0, 1), "DATE Token": (0, 2, 0)},
        ),
        (
            [span("PHI/OTHER", 0, 3)],
            [span("PHI/OTHER", 0, 3), fact()],
            {"Strict": RIGHT, "OTHER Strict": (0, 0, 0)},
        ),
    ],
)
def test_phi_matching(corpus, gold, system, expected):
    ran = corpus.add(gold, system).score("phi")
    assert {section: ran.counts(section) for section in expected} == expected


def test_only_ascii_makes_tokens(corpus):
    ran = corpus.add(patient((0, 5)), patient((0, 5)), text="Renée").score("phi")
    assert ran.counts("Token") == (2, 0, 0)


HIPAA = """NAME/PATIENT AGE DATE DATE/OTHER LOCATION/CITY LOCATION/STREET LOCATION/ZIP LOCATION/ORGANIZATION
CONTACT/PHONE CONTACT/FAX CONTACT/EMAIL ID/SSN ID/MEDICALRECORD ID/HEALTHPLAN ID/ACCOUNT ID/LICENSE ID/VEHICLE
ID/DEVICE ID/BIOID ID/IDNUM"""
NOT_HIPAA = """NAME/DOCTOR NAME/USERNAME PROFESSION LOCATION/HOSPITAL LOCATION/STATE LOCATION/COUNTRY
CONTACT/URL CONTACT/IPADDR OTHER ID/CITY"""


@pytest.mark.parametrize("label", HIPAA.split() + NOT_HIPAA.split())
def test_hipaa_types_and_categories(corpus, label):
    ran = corpus.add([span(label, 0, 3)], [span(label, 0, 3)]).score("phi")
    assert ran.counts("HIPAA Strict") == (label in HIPAA.split(), 0, 0)
    assert ran.counts(f"{label.partition('/')[0]} Strict") == RIGHT


def test_idnum_is_hipaa_unless_compat(corpus):
    corpus.add([span("ID/IDNUM", 51, 56)], [])
    ours, official = corpus.score("phi"), corpus.score("phi", "--compat")
    assert (ours.counts("HIPAA Strict"), official.counts("HIPAA Strict")) == ((0, 0, 1), (0, 0, 0))
    assert ours.counts("Strict") == official.counts("Strict") == (0, 0, 1)
    assert "IDNUM" in ours.err
    assert "--compat" in ours.err
    assert official.err == ""
    assert corpus.score("phi", "--filter=ID", "--invert").err == ""


def test_a_missing_file_is_missed_unless_compat(corpus):
    corpus.add([fact()], [fact()]).add([fact(), drug("statin")], None, "100-02")
    ours, official = corpus.score("cr"), corpus.score("cr", "--compat")
    assert (ours.counts("Total"), official.counts("Total")) == ((1, 0, 2), RIGHT)
    assert [ran.systems[""]["sections"]["Total"]["documents"] for ran in (ours, official)] == [2, 1]
    assert re.search(r"100-02\.xml: .* missed\n.*--compat", ours.err)
    assert re.search(r"100-02\.xml: .* skipped", official.err)


@pytest.mark.parametrize("mode", [[], ["--compat"]])
@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--filter", "CAD"], 2),
        (["--filter", "cad, Statin"], 3),
        (["--filter", "CAD", "--filter", "statin"], 3),
        (["--filter", "CAD,before DCT"], 3),
        (["--filter", "CAD,before DCT", "--conjunctive"], 1),
        (["--filter", "CAD,before DCT", "--invert"], 2),
        (["--filter", "CAD,before DCT", "--conjunctive", "--invert"], 4),
        (["--filter", "present"], 0),
    ],
)
def test_filters_apply_to_gold_and_system(corpus, mode, flags, kept):
    tags = [fact(), fact(time="after DCT"), fact("OBESE"), drug("ARB", "statin"), tag("FAMILY_HIST")]
    ran = corpus.add(tags, tags).score("cr", *flags, *mode)
    assert ran.counts("Total") == (kept, 0, 0)
    assert ("no gold or system tag has" in ran.err) == (not kept)


@pytest.mark.parametrize("mode", [[], ["--compat"]])
def test_filters_reach_hipaa_and_category_sections(corpus, mode):
    tags = [*patient((0, 3)), span("AGE", 13, 15), span("LOCATION/OTHER", 36, 43), span("OTHER", 51, 56)]
    ran = corpus.add(tags, tags).score("phi", "--filter=PATIENT,OTHER", *mode)
    found = {name: ran.counts(f"{name} Strict")[0] for name in ("HIPAA", "NAME", "AGE", "OTHER", "LOCATION")}
    assert found == {"HIPAA": 1, "NAME": 1, "AGE": 0, "OTHER": 1, "LOCATION": 0}

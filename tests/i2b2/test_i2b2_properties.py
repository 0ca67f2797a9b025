"""The scorer against the rules, worked the slow and obvious way on generated documents."""

import re
import statistics
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.i2b2_files import NOTE, span, tag, xml

from smoking_eval.suites.i2b2.filters import Filter
from smoking_eval.suites.i2b2.measures import pool, summarize
from smoking_eval.suites.i2b2.scoring import Settings, score


def scored(track, gold, system, *tag_filter):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("100-01x.xml", "100-01.xml")]
        for path, tags in zip(paths, (system, gold), strict=True):
            path.write_text(xml(tags), encoding="utf-8")
        return score(Settings(paths[:1], paths[1], track, *tag_filter), detail=True).systems[0]


def check_detail(system, counts):
    """The two extra tables must add up to the section that they break down."""
    assert pool([row for label, row in system.by_tag().items() if "/" not in label]) == counts
    errors = [mistake.error for mistake in system.documents[0].mistakes]
    assert (errors.count("false positive"), errors.count("false negative")) == counts[1:]


class Loose(tuple):
    """A span that a set takes for any other whose end is within 2."""

    def __hash__(self):
        return hash(self[:2])

    def __eq__(self, other):
        return self[:2] == other[:2] and abs(self[2] - other[2]) <= 2


def by_the_rules(section, spans):
    """The set that a section compares, made the slow and obvious way."""
    words = section.split()
    if "HIPAA" in words:
        spans = [each for each in spans if each[0] != "NAME/DOCTOR"]
    elif words[0].isupper():
        spans = [each for each in spans if each[0].partition("/")[0] == words[0]]
    if "Binary" in words:
        spans = [("", start, end) for _, start, end in spans]
    if "Token" in words:
        spans = [
            (label, start + first, start + last)
            for label, start, end in spans
            for first, last in [m.span() for m in re.finditer("[a-zA-Z0-9]+", NOTE[start:end])]
            or [(end - start,) * 2]
        ]
    return set(map(Loose, spans)) if "Relaxed" in words else set(spans)


SPANS = st.lists(
    st.builds(
        lambda label, start, length: (label, start, start + length),
        st.sampled_from(["NAME/PATIENT", "NAME/DOCTOR", "DATE"]),
        st.sampled_from([0, 3, 4, 11]),
        st.integers(0, 9),
    ),
    max_size=10,
)


@given(SPANS, SPANS, SPANS)
def test_every_phi_section_follows_the_rules(shared, missed, extra):
    gold, system = shared + missed, extra + shared
    result = scored("phi", [span(*each) for each in gold], [span(*each) for each in system])
    for section, summary in result.sections.items():
        wanted, found = by_the_rules(section, gold), by_the_rules(section, system)
        fp, fn = sum(each not in wanted for each in found), sum(each not in found for each in wanted)
        assert summary.counts == (min(len(found) - fp, len(wanted) - fn), fp, fn), section
    check_detail(result, result.sections["Strict"].counts)


COMPARED = {
    "CAD": ("time", "indicator"),
    "OBESE": ("time", "indicator"),
    "MEDICATION": ("time", "type1", "type2"),
    "SMOKER": ("status",),
    "FAMILY_HIST": ("indicator",),
}
VALUES = {
    "time": ["before DCT", "BEFORE dct", "after DCT"],
    "indicator": ["mention", "Mention", "present"],
    "type1": ["statin", "ARB"],
    "type2": ["", "arb", "Statin"],
    "status": ["past", "ever"],
    "start": ["-1", "3"],
}
FACTS = st.lists(
    st.tuples(
        st.sampled_from(list(COMPARED)),
        st.fixed_dictionaries({name: st.sampled_from(values) for name, values in VALUES.items()}),
    ),
    max_size=8,
)
TERMS = st.lists(st.sampled_from(["CAD", "medication", "before DCT", "statin", "past"]), max_size=3)


@given(FACTS, FACTS, FACTS, st.builds(Filter, TERMS.map(tuple), st.booleans(), st.booleans()))
def test_cr_and_its_filters_follow_the_rules(shared, missed, extra, tag_filter):
    def keys(facts):
        every = {
            tuple(sorted([name.lower(), *(values[each].lower() for each in COMPARED[name])]))
            for name, values in facts
        }
        terms, join = tag_filter.terms, all if tag_filter.conjunctive else any
        return {
            key for key in every if not terms or join(t.lower() in key for t in terms) != tag_filter.invert
        }

    gold, system = shared + missed, extra + shared
    result = scored(
        "cr", *([tag(name, **values) for name, values in side] for side in (gold, system)), tag_filter
    )
    wanted, found = keys(gold), keys(system)
    counts = (len(wanted & found), len(found - wanted), len(wanted - found))
    assert result.sections["Total"].counts == counts
    check_detail(result, counts)


@given(st.lists(st.tuples(*[st.integers(0, 30)] * 3), min_size=1, max_size=20))
def test_averages_agree_with_the_standard_library(documents):
    def shares(rows, wrong):
        return [row[0] / (row[0] + row[wrong] or 1) for row in rows]

    summary = summarize(documents)
    precisions, recalls = shares(documents, 1), shares(documents, 2)
    macro = [statistics.mean(precisions), statistics.mean(recalls)]
    totals = [list(map(sum, zip(*documents, strict=True)))]
    micro = shares(totals, 1) + shares(totals, 2)
    assert summary.macro == pytest.approx((*macro, statistics.harmonic_mean(macro)))
    assert summary.micro == pytest.approx((*micro, statistics.harmonic_mean(micro)))
    spread = (statistics.pstdev(precisions), statistics.pstdev(recalls))
    assert (summary.precision_sd, summary.recall_sd) == pytest.approx(spread, abs=1e-9)

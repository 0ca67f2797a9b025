"""Round trips, and arbitrary input, through the parsers."""

import contextlib
import csv
import io
import re
import warnings
import zipfile
from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support.their_files import NOTES, as_csv, as_jsonl, as_xlsx

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset.ids import pair_ids
from smoking_eval.files.dates import iso, parse_date
from smoking_eval.files.formats import read_tables
from smoking_eval.files.numerals import parse_decimal
from smoking_eval.tasks.smoking.fields import FIELDS
from smoking_eval.tasks.smoking.task import SMOKING

HEADER = ["id", "text", "site"]
DAYS = st.dates(date(1980, 1, 1), date(2035, 12, 31))
TEXTS = st.text("ab é–;,|\t\n\"'\\\u2028", max_size=20).map(lambda text: f"x{text}x")
ROWS = st.lists(
    st.tuples(st.integers(0, 999).map("p{:03}".format), TEXTS, TEXTS).map(list), min_size=1, max_size=5
)


def read(data):
    (table,) = read_tables(data, "file", lambda names: len(set(HEADER) & set(names)))
    return table


@given(
    ROWS,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_delimited_text_round_trips(rows, separator, ending, quoting):
    text = as_csv([HEADER, *rows], separator, ending, quoting=quoting)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        table = read(text.encode(encoding))
        assert (table.header, table.rows, table.unreadable) == (HEADER, rows, [])


@given(ROWS)
def test_jsonl_round_trips(rows):
    assert read(as_jsonl([HEADER, *rows]).replace("\\u2028", "\u2028").encode()).rows == rows


def test_cells_longer_than_the_csv_modules_own_limit_are_read():
    rows = [["p1", "a" * 150_000 + "\nb", "c"], ["p2", "d\n" * 80_000 + "e", "f"]]
    assert read(as_csv([HEADER, *rows]).encode().rstrip()).rows == rows


def test_a_cell_past_the_limit_does_not_drop_the_rest_of_a_tab_separated_file():
    table = read(b"id\ttext\np1\ta\np2\t" + b"b" * 2_000_001 + b"\np3\tc\n")
    assert [number for number, _ in table.unreadable] == [3]


def test_merges_and_uncalculated_formulas_are_seen_whatever_the_xml_prefix():
    rows = [HEADER, ["p1", "=1+1", "north"], ["p2", "b", None]]
    plain = zipfile.ZipFile(io.BytesIO(as_xlsx(rows, lambda book: book.active.merge_cells("C2:C3"))))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as prefixed:  # as the Open XML SDK writes sheets
        for name in plain.namelist():
            xml = plain.read(name)
            if "worksheets/" in name:
                xml = re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
            prefixed.writestr(name, xml)
    assert read(data.getvalue()).rows == [["p1", "#UNCALCULATED!", "north"], ["p2", "b", "north"]]


@pytest.mark.parametrize(
    "data", [as_csv(NOTES).encode(), b'id,text\np1,"open', as_xlsx(NOTES), as_xlsx(NOTES)[:900]], ids=range(4)
)
def test_reading_leaves_the_interpreters_settings_as_they_were(data):
    before = csv.field_size_limit(), list(warnings.filters)
    with contextlib.suppress(InputError):
        read(data)
    assert (csv.field_size_limit(), warnings.filters) == before


@given(
    st.sampled_from([as_csv(NOTES).encode(), as_jsonl(NOTES).encode(), as_xlsx(NOTES)]),
    st.floats(0, 1),
    st.integers(0, 40),
    st.binary(max_size=8),
)
def test_a_damaged_file_gives_whole_rows_or_a_message(data, place, cut, junk):
    at = int(place * len(data))
    with contextlib.suppress(InputError):
        table = read(data[:at] + junk + data[at + cut :])
        assert all(len(row) >= len(table.header) for row in table.rows)


@pytest.mark.parametrize(
    ("spelling", "order"),
    [
        ("%Y-%m-%d", None),
        ("%Y%m%d", None),
        ("%Y%m%d143000", None),
        ("%Y-%m-%dT23:30:00Z", None),
        ("%Y-%m-%d 00:00:00.000", None),
        ("%Y-%m-%d 08:00:00 EST", None),
        ("%d-%b-%Y 02.30.00.000000 PM", None),
        ("%d%b%Y:00:00:00", None),
        ("%A, %B %d, %Y", None),
        ("%m/%d/%Y 9:05 AM", "mdy"),
        ("%d.%m.%Y", "dmy"),
    ],
)
@given(day=DAYS)
def test_dates_round_trip(spelling, order, day):
    assert iso(parse_date(day.strftime(spelling), order)) == day.isoformat()


@given(DAYS)
def test_excels_and_pandas_numbers_are_dates(day):
    for number in ((day - date(1899, 12, 30)).days, (day - date(1970, 1, 1)).days * 86_400_000):
        assert iso(parse_date(str(number))) == day.isoformat()


@given(DAYS, st.sampled_from(["%m/%d/%Y", "%d/%m/%Y"]))
def test_a_date_is_read_rightly_or_called_ambiguous(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert iso(parse_date(day.strftime(spelling))) == day.isoformat()
    else:
        with pytest.raises(ValueError, match="ambiguous"):
            parse_date(day.strftime(spelling))


@given(st.integers(0, 50_000), st.sampled_from(".,"))
def test_decimals_round_trip(hundredths, mark):
    assert parse_decimal(f"{hundredths / 100:.2f}".replace(".", mark)) == hundredths / 100


@given(st.sampled_from(FIELDS), st.text("0123456789-/.,: eEmarT+٣²", max_size=14))
@example("quit_date", "9999999999000")
def test_any_value_is_refused_or_reads_back_as_itself(field, text):
    try:
        values = SMOKING.parse_values({field: text})
    except ValueError:
        return
    assert SMOKING.parse_values(values) == values


@given(st.sets(st.text("01aA.", min_size=1, max_size=3)), st.sets(st.text("01aA.", min_size=1, max_size=3)))
def test_ids_pair_one_to_one_and_equal_ids_always_pair(ours, theirs):
    pairs = pair_ids(ours, theirs)
    assert len(set(pairs.values())) == len(pairs)
    assert all(pairs[name] == name for name in ours & theirs)

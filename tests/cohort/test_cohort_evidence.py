"""Works every key out again from the words of its evidence, using nothing of the generator."""

import re
from datetime import date, timedelta

import pytest
from support.cohort_rows import committed, generated

SMALL = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
SMALL += ["thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
REWRITES = {
    r"(a|one) pack and a half|one and a half packs|1 1/2 packs": "1.5 packs",
    r"three quarters of a|3/4(?= ?p)": "0.75",
    r"a quarter( of a)?|1/4(?= ?p)": "0.25",
    r"half a|a half|one-half|1/2(?= ?p)": "0.5",
    r"\ba pack (?=a day|per day|daily)": "1 pack ",
    r"pack[- ]y(ea)?rs?|pk[- ]yrs?|\bpky\b|\bpy\b": "PY",
    r"new year's day": "jan 1,",
    r"valentine's day": "feb 14,",
    r"the fourth of july": "jul 4",
    r"christmas day": "dec 25,",
}
QUALIFIERS = {
    "lower_bound": "more than|over|at least|>",
    "upper_bound": "no more than|less than|under|at most|up to|<",
    "approximate": r"about|approximately|approx\.|roughly|around|nearly|estimated|~",
}
KINDS = ["range", *QUALIFIERS, "exact"]
NUMBER = r"\d{1,3}(?:\.\d+)?"
AMOUNT = rf"((?:(?:{'|'.join(QUALIFIERS.values())}) ?)?(?<![\d.]){NUMBER}(?:(?:-| to ){NUMBER}|\+)?)(?!\d)"
RATE = AMOUNT + r" ?(ppd|cpd|(?:pack|pk|cig|carton)\w*(?:/| a | per | )(?:d|w))"
YEARS = AMOUNT + r" (?:years|yrs?|y)\b(?! ago| after)|years (?:smoked|of use): " + AMOUNT
PAUSE = (
    r"(?:stopped|off cigarettes|abstinent|none|off) (?:for|x) \d+ y\w+"
    r"|(\d+)-year break|(?:for|from) (\d+) years (?:in|when)"
)
EARLIER_QUIT = r"(?:first quit|1st quit|earlier quit|attempt|tries\?)\D*\d{4}\D*\d{4}"
MONTH = rf"\b({'|'.join(MONTHS)})[a-z]*"


def plain(evidence):
    text = evidence.lower()
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text)
    for ten, word in enumerate(TENS, 2):
        for unit, ending in enumerate(SMALL[:9], 1):
            text = text.replace(f"{word}-{ending}", f"{ten}{unit}")
        text = text.replace(word, f"{ten}0")
    return re.sub(rf"\b({'|'.join(SMALL)})\b", lambda word: str(SMALL.index(word[0]) + 1), text)


def amount(words):
    ends = [float(number) for number in re.findall(NUMBER, words)]
    kinds = [kind for kind, pattern in QUALIFIERS.items() if re.match(pattern, words)]
    kind = "range" if len(ends) == 2 else "lower_bound" if "+" in words else [*kinds, "exact"][0]
    return kind, ends[0], ends[-1]


def packs_a_day(unit):
    packs = 10 if "carton" in unit else 1 / 20 if unit.startswith(("cig", "cpd")) else 1
    return packs / 7 if unit.endswith("w") else packs


def durations(text, row, periods):
    """The length of each period, from durations, ages or calendar years."""
    if told := re.findall(YEARS, text):
        return [amount(before or after) for before, after in told]
    spans = re.findall(
        r"\b(\d{4}|(?<=age )\d\d)(?:-| to | and | until (?:age |i was )?)(\d{4}|\d\d)\b(?!-)", text
    )
    start = re.search(
        r"(?:since (?:age |the age of |\w+ was )?|(?:started|began|took it up) (?:at age |in ))(\d+)", text
    )
    if start and len(spans) < periods:
        by_age = len(start[1]) == 2
        if row["smoking_status"] == "current":
            end = row["age"] if by_age else row["encounter_date"][:4]
        else:
            rest = text.replace(start[0], "")
            end = re.search(r"age (?:of )?(\d+)", rest)[1] if by_age else quit_date(rest, row)[0][:4]
        spans.append((start[1], end))
    return [("exact", int(end) - int(begin), int(end) - int(begin)) for begin, end in spans]


def pack_years(text, row):
    """Kind, both ends and basis, or None."""
    if stated := re.search(AMOUNT + "[- ]PY", text) or re.search(r"PY[a-z ]*: " + AMOUNT, text):
        return (*amount(stated[1]), "stated")
    rates = re.findall(RATE, text)
    inside = sum(int(years) for pause in re.findall(PAUSE, text) for years in pause if years)
    lengths = durations(re.sub(PAUSE, "", re.sub(RATE, "", text)), row, len(rates))
    if not rates or not lengths:
        return None
    kinds, low, high = [], 0, 0
    for (words, unit), (years_kind, fewest, most) in zip(rates, lengths, strict=True):
        rate_kind, least, greatest = amount(words)
        kinds += [rate_kind, years_kind]
        low += least * packs_a_day(unit) * (fewest - inside)
        high += greatest * packs_a_day(unit) * (most - inside)
    return min(kinds, key=KINDS.index), low, high, "calculated"


def relative_date(text, row):
    visit = date.fromisoformat(row["encounter_date"])
    if found := re.search(r"(\d+)(?:(?:-| to )(\d+))? ([ymwd])\w* ago", text):
        count = (int(found[1]) + int(found[2] or found[1])) // 2
        months = visit.year * 12 + visit.month - 1 - count
        return {
            "y": str(visit.year - count),
            "m": f"{months // 12}-{months % 12 + 1:02}",
            "w": str(visit - timedelta(weeks=count)),
            "d": str(visit - timedelta(days=count)),
        }[found[3]]
    if found := re.search(r"(?:(\d+) y\w+ after|time of|day of) .*(\d{4})", text):
        return str(int(found[2]) + int(found[1] or 0))
    if found := re.search(r"(?<!started )(?:at|@) (?:the )?age (?:of )?(\d+)", text):
        born = re.search(r"(?:DOB:|, born) .*?(\d{4})", row["progress_note"])
        return str((int(born[1]) if born else visit.year - int(row["age"])) + int(found[1]))
    return None


def stated_date(text):
    def full(year):
        return int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 30 else 1900)

    def month(name):
        return MONTHS.index(name) + 1

    shapes = {
        r"(\d{4})-(\d\d)-(\d\d)": lambda y, m, d: f"{y}-{m}-{d}",
        r"(\d+)/(\d+)/(\d+)": lambda m, d, y: str(date(full(y), int(m), int(d))),
        rf"(\d\d)-{MONTH}-(\d{{4}})": lambda d, m, y: str(date(int(y), month(m), int(d))),
        rf"{MONTH} (\d+), (\d{{4}})": lambda m, d, y: str(date(int(y), month(m), int(d))),
        r"(\d+)/(\d{4})": lambda m, y: f"{y}-{int(m):02}",
        rf"{MONTH} (?:of )?(\d{{4}})": lambda m, y: f"{y}-{month(m):02}",
        r" '(\d\d)": lambda y: str(full(y)),
    }
    for pattern, build in shapes.items():
        if found := re.search(pattern, text):
            return build(*found.groups())
    return max(re.findall(r"\b\d{4}\b", text), default=None)


def quit_date(text, row):
    text = re.sub(EARLIER_QUIT, "", text)
    if found := relative_date(text, row):
        return found, "relative"
    found = stated_date(text)
    return (found, "stated") if found else ("", "")


@pytest.fixture(params=["committed", "another seed"])
def rows(request):
    cohort = committed() if request.param == "committed" else generated(7, 1500)
    return [row for row in cohort if "misspelling" not in row["tags"]]


def test_pack_years_follow_from_the_evidence(rows):
    for row in rows:
        total = pack_years(plain(row["evidence"]), row)
        if row["smoking_status"] == "never":
            assert total is None, row
            expected = [0, None, None, "exact", "never_smoker"]
        elif total is None:
            expected = [None, None, None, "unknown", "not_documented"]
        else:
            kind, low, high, basis = total
            lower = low if kind in ("range", "lower_bound") else None
            upper = high if kind in ("range", "upper_bound") else None
            expected = [(low + high) / 2, lower, upper, kind, basis]
        numbers = [row[name] for name in ("pack_years", "pack_years_lower", "pack_years_upper")]
        key = [float(cell) if cell else None for cell in numbers]
        key += [row["pack_years_kind"], row["pack_years_basis"]]
        assert key == pytest.approx(expected, abs=0.00499), row["evidence"]


def test_quit_dates_follow_from_the_evidence(rows):
    for row in rows:
        status = row["smoking_status"]
        day, basis = quit_date(plain(row["evidence"]), row) if status == "former" else ("", "")
        precision = {0: "", 4: "year", 7: "month", 10: "day"}[len(day)]
        state = (
            "not_applicable" if status in ("current", "never") else "documented" if day else "not_documented"
        )
        key = [
            row[name] for name in ("quit_date", "quit_date_precision", "quit_date_basis", "quit_date_status")
        ]
        assert key == [day, precision, basis, state], row["evidence"]


def test_evidence_is_in_the_note_word_for_word():
    for row in committed():
        assert bool(row["evidence"]) != ("not_mentioned" in row["tags"]), row["patient_id"]
        for sentence in row["evidence"].split(" | "):
            assert sentence in row["progress_note"], row["patient_id"]


def test_a_note_with_no_trap_speaks_of_smoking_only_in_its_evidence_or_a_smokers_plan(rows):
    for row in rows:
        if any(tag.startswith(("distractor_", "stale_")) for tag in row["tags"]):
            continue
        rest = row["progress_note"]
        for sentence in row["evidence"].split(" | "):
            rest = rest.replace(sentence, "")
        hints = r"\bpacks?\b(?<!ice pack)(?<!heat pack)|ppd|pack-y"
        if row["smoking_status"] in ("never", "unknown"):
            hints += r"|smok|tobacco|cig|nicotine|cessation|quitline|COPD|lung (cancer )?screening"
        assert not re.search(hints, rest, re.IGNORECASE), row["progress_note"]

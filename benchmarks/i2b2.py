"""Times `smoking-eval i2b2` on 514 generated documents against a program that merely parses them.

Both are whole processes with the same XML parser. They take turns, and each is judged by its least CPU
time, which other work on the machine disturbs least. Exits 1 on a miss. Needs Linux or macOS.
"""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

DOCUMENTS = 514  # the challenge's test set
TAGS_PER_DOCUMENT = 22
ROUNDS = 15
MOST_RATIO = 3.0
MOST_MEGABYTES = 150

PARSE_ONLY = """
import sys
from pathlib import Path
from xml.etree import ElementTree
for folder in sys.argv[1:]:
    for path in sorted(Path(folder).glob("*.xml")):
        ElementTree.parse(path)
"""

PROSE = "patient returns for review of weight and sugars; denies chest pain. Lungs clear, pulse 72 regular"
IDENTIFIERS = [
    ("NAME", "PATIENT", "Orla Venn"),
    ("NAME", "DOCTOR", "Tobias Marsh"),
    ("DATE", "DATE", "2081-05-17"),
    ("DATE", "DATE", "June 2079"),
    ("AGE", "AGE", "58"),
    ("PROFESSION", "PROFESSION", "baker"),
    ("LOCATION", "HOSPITAL", "Larkfield General Hospital"),
    ("LOCATION", "CITY", "Dunmere"),
    ("CONTACT", "PHONE", "555-0142"),
    ("ID", "MEDICALRECORD", "7730412"),
    ("ID", "IDNUM", "QX204"),
]
FACTS = [
    (name, f'time="{time} DCT" {attributes}')
    for time in ("before", "during", "after")
    for name, attributes in [
        *((name, 'indicator="mention"') for name in ("CAD", "DIABETES", "OBESE", "HYPERTENSION")),
        *(("CAD", f'indicator="{indicator}"') for indicator in ("event", "test", "symptom")),
        *(("MEDICATION", f'type1="{drug}" type2=""') for drug in ("statin", "aspirin", "insulin", "nitrate")),
        ("MEDICATION", 'type1="ARB" type2="diuretic"'),
    ]
] + [("SMOKER", 'status="past"'), ("FAMILY_HIST", 'indicator="present"')]


def filler(rng: random.Random) -> str:
    return " " + " ".join(rng.choices(PROSE.split(), k=24)) + "\n"


def phi_document(rng: random.Random) -> tuple[str, list[str], list[str]]:
    """The text, gold tags and system tags. The system gets about a third of them wrong."""
    text, gold, system = "", [], []

    def tag(name: str, subtype: str, start: int, end: int) -> str:
        place = f'start="{start}" end="{end}" text="{text[start:end]}"'
        return f'<{name} id="P{len(gold)}" {place} TYPE="{subtype}" comment="" />'

    for name, subtype, words in rng.choices(IDENTIFIERS, k=TAGS_PER_DOCUMENT):
        start, end = len(text), len(text) + len(words)
        text += words + filler(rng)
        gold.append(tag(name, subtype, start, end))
        chance = rng.random()
        if chance < 0.7:
            system.append(gold[-1])
        elif chance < 0.85:
            system.append(tag(name, subtype, start, end + rng.randint(1, 4)))
        elif chance < 0.95:
            system.append(tag(*rng.choice(IDENTIFIERS)[:2], start, end))
    return text, gold, system


def cr_document(rng: random.Random) -> tuple[str, list[str], list[str]]:
    """As in the corpus, gold tags hold their evidence and system tags do not."""
    text = "".join(filler(rng) for _ in range(TAGS_PER_DOCUMENT))
    facts = rng.sample(FACTS, TAGS_PER_DOCUMENT)
    evidence = f'start="1" end="9" text="{text[1:9]}" comment=""'
    gold = [
        f'<{name} id="DOC{i}" {values}><{name} id="E{i}" {evidence} {values} /></{name}>'
        for i, (name, values) in enumerate(facts)
    ]
    guesses = facts[3:] + rng.sample(FACTS, 3)
    return text, gold, [f'<{name} id="DOC{i}" {values} />' for i, (name, values) in enumerate(guesses)]


def write_corpus(track: str, gold: Path, system: Path) -> None:
    rng = random.Random(2014)
    for number in range(DOCUMENTS):
        text, *tag_lists = {"phi": phi_document, "cr": cr_document}[track](rng)
        for folder, tags in zip((gold, system), tag_lists, strict=True):
            lines = ['<?xml version="1.0" encoding="UTF-8" ?>', "<root>", f"<TEXT><![CDATA[{text}]]></TEXT>"]
            lines += ["<TAGS>", *tags, "</TAGS>", "</root>"]
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{100 + number // 4}-0{1 + number % 4}.xml").write_text(
                "\n".join(lines), encoding="utf-8"
            )


def run(scratch: str, *arguments: str | Path) -> tuple[float, float]:
    """A Python process's CPU seconds and peak megabytes. Its bytecode is kept, as an installation's is."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> int:
    missed = False
    for track in ("phi", "cr"):
        with tempfile.TemporaryDirectory() as scratch:
            gold, system = Path(scratch, "gold"), Path(scratch, "system")
            write_corpus(track, gold, system)
            programs = (("-c", PARSE_ONLY), ("-m", "smoking_eval", "i2b2", track))
            rounds = [[run(scratch, *each, system, gold) for each in programs] for _ in range(ROUNDS)]
        parsing = min(seconds for (seconds, _), _ in rounds)
        scoring = min(seconds for _, (seconds, _) in rounds)
        megabytes = max(peak for _, (_, peak) in rounds)
        met = scoring <= MOST_RATIO * parsing and megabytes < MOST_MEGABYTES
        missed |= not met
        verdict = "ok" if met else "MISSED"
        print(
            f"{track:<4}{scoring:.3f} s against {parsing:.3f} s to parse: {scoring / parsing:.2f} times "
            f"(at most {MOST_RATIO:g}), {megabytes:.0f} MB (under {MOST_MEGABYTES}): {verdict}"
        )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""`smoking-eval label`: a page on which an abstractor labels a sample of notes."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from smoking_eval.cli.arguments import parse_run, say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction import settings as declared
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import one_line, printable
from smoking_eval.run.formats import count
from smoking_eval.run.options import SEED, amount, path
from smoking_eval.tasks import find_task

_OPTIONS = (
    declared.TASK,
    declared.PAGE_POLICY,
    *declared.named("sample"),
    SEED,
    *declared.READ_OPTIONS,
)


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    typed, calls = parse_run(parser, _OPTIONS, argv)
    from smoking_eval.extraction.dataset import load_notes
    from smoking_eval.extraction.extractors.arms import load_policy
    from smoking_eval.extraction.labelling.pages import labelling_page
    from smoking_eval.extraction.labelling.sampling import draw, expected_interval, size_for
    from smoking_eval.extraction.selection import read_options

    out, labeller, margin = typed["out"], _labeller(typed["labeller"]), typed["margin"]
    _check_out(out, force=typed["force"])
    sampled = parser.parse_args(argv).smoking_sample is not None  # a configured --sample is for runs
    if sampled and margin is not None:
        raise InputError("give --sample or --margin, not both")
    settings = declared.settle_settings({**typed, "smoking_notes": str(typed["notes"])}, calls, find_task)
    settings = dataclasses.replace(settings, task=settings.task.asked)  # notes are labelled, not patients
    size = settings.sample if sampled else None if margin is None else size_for(_margin(margin))
    warnings: list[str] = []
    options = dataclasses.replace(read_options(settings), to_label=True)
    notes = draw(load_notes(typed["notes"], options, warnings), size, settings.seed)
    patients = len({note.patient_id for note in notes})
    if size and size > patients:
        warnings.append(f"{size:,} patients are wanted, but {typed['notes']} has only {patients:,}")
    for warning in warnings:
        say(f"warning: {warning}")
    write_atomic(out, labelling_page(settings.task, notes, labeller, load_policy(settings.policy).text))
    lines = (
        f"Wrote {out} for {labeller}: {count(len(notes), 'note')} of {count(patients, 'patient')}, seed"
        f" {settings.seed}. It holds the notes, so guard it as you do them.",
        expected_interval(patients),
        "Open it in a browser, label, and export the answer key. Score with --gold=FILE --labelled-only.",
    )
    print(printable("\n".join(lines)))
    return Exit.PASSED


def _labeller(name: str) -> str:
    if not name.strip() or len(name) > 100 or ";" in name:
        raise InputError("--labeller must be a name of 1 to 100 characters, with no semicolon")
    return one_line(name)


def _margin(text: str) -> float:
    """No margin is a whole share, so `5` is 5 points, as `5%` and `0.05` are."""
    try:
        number = amount(text.strip().removesuffix("%"))
    except ValueError:
        number = 0
    margin = number / 100 if "%" in text or number >= 1 else number
    if not 0.001 <= margin < 0.5:
        raise InputError("--margin must be at least 0.1% and under 50%, such as 5% or 0.05")
    return margin


def _check_out(out: Path, *, force: bool) -> None:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise InputError(f"--out {out}: name a .html file")
    if out.exists() and not force:
        raise InputError(f"{out} exists, and someone may be labelling in it; choose another, or add --force")


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval label",
        description="Write one HTML file on which an abstractor labels notes, blind, and exports an answer"
        " key. With no --sample or --margin it has every note.",
    )
    add = parser.add_argument
    add("notes", metavar="NOTES", type=path, help="a table, or a folder of .txt files")
    add("--labeller", metavar="NAME", required=True, help="who will label; the answer key records it")
    add("-o", "--out", type=path, metavar="PAGE.html", required=True, help="the page to write")
    add("--margin", metavar="M", help="sample enough patients for a 95%% interval of +/-M, such as 5%%")
    add("--force", action="store_true", help="overwrite --out")
    return parser

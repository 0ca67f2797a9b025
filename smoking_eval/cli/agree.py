"""`smoking-eval agree`: how well two abstractors agree, and a page to settle where they do not."""

from collections.abc import Sequence

import msgspec

from smoking_eval.cli.arguments import parse_run, say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.extraction import settings as declared
from smoking_eval.files.atomic import write_atomic
from smoking_eval.run.formats import count
from smoking_eval.run.options import Option, path
from smoking_eval.tasks import find_task

_OPTIONS = (
    Option(
        "notes", "FILE", "the notes, to show beside each disagreement (default: the configured ones)", path
    ),
    declared.TASK,
    declared.PAGE_POLICY,
    *declared.named("tolerance", "date-precision"),
    *declared.READ_OPTIONS,
)


def main(argv: Sequence[str]) -> int:
    typed, calls = parse_run(_parser(), _OPTIONS, argv)
    from smoking_eval.extraction.dataset import load_notes
    from smoking_eval.extraction.extractors.arms import load_policy
    from smoking_eval.extraction.fields import Rules
    from smoking_eval.extraction.labelling.abstractions import load_paired, with_text
    from smoking_eval.extraction.labelling.agreement import agreement_table, measure
    from smoking_eval.extraction.labelling.pages import adjudication_page
    from smoking_eval.extraction.selection import read_options
    from smoking_eval.run import terminal

    settings = declared.settle_settings(typed, calls, find_task)
    task, options, out = settings.task, read_options(settings), typed["out"]
    paired = load_paired([file for file in (typed["first"], typed["second"]) if file], options)
    warnings = list(paired.warnings)
    if source := settings.notes or settings.dataset:
        try:
            paired = with_text(paired, load_notes(source, options, warnings), source)
        except InputError as error:
            if typed["smoking_notes"]:
                raise
            warnings.append(f"the page cannot show the configured notes: {error.problems[0]}")
    else:
        warnings.append("the page cannot show the notes; name them with --notes")
    for warning in warnings:
        say(f"warning: {warning}")
    tolerance = task.default_tolerance(paired.profile) if settings.tolerance is None else settings.tolerance
    agreement = measure(task, paired, Rules(paired.profile, tolerance, settings.date_precision))
    page = adjudication_page(task, paired, agreement, load_policy(settings.policy).text)
    write_atomic(out / "agreement.json", msgspec.json.format(msgspec.json.encode(agreement)) + b"\n")
    write_atomic(out / "adjudicate.html", page)
    heads, *rows = [[terminal.plain(cell) for cell in row] for row in agreement_table(agreement)]
    print(terminal.wrap(f"{' and '.join(paired.names)} both labelled {count(agreement.notes, 'note')}."))
    print(f"\n{terminal.table(heads, [rows])}\n")
    print(terminal.plain(f"Wrote {out / 'agreement.json'}"))
    settle = f"settle {count(agreement.to_adjudicate, 'note')} and " * bool(agreement.to_adjudicate)
    print(terminal.plain(f"Open {out / 'adjudicate.html'} to {settle}export the final answer key."))
    return Exit.PASSED


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval agree",
        description="Measure how well two abstractors agree, and write a page that settles their differences"
        " and exports the final answer key.",
    )
    add = parser.add_argument
    add("first", metavar="A", type=path, help="an answer key, or one REDCap export with two abstractors")
    add("second", metavar="B", type=path, nargs="?", help="the other abstractor's answer key")
    add("-o", "--out", type=path, metavar="DIR", required=True, help="for agreement.json and adjudicate.html")
    return parser

"""`smoking-eval run`: the evaluation without pytest's cost per case."""

from collections.abc import Sequence

from smoking_eval.cli.arguments import parse_run, say
from smoking_eval.cli.driving import drive
from smoking_eval.cli.parser import Parser
from smoking_eval.extraction.settings import ALL_OPTIONS, settle_settings, typed_gates
from smoking_eval.tasks import find_task


def main(argv: Sequence[str]) -> int:
    parser = Parser(
        prog="smoking-eval run",
        usage="%(prog)s [options]",
        description="Score providers on a dataset, write the run folder and apply gates.",
        epilog="Exit status: 0 passed, 1 gate failed or run unfinished, 2 interrupted, 4 bad usage or input.",
    )
    parser.add_argument("-v", "--verbose", action="count", help="print every row and note")
    typed, calls = parse_run(parser, ALL_OPTIONS, argv)
    # Imported after parsing, so that --help and a mistyped option answer at once.
    from smoking_eval.extraction.evaluation import ExtractionEvaluation

    evaluation = ExtractionEvaluation(settle_settings(typed, calls, find_task, typed_gates(typed)), say)
    # Providers work side by side, so progress follows the patients.
    order = {name: index for index, name in enumerate(evaluation.plan().patients)}
    jobs = sorted(evaluation.jobs, key=lambda job: (job.trial, order[job.note_id]))
    return drive(evaluation, jobs, evaluation.case, "request")

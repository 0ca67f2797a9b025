"""`smoking-eval compare`: what was fixed and what broke between two runs."""

import json
from collections.abc import Sequence
from pathlib import Path

from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit


def main(argv: Sequence[str]) -> int:
    parser = Parser(
        prog="smoking-eval compare",
        description="Show what was fixed and what broke between two runs on the same patients and key, with "
        "the paired test and the change in cost and latency. It makes no calls.",
        epilog="To fail on a drop, use `smoking-eval run --baseline=DIR --max-drop=complete=0.02`.",
    )
    parser.add_argument("before", type=Path, metavar="A", help="the earlier run's folder")
    parser.add_argument("after", type=Path, metavar="B", help="the later run's folder")
    parser.add_argument("--json", action="store_true", help="print JSON in place of text")
    options = parser.parse_args(argv)

    from smoking_eval.extraction.cases import score_run
    from smoking_eval.extraction.report.comparison import render_comparison
    from smoking_eval.extraction.saved_runs.comparison import compare
    from smoking_eval.run.folder import load_run
    from smoking_eval.tasks import task_of_run

    where = f"{options.before} and {options.after}"
    before, after = load_run(options.before), load_run(options.after)
    comparison = compare(before, score_run(after, task_of_run(options.after)), where)
    print(json.dumps(comparison.as_json(), indent=2) if options.json else render_comparison(comparison))
    return Exit.PASSED

"""`smoking-eval report`: check a run folder and write its reports again."""

from collections.abc import Sequence

from smoking_eval.cli.arguments import say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit
from smoking_eval.files.plain import printable
from smoking_eval.run.options import path


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if (options.to or options.labelled_only) and not options.gold:
        parser.error(f"{'--to' if options.to else '--labelled-only'} needs --gold")
    from smoking_eval.extraction.saved_runs.reporting import report_again, report_against, run_folders
    from smoking_eval.tasks import task_of_run

    moved = {name: where for name in ("dataset", "notes") if (where := getattr(options, name))}
    plots = not options.no_plots
    if options.gold:
        task = task_of_run(options.out, options.task)
        how = {"plots": plots, "verbose": options.verbose, "labelled_only": options.labelled_only}
        print(printable(report_against(options.out, task, options.gold, options.to, moved, say, **how)))
    else:
        for index, folder in enumerate(run_folders(options.out)):
            task = task_of_run(folder, options.task)
            print(
                "\n" * bool(index)
                + printable(report_again(folder, task, moved, plots=plots, verbose=options.verbose))
            )
    return Exit.PASSED


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval report",
        description="Check a run against its inputs and write its reports again. No call is made.",
    )
    add = parser.add_argument
    add("--out", type=path, metavar="DIR", required=True, help="a run folder, or a folder of them")
    add("--gold", type=path, metavar="FILE", help="score the run against this corrected key, in a new folder")
    add("--to", type=path, metavar="DIR", help="that new folder (default: beside the run)")
    add("--labelled-only", action="store_true", help="score only the notes that --gold covers")
    add("--task", type=path, metavar="FILE", help="the run's task file, to let its functions run")
    add("-v", "--verbose", action="store_true", help="print every row and note")
    add("--no-plots", action="store_true", help="write no plots")
    moved = parser.add_mutually_exclusive_group().add_argument
    moved("--dataset", type=path, metavar="DIR", help="where the dataset is now, if it has moved")
    moved("--notes", type=path, metavar="FILE", help="where the notes are now, if they have moved")
    return parser

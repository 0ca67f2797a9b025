"""`smoking-eval symptomcheck`: run consultations, show a saved run, or judge one again."""

from collections.abc import Sequence

from smoking_eval.cli.arguments import parse_run, say
from smoking_eval.cli.driving import drive
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.run.options import CALL_OPTIONS, GATE_OPTIONS, RECORD_MODE, SEED, STRICT_GATES, path
from smoking_eval.suites.symptomcheck import settings

_PROGRAM = "smoking-eval symptomcheck"
_SHARED = (settings.OUT, *GATE_OPTIONS, STRICT_GATES, *CALL_OPTIONS, RECORD_MODE)


def main(argv: Sequence[str]) -> int:
    command = {"show": _show, "judge": _judge}.get(argv[0]) if argv else None
    return command(argv[1:]) if command else _run(argv)


def _run(argv: Sequence[str]) -> int:
    parser = Parser(
        prog=_PROGRAM,
        description="A doctor questions simulated patients and names five diagnoses, which a judge ranks.",
        epilog=f"`{_PROGRAM} show FILE` prints a saved run, and `{_PROGRAM} judge FILE` judges one again."
        " Gates: top1, top3, top5, usd and more, as in --fail-under=top5=0.8.",
    )
    typed, calls = parse_run(parser, (*settings.OPTIONS, SEED, *_SHARED), argv)
    chosen = settings.settle_settings(typed, calls, settings.own_gates(typed, calls))
    if chosen.file is None and chosen.doctor_llm is None:
        raise InputError(f"give --file or --doctor_llm, or both (see `{_PROGRAM} --help`)")
    return _see_through(chosen)


def _judge(argv: Sequence[str]) -> int:
    parser = Parser(
        prog=f"{_PROGRAM} judge",
        description="Judge a saved run again, write a new result file and say how far the judges agree.",
    )
    parser.add_argument("saved", metavar="FILE", type=path, help="a result file, ours or the original's")
    typed, calls = parse_run(parser, (*settings.JUDGING_OPTIONS, *_SHARED), argv)
    return _see_through(
        settings.settle_settings(typed, calls, settings.own_gates(typed, calls), typed["saved"])
    )


def _show(argv: Sequence[str]) -> int:
    parser = Parser(prog=f"{_PROGRAM} show", description="Print a saved run's results, or one transcript.")
    parser.add_argument("file", metavar="FILE", type=path, help="a result file, ours or the original's")
    parser.add_argument("--vignette", metavar="INDEX", type=int, help="print this vignette's transcript")
    parser.add_argument("--experiment", metavar="N", type=int, help="of this experiment (default 1)")
    typed = parser.parse_args(argv)
    if typed.experiment is not None and typed.vignette is None:
        parser.error("--experiment picks a transcript, so it needs --vignette")
    from smoking_eval.suites.symptomcheck.report.saved import show

    show(typed.file, typed.vignette, 1 if typed.experiment is None else typed.experiment)
    return Exit.PASSED


def _see_through(chosen: settings.Settings) -> int:
    # Imported after parsing, so that --help and a mistyped option answer at once.
    from smoking_eval.suites.symptomcheck.evaluation import SymptomCheckEvaluation

    evaluation = SymptomCheckEvaluation(chosen, say)
    return drive(evaluation, evaluation.jobs, evaluation.consultation, "consultation")

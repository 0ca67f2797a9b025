"""`smoking-eval i2b2`: score i2b2 2014 files as the challenge's own script does."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit
from smoking_eval.files.plain import printable
from smoking_eval.suites.i2b2.filters import parse_filter
from smoking_eval.suites.i2b2.report.official import official_report
from smoking_eval.suites.i2b2.report.tables import mistake_table, tag_table
from smoking_eval.suites.i2b2.scoring import TRACKS, Scores, Settings, score

# Gates and JSON are imported only when asked for, as imports are much of a whole run's time.
if TYPE_CHECKING:
    from smoking_eval.run.gates import GateResult


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    tag_filter = parse_filter(options.filter, conjunctive=options.conjunctive, invert=options.invert)
    settings = Settings(options.systems, options.gold, options.track, tag_filter, options.compat)
    scores = score(settings, detail=options.json or options.by_tag or options.errors)
    results = _judge(options.fail_under, scores) if options.fail_under else []

    if options.json:
        from smoking_eval.suites.i2b2.report.as_json import json_report

        report = json_report(scores, results, documents=options.verbose, errors=options.errors)
        print(json.dumps(report, indent=2))
    else:
        _print_text(scores, options)
    # Standard output holds the report alone, and these come last so that they do not scroll away.
    sys.stdout.flush()
    for line in (*(f"warning: {warning}" for warning in scores.warnings), *map(str, results)):
        print(printable(line), file=sys.stderr)
    if options.strict_gates and not results:
        from smoking_eval.run.gates import NONE_JUDGED

        print(NONE_JUDGED, file=sys.stderr)
        return Exit.FAILED
    return Exit.PASSED if all(result.passed for result in results) else Exit.FAILED


def _judge(texts: Sequence[str], scores: Scores) -> "list[GateResult]":
    from smoking_eval.run.gates import FAIL_UNDER, parse_gates
    from smoking_eval.suites.i2b2.metrics import judge_gates

    return judge_gates(parse_gates(FAIL_UNDER, texts), scores)


def _print_text(scores: Scores, options: argparse.Namespace) -> None:
    print(official_report(scores, verbose=options.verbose), end="")
    for system in scores.systems:
        if options.by_tag:
            print(tag_table(scores, system))
        if options.errors:
            print(mistake_table(scores, system))


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval i2b2",
        description="Score i2b2 2014 files, and print the report in the official script's layout.",
    )
    add = parser.add_argument
    add("track", choices=TRACKS, help="cr: cardiac risk factors; phi: de-identification")
    add("systems", nargs="+", type=Path, metavar="SYSTEM", help="a system's XML file, or a folder of them")
    add("gold", type=Path, metavar="GOLD", help="the gold XML file, or a folder of them")
    add("-v", "--verbose", action="store_true", help="add each document's scores")
    add(
        "--filter",
        action="append",
        default=[],
        metavar="A,B",
        help="score only tags with one of these names or attribute values",
    )
    add("--conjunctive", action="store_true", help="a tag must meet every term of the filter")
    add("--invert", action="store_true", help="score the tags that the filter leaves out")
    add(
        "--compat",
        action="store_true",
        help="as the official script does, leave IDNUM out of HIPAA and skip documents with no system file",
    )
    add("--by-tag", action="store_true", help="add a table of scores for each tag and subtype")
    add("--errors", action="store_true", help="add each false positive and false negative, with its text")
    add("--json", action="store_true", help="print JSON instead")
    add(
        "--fail-under",
        action="append",
        default=[],
        metavar="METRIC=VALUE",
        help="exit 1 below this score, as in f1=0.9, macro_f1=85%% or hipaa_token_recall=0.95; repeatable",
    )
    add("--strict-gates", action="store_true", help="for CI: exit 1 if no gate is judged")
    return parser

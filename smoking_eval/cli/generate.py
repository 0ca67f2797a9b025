"""`smoking-eval generate`: write a fictional cohort and its answer key."""

from collections.abc import Sequence
from pathlib import Path

from smoking_eval.cli.parser import Parser
from smoking_eval.errors import Exit, InputError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import count, printable
from smoking_eval.tasks.smoking.cohort.hard.tables import hard_files
from smoking_eval.tasks.smoking.cohort.tables import (
    DEFAULT_PATIENTS,
    DEFAULT_SEED,
    MOST_PATIENTS,
    cohort_files,
)
from smoking_eval.tasks.smoking.cohort.timelines import AS_OF, timeline_files

_COHORTS = {
    "default": ("data", cohort_files),
    "hard": ("hard-cohort", hard_files),
    "timelines": ("timelines", timeline_files),
}


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if not 1 <= options.patients <= MOST_PATIENTS:
        parser.error(f"--patients must be from 1 to {MOST_PATIENTS:,}, not {options.patients:,}")
    # Python seeds with the absolute value, so -1 would repeat the cohort of 1.
    if options.seed < 0:
        parser.error(f"--seed must be 0 or more, not {options.seed}")
    if options.out and options.out.is_file():
        parser.error(f"--out {options.out} is not a folder")
    if options.timelines and options.difficulty == "hard":
        parser.error("give --timelines or --difficulty hard, not both")
    folder, make_files = _COHORTS["timelines" if options.timelines else options.difficulty]
    options.out = options.out or Path(folder)
    files = make_files(options.seed, options.patients)
    files["SHA256SUMS"] = "".join(f"{digest(text)}  {name}\n" for name, text in files.items())
    contents = {options.out / name: text.encode("utf-8") for name, text in files.items()}
    changed = [path for path, content in contents.items() if not _holds(path, content)]
    if not options.force and (taken := [path.name for path in changed if path.exists()]):
        raise InputError(
            f"{options.out} already holds a different {', '.join(taken)}: "
            "choose another --out, or add --force to overwrite"
        )
    for path in changed:
        write_atomic(path, contents[path])
    cohort = f"{count(options.patients, 'fictional patient')} (seed {options.seed})"
    print(
        printable(f"Wrote {cohort} to {options.out}" if changed else f"{options.out} already holds {cohort}")
    )
    if options.timelines:
        print(
            printable(f"Score them: smoking-eval run --dataset={options.out} --per-patient --as-of={AS_OF}")
        )
    return Exit.PASSED


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"cannot use {path}: {error.strerror}") from None


def _parser() -> Parser:
    parser = Parser(
        prog="smoking-eval generate",
        description="Write a fictional cohort: model_inputs.csv (notes), patient_profiles.csv (answer key) "
        "and SHA256SUMS. The defaults reproduce the bundled cohort.",
    )
    add = parser.add_argument
    add("--seed", type=int, default=DEFAULT_SEED, metavar="S", help="0 or more (default: %(default)s)")
    add(
        "--patients",
        type=int,
        default=DEFAULT_PATIENTS,
        metavar="N",
        help=f"1 to {MOST_PATIENTS:,} (default: %(default)s)",
    )
    add(
        "--difficulty", choices=("default", "hard"), default="default", help="hard: long notes with conflicts"
    )
    add("--timelines", action="store_true", help="years of notes a patient, and a work list's answer key")
    add("--out", type=Path, metavar="DIR", help="the folder (default: data, hard-cohort or timelines)")
    add("--force", action="store_true", help="overwrite files whose content differs")
    return parser

"""`smoking-eval cassettes`: what is recorded and, only when asked, the pruning of what is no longer used."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from tabulate import tabulate

from smoking_eval.cli.arguments import parse_run, say
from smoking_eval.cli.parser import Parser
from smoking_eval.errors import MOST_PROBLEMS_SHOWN, Exit, InputError
from smoking_eval.extraction.inventory import Entry, Inventory, Standing
from smoking_eval.extraction.settings import ALL_OPTIONS, settle_settings
from smoking_eval.files.plain import printable
from smoking_eval.run.formats import count, dollars
from smoking_eval.tasks import find_task

_COUNTED = (Standing.USED, Standing.STALE, Standing.UNUSED)


def main(argv: Sequence[str]) -> int:
    parser = Parser(
        prog="smoking-eval cassettes",
        description="List what is recorded, and what a run with these options would use of it. It takes the"
        " options of `run`, and judges by the whole dataset whatever --limit or --sample say.",
    )
    parser.add_argument(
        "--prune", action="store_true", help="delete the unused recordings of this configuration's providers"
    )
    parser.add_argument(
        "--other-models",
        action="store_true",
        help="with --prune, also delete this task's recordings of every other model, address and parameters",
    )
    parser.add_argument(
        "--other-notes",
        action="store_true",
        help="with --prune, go on even when most recordings are about notes that this dataset lacks",
    )
    typed, calls = parse_run(parser, ALL_OPTIONS, argv)
    reach = {name: typed[name] for name in ("other_models", "other_notes")}
    if any(reach.values()) and not typed["prune"]:
        raise InputError("--other-models and --other-notes need --prune")
    inventory = Inventory(settle_settings(typed, calls, find_task), say)
    print(printable("\n".join(_listing(inventory))), flush=True)
    if typed["prune"] and calls.dry_run:
        print("Dry run: nothing was deleted.")
    elif typed["prune"]:
        print(f"Deleted {_worth(inventory.prune(**reach))}.")
    else:
        if unused := inventory.having(Standing.UNUSED):
            print(f"--prune would delete {_worth(unused)}.")
        if others := inventory.having(Standing.OTHER_MODEL):
            print(f"Of models that this configuration does not name: {_worth(others)}.")
    return Exit.PASSED


def _listing(inventory: Inventory) -> Iterator[str]:
    yield f"{inventory.root}: {_worth(inventory.entries) if inventory.entries else 'no recordings'}"
    by_owner: dict[str, list[Entry]] = defaultdict(list)
    for entry in inventory.entries:
        by_owner[entry.owner].append(entry)
    if by_owner:
        headers = ("model", "recorded", "cost", "first", "last", *(each.value for each in _COUNTED))
        rows = [_row(owner, entries) for owner, entries in by_owner.items()]
        yield f"\n{tabulate(rows, headers, disable_numparse=True, colalign=('left', *['right'] * 7))}\n"
    reasons = Counter((entry.owner, entry.differs_in) for entry in inventory.having(Standing.UNUSED))
    for (owner, parts), times in reasons.most_common():
        yield f"Unused, {owner}: {times:,} of another {' and '.join(parts) or 'request'}."
    yield from inventory.damaged[:MOST_PROBLEMS_SHOWN]
    if inventory.damaged:
        yield f"Damaged: {count(len(inventory.damaged), 'file')}, which pruning leaves alone."


def _row(owner: str, entries: Sequence[Entry]) -> list[str]:
    days = [entry.called_at[:10] for entry in entries]
    standings = Counter(entry.standing for entry in entries)
    judged = entries[0].standing in _COUNTED
    counts = [f"{standings[each]:,}" if judged else "-" for each in _COUNTED]
    return [owner, f"{len(entries):,}", _cost(entries), min(days), max(days), *counts]


def _worth(entries: Sequence[Entry]) -> str:
    return f"{count(len(entries), 'recording')} that cost {_cost(entries)}"


def _cost(entries: Sequence[Entry]) -> str:
    unknown = any(entry.usd is None for entry in entries)
    return dollars(sum(entry.usd or 0 for entry in entries)) + (" or more" if unknown else "")

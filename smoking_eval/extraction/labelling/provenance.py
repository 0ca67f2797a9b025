"""Who made an answer key, when, and how well they agreed: the columns that say so, and the words for it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import msgspec
from msgspec import UNSET, UnsetType

from smoking_eval.files.cells import squeezed
from smoking_eval.files.plain import one_line
from smoking_eval.run.formats import count, estimate, some
from smoking_eval.run.manifest import KeyAgreement, Provenance

REMARKS = ("evidence", "comment", "unsure")
LABELLING = ("labelled_by", "labelled_at")
ADJUDICATION = ("adjudicated_by", "adjudicated_at", "agreement")
_PREFIX = "labelling_"


def column_names(fields: Collection[str]) -> dict[str, str]:
    """Each of our columns, with a prefix where the task has a field of that name."""
    taken = set(map(squeezed, fields))
    return {name: _PREFIX * (squeezed(name) in taken) + name for name in REMARKS + LABELLING + ADJUDICATION}


def is_provenance(column: str) -> bool:
    return column.removeprefix(_PREFIX) in LABELLING + ADJUDICATION


def is_unsure(cell: str) -> bool:
    return cell.lower() in ("yes", "true", "1")


def read_provenance(
    audits: Sequence[Mapping[str, str]], fields: Collection[str], *, private: bool
) -> Provenance | UnsetType:
    """From each row's audit columns. Unset when they do not say who labelled."""
    names = column_names(fields)
    if not audits or names["labelled_by"] not in audits[0]:
        return UNSET

    def cells(column: str) -> list[str]:
        return [cell for audit in audits if (cell := audit.get(names[column], ""))]

    def people(column: str) -> list[str]:
        return sorted({name.strip() for cell in set(cells(column)) for name in cell.split(";")} - {""})

    labellers, times = people("labelled_by"), cells("labelled_at") + cells("adjudicated_at")
    days = sorted(time[:10] for time in times if re.match(r"\d{4}-\d\d-\d\d", time))
    return Provenance(
        labellers=len(labellers),
        names=[] if private else labellers,
        adjudicators=[] if private else people("adjudicated_by"),
        days=list(dict.fromkeys(days[:1] + days[-1:])),
        adjudicated=len(cells("adjudicated_at")),
        unsure=sum(map(is_unsure, cells("unsure"))),
        agreement=_agreement(set(cells("agreement")), fields),
    )


def _agreement(cells: set[str], fields: Collection[str]) -> KeyAgreement | None:
    """Answer keys that were pasted together have several, of which none describes the whole."""
    try:
        (cell,) = cells
        agreement = msgspec.json.decode(cell, type=KeyAgreement)
    except (ValueError, msgspec.DecodeError):
        return None
    agreement.kappa = {name: kappa for name, kappa in agreement.kappa.items() if name in fields}
    return agreement


def describe(made: Provenance) -> Iterator[str]:
    who = some([one_line(name, 60) for name in made.names]) or count(made.labellers, "abstractor")
    when = f" ({' to '.join(made.days)}, UTC)" if made.days else ""
    judges = some([one_line(name, 60) for name in made.adjudicators])
    settled = f"; {count(made.adjudicated, 'note')} adjudicated{judges and f' by {judges}'}"
    unsure = f"; {count(made.unsure, 'note')} marked unsure"
    remarks = settled * bool(made.adjudicated) + unsure * bool(made.unsure)
    yield f"Answer key: labelled by {who}{when}{remarks}."
    if agreed := made.agreement:
        kappas = [
            f"{name} {with_interval(*figures[:3])}" for name, figures in agreed.kappa.items() if figures
        ]
        yield (
            f"Agreement before adjudication: every field on {estimate(agreed.complete)} of the "
            f"{count(agreed.complete.total, 'note')} labelled twice."
            + f" Cohen's kappa: {some(kappas, 10)}."
            * bool(kappas)
        )
    yield from (f"Caution: {caveat}." for caveat in caveats(made))


def caveats(made: Provenance | UnsetType) -> Iterator[str]:
    if made and made.agreement and (unsettled := made.agreement.unsettled):
        yield (
            f"the answer key leaves out {count(unsettled, 'note')} on which the abstractors differed, so"
            " scores may be too high"
        )


def with_interval(value: float, *interval: float) -> str:
    return f"{value:.2f}" + (f" [{', '.join(f'{end:.2f}' for end in interval)}]" if interval else "")

"""The labelling page and the adjudication page: each one file that loads nothing."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from smoking_eval.extraction.html_page import page_pieces
from smoking_eval.extraction.labelling import EDITOR_SCRIPT, EDITOR_STYLE, provenance
from smoking_eval.extraction.labelling.abstractions import Label, Paired
from smoking_eval.extraction.labelling.agreement import Agreement, agreed_values, agreement_table
from smoking_eval.extraction.labelling.form import Form
from smoking_eval.extraction.notes import INPUTS, Note
from smoking_eval.extraction.task import Task
from smoking_eval.files.hashing import digest
from smoking_eval.files.plain import file_name, printable
from smoking_eval.run.records import Inputs, Values

_ASSETS = Path(__file__).parent
_DOCUMENT = re.compile(r"\{\\rtf|<(?:!doctype|\?xml|html|body|div|p|table)\b", re.IGNORECASE)

Row = Mapping[str, object]  # of the exported answer key, by column


class Opinion(msgspec.Struct):
    values: Values
    evidence: list[str]
    comment: str
    unsure: bool


class PageNote(msgspec.Struct, omit_defaults=True):
    id: str
    patient_id: str
    text: str
    inputs: Inputs
    digest: str  # names it in saved work, which so holds no id, and never fits a note that has changed
    # For adjudication:
    opinions: list[Opinion] | None = None
    agreed: Values | None = None
    row: Row | None = None


def labelling_page(task: Task, notes: Sequence[Note], labeller: str, policy: str) -> str:
    form = task.form(tuple(task.fields))
    return _render(
        task,
        form,
        [_page_note(note) for note in notes],
        {
            "labeller": labeller,
            "done": "labelled",
            "file": file_name(f"{task.name}-key-{labeller}"),
            "header": _header(task, form, notes, provenance.LABELLING),
            "settled": [],
        },
        {"title": f"Label {task.name}: {labeller}", "policy": policy},
    )


def adjudication_page(task: Task, paired: Paired, agreement: Agreement, policy: str) -> str:
    """Rows that need no decision go straight to the export."""
    form, settled, disputed = task.form(paired.fields), [], []
    for note, labels in paired.notes:
        agreed, row = agreed_values(task, paired.fields, labels), _row(task, note, labels)
        if len(agreed) == len(paired.fields):
            settled.append({**row, **agreed})
            continue
        opinions = [
            Opinion(each.values, list(map(printable, each.evidence)), printable(each.comment), each.unsure)
            for each in labels
        ]
        disputed.append(msgspec.structs.replace(_page_note(note), opinions=opinions, agreed=agreed, row=row))
    notes = [note for note, _ in paired.notes]
    return _render(
        task,
        form,
        disputed,
        {
            "labeller": "",
            "done": "settled",
            "file": file_name(f"{task.name}-key-final"),
            "header": _header(task, form, notes, provenance.LABELLING + provenance.ADJUDICATION),
            "settled": settled,
            "agreement": agreement.for_key(),
        },
        {
            "title": f"Adjudicate {task.name}",
            "policy": policy,
            "abstractors": paired.names,
            "table": agreement_table(agreement),
            "notes_missing": not any(note.text for note in notes),
        },
    )


def _page_note(note: Note) -> PageNote:
    # A stray tag in a plain note stays as it is: parsing it could hide the words that follow.
    text = printable(note.text if "<" in note.text and not _DOCUMENT.match(note.text) else note.readable)
    return PageNote(note.id, note.patient_id, text, note.inputs, digest(f"{note.id}\n{text}")[:20])


def _header(task: Task, form: Form, notes: Sequence[Note], signature: Sequence[str]) -> list[str]:
    """With the age, sex and date, as a folder of .txt files has nowhere else to keep them."""
    ids = ["patient_id", *["note_id"] * any(note.id != note.patient_id for note in notes)]
    inputs = [name for name in INPUTS if any(getattr(note, name) is not None for note in notes)]
    names = provenance.column_names(task.fields)
    return [*ids, *inputs, *form.fields, *(names[name] for name in (*provenance.REMARKS, *signature))]


def _row(task: Task, note: Note, labels: Sequence[Label]) -> Row:
    names = provenance.column_names(task.fields)
    return {
        "patient_id": note.patient_id,
        "note_id": note.id,
        **note.inputs,
        names["evidence"]: " | ".join(dict.fromkeys(quote for each in labels for quote in each.evidence)),
        names["comment"]: " | ".join(each.comment for each in labels if each.comment),
        names["unsure"]: "yes" if any(each.unsure for each in labels) else "no",
        names["labelled_by"]: "; ".join(each.by for each in labels),
        names["labelled_at"]: max(each.at for each in labels),
    }


def _render(task: Task, form: Form, notes: Sequence[PageNote], export: Row, shown: Row) -> str:
    # Rewording a question must not orphan anyone's work, so only the fields' names and types count.
    purpose = digest(msgspec.json.encode([task.name, [(each.name, each.type) for each in form.questions]]))
    whose = [purpose, export["labeller"], [(note.digest, note.opinions) for note in notes]]
    data = {
        **export,
        "id": digest(msgspec.json.encode(whose))[:20],
        "purpose": purpose[:20],
        "form": form,
        "columns": provenance.column_names(task.fields),
        "notes": notes,
    }
    pieces = page_pieces(
        _ASSETS / "page.html",
        [_ASSETS / "page.css", EDITOR_STYLE],
        [EDITOR_SCRIPT, *(_ASSETS / name for name in ("work.js", "note.js", "page.js"))],
        msgspec.to_builtins(data),
        {"total": len(notes), "abstractors": (), "table": (), "notes_missing": False, **shown},
    )
    return "".join(pieces)

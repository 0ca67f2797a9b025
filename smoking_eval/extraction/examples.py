"""Labelled notes that an arm shows its model before the question. Their text is patient data."""

import dataclasses
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from smoking_eval.errors import InputError
from smoking_eval.extraction.dataset import ReadOptions, load_files, load_folder
from smoking_eval.extraction.fields import show
from smoking_eval.extraction.notes import Dataset, LabelledNote, Note
from smoking_eval.extraction.questions import document
from smoking_eval.files.hashing import digest
from smoking_eval.run.formats import count, some

MOST_EXAMPLES = 100  # every request carries them all
_OPENING = (
    "Examples follow: other patients' notes, each with its right values. They show what is wanted, and say"
    " nothing about the document that you are asked about. Give your own answer in the form asked for below."
)


@dataclass(frozen=True)
class Examples:
    path: Path
    notes: tuple[LabelledNote, ...]
    warnings: tuple[str, ...]

    @cached_property
    def text(self) -> str:
        """As a model sees them. Values, not codes, which mean something else for every note."""
        return "\n\n".join([_OPENING, *map(_shown, self.notes)])

    @cached_property
    def sha256(self) -> str:
        """Of what they hold, whatever the file's format or our wording."""
        return digest(
            repr([(each.note.inputs, each.note.text, sorted(_answers(each))) for each in self.notes])
        )

    def overlap(self, scored: Iterable[Note], *, private: bool) -> Iterator[str]:
        """Each way in which scored notes are also examples."""
        marks = {"id": _id, "patient": _patient, "text": _text}
        left = list(scored)
        for name, mark in marks.items():
            taken = {mark(each.note) for each in self.notes}
            if shared := [note.id for note in left if mark(note) in taken]:
                which = "" if private else f" ({some(shared)})"
                yield f"an example has the same {name} as {count(len(shared), 'scored note')}{which}"
                left = [note for note in left if mark(note) not in taken]


def load_examples(path: Path, options: ReadOptions) -> Examples:
    """`path` is a dataset's folder, or one table with notes and answers."""
    options = dataclasses.replace(options, patients=None, by_patient=False, labelled_only=False)
    try:
        dataset = _load(path, options)
    except InputError:
        if not options.columns:
            raise
        # --column describes the scored files, and the examples may have our own column names.
        dataset = _load(path, dataclasses.replace(options, columns={}))
    if len(dataset.notes) > MOST_EXAMPLES:
        raise InputError(
            f"{path}: {len(dataset.notes):,} examples, and every request would carry them all;"
            f" keep at most {MOST_EXAMPLES}"
        )
    return Examples(path, dataset.notes, dataset.warnings)


def _load(path: Path, options: ReadOptions) -> Dataset:
    return load_folder(path, options) if path.is_dir() else load_files(path, path, options)


def _answers(example: LabelledNote) -> list[str]:
    return [f"{name}: {show(value)}" for name, value in example.key.items()]


def _shown(example: LabelledNote) -> str:
    return "\n".join(["<example>", document(example.note), "Right values:", *_answers(example), "</example>"])


def _id(note: Note) -> str:
    return note.id.casefold()


def _patient(note: Note) -> str:
    return note.patient_id.casefold()


def _text(note: Note) -> str:
    return " ".join(note.text.casefold().split())

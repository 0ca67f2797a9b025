"""Notes in chunks, and a chunk read by a task's own provider: the unit of work of every back end."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.questions import Questions
from smoking_eval.extraction.task import Task
from smoking_eval.run.records import Prediction

T = TypeVar("T")
# Makes a note's result from its answer and whether it was skipped. It must pickle, to reach a worker.
Finish = Callable[[Questions, Prediction, bool], T]
_CHARACTERS_A_NOTE = 2000  # longer notes make a shorter chunk


class Chosen(NamedTuple):
    note: Note
    skipped: bool = False  # the task's own provider answers it


def in_chunks(notes: Iterable[Chosen], size: int) -> Iterator[list[Chosen]]:
    chunk: list[Chosen] = []
    room = size * _CHARACTERS_A_NOTE
    for each in notes:
        chunk.append(each)
        room -= len(each.note.text)
        if len(chunk) == size or room <= 0:
            yield chunk
            chunk, room = [], size * _CHARACTERS_A_NOTE
    if chunk:
        yield chunk


def read_chunk(task: Task, spec: str | None, finish: Finish[T], chunk: Iterable[Chosen]) -> list[T]:
    """By the task's own provider of that name, or its first."""
    own = task.own_providers()
    extractor, results = own[spec or next(iter(own))](), []
    for note, skipped in chunk:
        questions = Questions(task, note)
        results.append(finish(questions, extractor.answer(questions, 1), skipped))
    return results

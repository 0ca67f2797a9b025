"""What `extract` and `screen` share: bad rows, progress, interruption and the checkpoint."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from smoking_eval.cli.arguments import say
from smoking_eval.cli.driving import with_progress
from smoking_eval.extraction.chunks import Finish, T
from smoking_eval.extraction.dataset import BadRow, Tally, good_notes
from smoking_eval.extraction.extract import Extraction
from smoking_eval.extraction.notes import Note
from smoking_eval.extraction.pipeline import Pipeline
from smoking_eval.files.checkpoint import checkpoint_path, open_checkpoint
from smoking_eval.run.formats import count
from smoking_eval.run.interrupts import NOTICE, Interrupts
from smoking_eval.run.spending import spending_lines


def usable_notes(rows: Iterator[Note | BadRow], bad: Tally) -> Iterator[Note]:
    yield from good_notes(rows, bad)
    for problem in bad.lines():
        say(f"warning: {problem}")


@contextmanager
def running(
    extraction: Extraction, finish: Finish[T], kind: type[T], out: Path | None
) -> Iterator[tuple[Pipeline[T], Iterator[T]]]:
    """The block takes all the results and writes the output. If it is cut short, the checkpoint stays."""
    try:
        with Interrupts(), open_checkpoint(out) as checkpoint:
            pipeline = Pipeline(extraction, finish, kind, checkpoint)
            try:
                extraction.start()
                with closing(pipeline.results()) as results:
                    yield pipeline, with_progress(results, extraction.total, "note")
            except BaseException as error:
                extraction.calling.cancel()
                if isinstance(error, KeyboardInterrupt) and not extraction.is_local:
                    say(NOTICE)
                raise
            finally:
                for line in spending_lines(extraction.answering.close()):
                    say(line)
    except KeyboardInterrupt:
        if out and checkpoint_path(out).exists():
            say(f"The same command goes on from {checkpoint_path(out)}, which holds patient data")
        raise
    if pipeline.resumed:
        say(f"Resumed: {count(pipeline.resumed, 'note')} had been done before")
    if not pipeline.unfinished:
        extraction.calling.remove_marker()

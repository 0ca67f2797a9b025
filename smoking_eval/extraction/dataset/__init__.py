"""Notes, answer keys and saved predictions, as people save them. See `docs/reference/input-files.md`."""

from smoking_eval.extraction.dataset.codes import parse_codes
from smoking_eval.extraction.dataset.columns import ReadOptions, audit_name, names_patient, parse_columns
from smoking_eval.extraction.dataset.datasets import load_files, load_folder
from smoking_eval.extraction.dataset.keys import Key, KeyRow, load_abstractor_keys, load_key
from smoking_eval.extraction.dataset.matching import Roster
from smoking_eval.extraction.dataset.predictions import SavedPrediction, load_predictions
from smoking_eval.extraction.dataset.problems import BadRow, Tally
from smoking_eval.extraction.dataset.streaming import good_notes, load_notes, stream_notes

__all__ = [
    "BadRow",
    "Key",
    "KeyRow",
    "ReadOptions",
    "Roster",
    "SavedPrediction",
    "Tally",
    "audit_name",
    "good_notes",
    "load_abstractor_keys",
    "load_files",
    "load_folder",
    "load_key",
    "load_notes",
    "load_predictions",
    "names_patient",
    "parse_codes",
    "parse_columns",
    "stream_notes",
]

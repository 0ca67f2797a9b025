"""The built-in task, in the forms in which tests of its parts need it."""

import msgspec

from smoking_eval.extraction.dataset import ReadOptions
from smoking_eval.extraction.fields import Rules
from smoking_eval.extraction.questions import Prompting, Questions
from smoking_eval.extraction.scoring import Scoring
from smoking_eval.tasks.smoking.task import SMOKING

READ = ReadOptions(SMOKING)


def scoring_by(profile, fields, *rules):
    return Scoring(SMOKING, fields, Rules(profile, *rules))


def prompt_for(note, method="choose"):
    return Prompting(SMOKING, "Policy.", method).prompt(Questions(SMOKING, note))


def reword_question(monkeypatch, wording):
    """As a later release might."""
    reworded = msgspec.structs.replace(SMOKING.fields["quit_date"], description=wording)
    monkeypatch.setitem(SMOKING.fields, "quit_date", reworded)

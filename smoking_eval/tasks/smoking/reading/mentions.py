"""Finds the sentences that may bear on smoking, and reads them into resolved clauses."""

from bisect import bisect_right
from collections.abc import Iterator
from string import ascii_lowercase

from smoking_eval.tasks.smoking.reading.clauses import Clause, split_clauses, tags_of
from smoking_eval.tasks.smoking.reading.forms import tidy
from smoking_eval.tasks.smoking.reading.lexicon import lexicon
from smoking_eval.tasks.smoking.reading.parsing import parse
from smoking_eval.tasks.smoking.reading.scope import Scope
from smoking_eval.tasks.smoking.reading.senses import in_their_senses
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.setting import Setting
from smoking_eval.tasks.smoking.reading.staleness import Staleness
from smoking_eval.tasks.smoking.reading.subjects import Subjects
from smoking_eval.tasks.smoking.reading.tags import tag_set

_LETTERS = bytes(byte if chr(byte) in ascii_lowercase else ord(" ") for byte in range(256))
_OWN_HABIT = tag_set("PRONOUN PATIENT SMOKER SMOKES SMOKED HAS_SMOKED RATE TOTAL NEVER QUIT POINT DURATION")
_PROHIBITION = tag_set("NEG SMOKING OR OTHER WORD FOR DURATION UNTIL SECTION")
_ORDER = tag_set("QUIT SMOKING TOBACCO CIGARETTE OR OTHER PLAN IF SMOKES CURRENT")  # "Stop smoking."
_REACH = 3  # sentences after a mention that may go on about it without naming it


def find_triggers(text: str) -> list[int]:
    """Where simplified text has the words that make a sentence worth reading."""
    # Bytes split into words several times faster than a pattern finds them.
    letters = f" {text} ".encode("ascii", "replace").translate(_LETTERS)
    positions = []
    for word in lexicon().triggers.intersection(letters.split()):
        at = -1
        while (at := letters.find(b" %b " % word, at + 1)) >= 0:
            positions.append(at)
    return positions


def _as_field(text: str) -> str:
    """A table's row, "| Pack-years | 30 |", as the field that it stands for."""
    return text[1:].replace("|", ":", 1) if text[0] == "|" else text


def _is_joined(before: Sentence, sentence: Sentence) -> bool:
    """A blank line ends a passage, except after a heading or between short fields or bullets."""
    if before.paragraph == sentence.paragraph or before.text[-1] == ":":
        return True
    return all(len(s.text) < 70 and (":" in s.text[:40] or s.text[0] in "-*•") for s in (before, sentence))


def _apply_setting(clause: Clause, setting: Setting) -> None:
    sentence, second = clause.sentence, setting.second_patient
    if second is not None and sentence.end > second:
        clause.ours = False
    elif setting.is_of_a_child:
        # "No smoking." is said of the home or the pregnancy. A column's age of 0 may only mean "not known".
        denies = not clause.tags.isdisjoint({"NEG", "NEVER"})
        clause.ours = not clause.tags.isdisjoint(_OWN_HABIT) and (denies or not setting.introduces_a_child)
    elif clause.tags <= _PROHIBITION and "no smoking" in sentence.text and setting.instructs(sentence):
        clause.planned = True
    elif "QUIT" in clause.tags and clause.tokens and tags_of(clause.tokens) <= _ORDER:
        verb = clause.tokens[0].text  # "quit" is also the past tense
        named = len(clause.tokens) > 1 and clause.opener != "AND"
        clause.planned |= named and (verb == "stop" or (verb == "quit" and setting.instructs(sentence)))


def read_clauses(sentences: list[Sentence], triggers: list[int], setting: Setting) -> Iterator[list[Clause]]:
    """The clauses of each sentence that was worth reading, in order."""
    anchor = setting.anchor
    scope, staleness = Scope(Subjects(setting.sex)), Staleness()
    starts = [sentence.start for sentence in sentences]
    wanted = [False] * (len(sentences) + 1)
    for position in triggers:
        wanted[bisect_right(starts, position) - 1] = True
    last_read = last_mention = -_REACH - 1
    passage = 0
    earlier: list[Clause] = []
    for i, sentence in enumerate(sentences):
        if not (wanted[i] or wanted[i + 1] or last_read == i - 1):
            continue
        joined = last_read == i - 1 and _is_joined(sentences[i - 1], sentence)
        follows = joined and i - last_mention <= _REACH
        leads = wanted[i + 1] and _is_joined(sentence, sentences[i + 1])
        contrasts = joined and wanted[i - 1] and "never" in sentence.text  # "Dad smoked. She never did."
        if not (wanted[i] or follows or leads or contrasts):
            continue
        if not joined:
            scope = Scope(Subjects(setting.sex))
            earlier = []
        if not follows:
            passage += 1
        tokens = in_their_senses(parse(_as_field(sentence.text), anchor), sentence.text)
        clauses = split_clauses(sentence, tidy(tokens, anchor))
        scope.resolve(clauses, i - last_mention)
        staleness.resolve(clauses, earlier)
        for clause in clauses:
            clause.passage = passage
            if clause.ours:
                _apply_setting(clause, setting)
            if clause.ours and (clause.tokens or clause.label):
                last_mention = i
        last_read, earlier = i, clauses
        yield clauses

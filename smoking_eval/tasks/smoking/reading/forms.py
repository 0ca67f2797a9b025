"""Tidies the habits of forms: tick boxes, lists of choices, and asides within a label."""

from itertools import groupby, takewhile

from smoking_eval.tasks.smoking.reading.clauses import CHANGES, SMOKE_WORDS, tags_of
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.tags import tag_set
from smoking_eval.tasks.smoking.reading.times import Anchor

_BOXES = ("TICKED", "UNTICKED")
_CHOICES = frozenset({"NEVER", "FORMER", "CURRENT", "YES", "NEG", "EVER"})
_LETTERS = {"y": Token("YES"), "n": Token("NEG")}
_REDACTED = Token("VAGUE")
_ANSWERS = _CHOICES - {"EVER"} | {"UNKNOWN"}
_ASSERTS = tag_set(
    "SMOKES SMOKED HAS_SMOKED PRONOUN QUIT START RESTART SINCE UNTIL FORMER CURRENT DURATION RATE"
)
_IN_CHOICES = _CHOICES | {"SLASH", "STOP", "SMOKER", "SMOKED", "HABIT", "UNKNOWN", "OPEN", "CLOSE"}
_NAMES = frozenset(
    {"TOBACCO", "SMOKING", "SMOKER", "CIGARETTE", "HISTORY", "SECTION", "COLON", "OTHER", "INHALED"}
)
_KEPT_IN_QUESTION = CHANGES | tag_set(
    "TOBACCO CIGARETTE OTHER INHALED PACK_YEARS EVER CURRENT RELATIVE PLAN ATTEMPT WORD"
)
_BEFORE_HEADING_DATE = tag_set("WORD SECTION OPEN FROM IN")
_KEPT_IN_LABEL = frozenset({"CODE", "STALE", "WRONG", "FRESH", "THEN", "RESTART", "RELATIVE", "INHALED"})


def _ticked_only(tokens: list[Token]) -> list[Token]:
    """Drops each choice whose box is empty. Boxes come before their choices, unless one ends the line."""
    first = next(i for i, token in enumerate(tokens) if token.tag in _BOXES)
    end = max(i for i, token in enumerate(tokens) if token.tag in _BOXES) + 1
    before, after = tags_of(tokens[max(first - 1, 0) : first]), tags_of(tokens[end : end + 1])
    trailing = before - {"COLON"} and (not after or (before <= _ANSWERS and not after <= _ANSWERS))
    if trailing:
        return _with_trailing_boxes(tokens[:end], first) + ([Token("STOP"), *tokens[end:]] if after else [])
    kept: list[Token] = []
    keep = True
    for token in tokens[first:]:
        if token.tag in _BOXES:
            keep = token.tag == "TICKED"
            kept += [Token("COMMA")] if keep and kept else []
        elif keep:
            kept.append(token)
    return _answered(tokens[:first], kept)


def _with_trailing_boxes(tokens: list[Token], first: int) -> list[Token]:
    start = max((i + 1 for i in range(first) if tokens[i].tag == "COLON"), default=0)
    if first and tokens[first - 1].tag in ("YES", "NEG"):
        start = first - 1
    elif not start:
        start = next((i for i in range(first) if tokens[i].tag in _CHOICES), 0)
    kept: list[Token] = []
    choice: list[Token] = []
    for token in tokens[start:]:
        if token.tag in _BOXES:
            kept += choice if token.tag == "TICKED" else []
            choice = []
        else:
            choice.append(token)
    return _answered(tokens[:start], kept)


def _answered(question: list[Token], answer: list[Token]) -> list[Token]:
    """The words before the boxes are their label, with or without a colon."""
    if question and question[-1].tag != "COLON":
        question = [*(token for token in question if token.tag != "COLON"), Token("COLON")]
    if (
        tags_of(question) <= {"SECTION", "COLON"}
        and tags_of(answer[:1]) & {"TOBACCO", "SMOKING", "CIGARETTE"}
        and tags_of(answer) <= _NAMES | {"COMMA"}
    ):
        return [answer[0], Token("COLON"), Token("YES")]
    return question + (answer or [Token("BLANK")])


def _is_redacted(tokens: list[Token], i: int) -> bool:
    """In "she smokes ___ a day" a number was removed; in "Packs/day: ___" none was ever given."""
    if tokens[i].text != "___":
        return False
    tags = tags_of(tokens)
    if "COLON" not in tags:
        return not tags.isdisjoint(_ASSERTS | {"HISTORY"})
    value = list(takewhile(lambda token: token.tag != "COLON", tokens[:i][::-1]))
    if not value or value[-1].tag == "BLANK":  # it is a form left empty, unless another figure is given
        return len(tokens) > i + 1 and not tags.isdisjoint({"DURATION", "RATE", "POINT", "TOTAL"})
    return any(token.tag in _ASSERTS and token.value != "noun" for token in value)


def _with_redactions(tokens: list[Token]) -> list[Token]:
    """A removed number is vague, and a rate that has lost its number still tells of a habit."""
    result: list[Token] = []
    for i, token in enumerate(tokens):
        if token.tag == "RATE_FIELD" and i and result[-1] is _REDACTED:
            result[-1:] = [Token("HABIT"), Token("CIGARETTE")]
        else:
            result.append(_REDACTED if _is_redacted(tokens, i) else token)
    return result


def _without_choices(tokens: list[Token]) -> list[Token]:
    """A list such as "Never / Former / Current" is a question that nobody answered."""
    kept: list[Token] = []
    for is_list, group in groupby(tokens, key=lambda token: token.tag in _IN_CHOICES):
        run = list(group)
        choices = _CHOICES & tags_of(run)
        unanswered = choices >= {"YES", "NEG"} or ("NEVER" in choices and len(choices - {"NEG"}) > 1)
        kept += [Token("BLANK")] if is_list and unanswered and "SLASH" in tags_of(run) else run
    return kept


def _is_old(token: Token, anchor: Anchor) -> bool:
    day = token.value.day if token.tag == "POINT" and token.value.form == "date" else None
    return bool(day and anchor.visit and day.order < anchor.visit.order[: sum(map(bool, day))])


def _plain_labels(tokens: list[Token], anchor: Anchor) -> list[Token]:
    """Turns "Tobacco (2019):" into a stale "Tobacco:", and "Tobacco - none" into "Tobacco: none"."""
    result: list[Token] = []
    opened = None
    for token in tokens:
        if token.tag == "OPEN":
            opened = len(result)
        elif token.tag == "COLON" and opened and result[-1].tag == "CLOSE":
            aside = result[opened:]
            result[opened:] = [item for item in aside if item.tag in _KEPT_IN_LABEL]
            if any(_is_old(item, anchor) for item in aside) and not any(
                item.tag == "SMOKER" for item in result
            ):
                result.insert(0, Token("STALE"))
            opened = None
        elif (
            token.tag == "DASH"
            and result
            and result[-1].tag != "COLON"
            and all(t.tag in _NAMES for t in result)
        ):
            token = Token("COLON")
        result.append(token)
    return result


def _is_dictated_field(tokens: list[Token]) -> bool:
    """As in "Tobacco use, none.", where the typist put a comma for the colon."""
    name = tags_of(tokens[:-2])
    answered = len(tokens) > 2 and tokens[-2].tag == "COMMA" and tokens[-1].tag in ("NEG", "YES", "UNKNOWN")
    return answered and name <= _NAMES | {"AND", "OR", "SLASH"}


def _dates_entry(tokens: list[Token], i: int) -> bool:
    """The date in "as of 3/2019" or "2019 visit:" dates an entry, not a smoking habit."""
    before, after = tags_of(tokens[:i]), [token.tag for token in tokens[i + 1 : i + 4]]
    when = tokens[i].value
    if when.form != "date" or "QUIT" in before or ("FROM" in before and "TO" in before.union(after[:1])):
        return False
    if "COLON" in after and before <= _BEFORE_HEADING_DATE:
        return bool(before or when.day.day or after[0] != "COLON")  # "2009: quit" is a line of a timeline
    near = tags_of(
        takewhile(lambda item: item.tag not in ("COLON", "COMMA"), tokens[max(i - 3, 0) : i][::-1])
    )
    return bool(near & {"DATED", "STALE", "FRESH"}) and not near & (CHANGES | {"SINCE", "ABSTINENT"})


def _mark_old_entries(tokens: list[Token], anchor: Anchor) -> list[Token]:
    for i, token in enumerate(tokens):
        if token.tag == "POINT" and _dates_entry(tokens, i):
            old = _is_old(token, anchor)
            kept = [item for item in tokens[:i] if not (old and item.tag == "FRESH")]
            return [*kept, Token("STALE" if old else "DATED"), *tokens[i + 1 :]]
    return tokens


def _as_label(tokens: list[Token]) -> list[Token]:
    """A question becomes the label of its answer, and asserts nothing itself."""
    at = next(i for i, token in enumerate(tokens) if token.tag == "QUESTION")
    question, answer = tokens[:at], [token for token in tokens[at + 1 :] if token.tag != "QUESTION"]
    asked = tags_of(question)
    if asked & {"POINT", "RATE", "TOTAL"} or not question or question[-1].tag in ("OPEN", "COLON"):
        return question + answer  # it only shows doubt: "quit 2010?"
    label = [token for token in question if token.tag in _KEPT_IN_QUESTION]
    if asked & {"SMOKED", "HAS_SMOKED", "FORMER"} and "EXTENT" not in asked:
        label = [*(token for token in label if token.tag != "CURRENT"), Token("EVER")]
    if asked & SMOKE_WORDS:
        label.append(Token("SMOKING"))
    return [*label, Token("COLON"), *(answer or [Token("BLANK")])]


def tidy(tokens: list[Token], anchor: Anchor) -> list[Token]:
    tags = tags_of(tokens)
    while tokens and tokens[0].tag == "DASH":
        tokens = tokens[1:]
    if "AFTER_HEDGE" in tags:  # "+tob"
        tokens = [Token("YES") if token.text == "+" and i < 4 else token for i, token in enumerate(tokens)]
    if len(tokens) > 2 and tokens[-2].tag in ("COLON", "QUESTION") and tokens[-1].text in ("y", "n"):
        tokens = [*tokens[:-1], Token("YES" if tokens[-1].text == "y" else "NEG")]
    if "COMMA" in tags:
        end = [token.tag for token in tokens].index("STOP") if "STOP" in tags else len(tokens)
        if _is_dictated_field(tokens[:end]):
            tokens = [*tokens[: end - 2], Token("COLON"), *tokens[end - 1 :]]
    if "QUESTION" in tags:
        tokens = _as_label(tokens)
        tags = tags_of(tokens)
    if "BLANK" in tags and tags.isdisjoint(_BOXES):
        tokens = _with_redactions(tokens)
    if not tags.isdisjoint(_BOXES):
        tokens = _ticked_only([_LETTERS.get(token.text, token) for token in tokens])
    if "SLASH" in tags:
        tokens = _without_choices(tokens)
    if "DASH" in tags or "COLON" in tags:
        tokens = _plain_labels(tokens, anchor)
    return _mark_old_entries(tokens, anchor) if "POINT" in tags else tokens

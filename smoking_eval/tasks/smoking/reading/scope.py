"""Decides which clauses are about the patient's own cigarettes, and what negation or advice reaches them."""

from msgspec import Struct

from smoking_eval.tasks.smoking.reading.clauses import (
    ABOUT_SMOKING,
    CIGARETTE_WORDS,
    OTHER_SUBSTANCES,
    SMOKE_WORDS,
    SUBJECTS,
    Clause,
    tags_of,
)
from smoking_eval.tasks.smoking.reading.continuation import (
    STEPS,
    completes_rate,
    goes_on,
    is_bare_quit,
    is_bare_start,
    skips_aside,
)
from smoking_eval.tasks.smoking.reading.lexicon import Token
from smoking_eval.tasks.smoking.reading.lists import carry_along
from smoking_eval.tasks.smoking.reading.sentences import Sentence
from smoking_eval.tasks.smoking.reading.subjects import Subjects
from smoking_eval.tasks.smoking.reading.tags import tag_set

_BEFORE_PRODUCT = tag_set("AMOUNT HABIT WORD VAGUE COUNT HEDGE FRACTION CURRENT")
_ELIDED = SUBJECTS | tag_set("NEG NEVER IS START")
_DOSE = tag_set("RATE TOTAL FOR DURATION")
_OF_A_HABIT = ABOUT_SMOKING | STEPS | tag_set("QUIT QUANTITY COUNT NEVER NO_LONGER UNTIL")
_CERTAIN = CIGARETTE_WORDS | tag_set("SMOKER SMOKING NEVER NEG QUIT")


def _names_other_product(tokens: list[Token], i: int) -> bool:
    """Whether the smoking word at `i` is about something else: "smokes a cigar", "marijuana smoker"."""
    if i and tokens[i - 1].tag == "INHALED":
        return True
    for token in tokens[i + 1 : i + 5]:
        if token.tag not in _BEFORE_PRODUCT:
            return token.tag == "INHALED"
    return False


def _substance(clause: Clause) -> str | None:
    """One of "cigarettes", "inhaled" (another thing that is smoked) and "other"; None if it names none."""
    tags = clause.tags
    other = "inhaled" if "INHALED" in tags else "other" if "OTHER" in tags else None
    if (
        "SMOKED" in tags
        and tags & ABOUT_SMOKING == {"SMOKED"}
        and any(token.value == "elided" for token in clause.tokens)
    ):
        return other  # "but he used to" is about whatever came before
    if other is None:
        return "cigarettes" if "QUANTITY" in tags or not tags.isdisjoint(ABOUT_SMOKING) else None
    label = tags_of(clause.label)
    if label & OTHER_SUBSTANCES and not label & ABOUT_SMOKING:
        if all(token.value == "any" for token in clause.label if token.tag in OTHER_SUBSTANCES):
            return (
                "cigarettes" if tags & (CIGARETTE_WORDS | {"SMOKER"}) else other
            )  # "Substances: no tobacco"
        passive = any(token.value == "passive" for token in clause.label)
        return (
            "cigarettes"
            if (tags >= {"NEVER", "SMOKER"} if passive else tags & {"CIGARETTE", "TOTAL"})
            else other
        )
    if label & ABOUT_SMOKING and not tags & {"NEG", "NEVER", "RATE", "TOTAL"}:
        given = tags_of(clause.tokens)
        if given & OTHER_SUBSTANCES and not given & ABOUT_SMOKING:
            return other
        tags = given if given & OTHER_SUBSTANCES else tags
    if tags & ABOUT_SMOKING == {"RATE"} and any(token.value == "canned" for token in clause.tokens):
        return other  # "drinks a 12-pack a week"
    tried = any(token.tag == "EXPERIMENT" and "cig" in token.text for token in clause.tokens)
    if tried or not tags.isdisjoint(CIGARETTE_WORDS):
        return "cigarettes"
    tokens = clause.tokens + clause.label
    smokes = any(t.tag in SMOKE_WORDS and not _names_other_product(tokens, i) for i, t in enumerate(tokens))
    return "cigarettes" if smokes else other


def _is_elided(clause: Clause, previous: Clause) -> bool:
    """As in "her husband smokes but she does not", and "both parents were smokers; he never took it up"."""
    tags = clause.tags
    if previous.ours or not tags <= _ELIDED or tags.isdisjoint(SUBJECTS):
        return False
    smokers = bool(previous.tags & SMOKE_WORDS) or any(token.value == "passive" for token in previous.tokens)
    return smokers and ("NEVER" in tags or (clause.opener == "BUT" and "START" not in tags))


def _is_product_aside(clause: Clause, previous: Clause) -> bool:
    """As in "tobacco use (cigars)"."""
    product = clause.tags <= OTHER_SUBSTANCES and not any(token.value for token in clause.tokens)
    general = previous.tags & ABOUT_SMOKING <= {"TOBACCO", "DEPENDENCE", "SMOKER"}
    return clause.opener == "OPEN" and product and general and previous.tags.isdisjoint({"NEG", "NEVER"})


def _is_about_something_else(clauses: list[Clause]) -> bool:
    """Whether a sentence has words of its own, and none that tell of a habit."""
    if any(clause.tags & _OF_A_HABIT for clause in clauses):
        return False
    return any(t.tag in ("WORD", "RELATIVE") and len(t.text) > 1 for c in clauses for t in c.tokens)


class Scope(Struct):
    """What carries over from clause to clause within a run of sentences."""

    subjects: Subjects
    topic: str | None = None
    exposed: Sentence | None = None  # the last field on secondhand smoke
    last: Clause | None = None  # in this sentence or the one before

    def _about(self, clause: Clause, previous: Clause | None) -> str | None:
        """The substance that the clause names, which as a rule becomes the topic."""
        if "SECTION" in clause.tags and clause.label:
            self.topic = None
        substance = _substance(clause)
        within = previous is not None and not clause.label and clause.opener != "STOP"
        if (
            substance == "cigarettes"
            and within
            and self.topic == "inhaled"
            and clause.tags.isdisjoint(_CERTAIN)
        ):
            substance = "inhaled"  # "uses cannabis, smokes most nights"
        if substance == "cigarettes" and within and self.exposed is clause.sentence and clause.tags <= _DOSE:
            substance = "other"  # "Secondhand smoke: from his wife, 1 ppd"
        if clause.label and any(token.value == "passive" for token in clause.label):
            self.exposed = clause.sentence
        # "1 ppd, no alcohol, quit 2010" goes on about smoking; "nonsmoker, no alcohol, quit 2010" does not.
        after_habit = within and previous and previous.tags.isdisjoint({"NEG", "NEVER"})
        denied_aside = substance != "cigarettes" == self.topic and after_habit and "NEG" in clause.tags
        listed = clause.opener == "COMMA" and clause.tags == {"INHALED"}  # "Types: cigarettes, cigars"
        if substance and not (denied_aside or (listed and self.topic)):
            self.topic = substance
        elif self.topic is None and (is_bare_quit(clause) or is_bare_start(clause)):
            self.topic = "cigarettes"
        return substance

    def resolve(self, clauses: list[Clause], distance: int) -> None:
        """Fills in `ours`, `negated` and `planned` for a sentence `distance` after the last about smoking."""
        subjects, previous = self.subjects, None
        outside: tuple[str | None, bool] | None = None  # the state before a bracket opened
        opens_history = is_bare_start(clauses[0]) and any("RATE" in clause.tags for clause in clauses[:3])
        drifted = (distance > 1 or _is_about_something_else(clauses)) and not (
            clauses[0].label or opens_history
        )
        untimed = False  # a rate lacks its years
        for clause in clauses:
            if clause.opener == "OPEN":
                outside = self.topic, subjects.about_relative
            elif clause.opener == "CLOSE" and outside:
                self.topic, subjects.about_relative = outside[0] or self.topic, outside[1]
            if not clause.tags:
                continue
            subjects.follow(clause, previous)
            substance = self._about(clause, previous)
            smoking = substance == "cigarettes" or (
                substance is None
                and self.topic == "cigarettes"
                and (goes_on(clause, previous, drifted) or (untimed and completes_rate(clause)))
            )
            untimed = (untimed or (smoking and "RATE" in clause.tags)) and "DURATION" not in clause.tags
            if smoking:
                unnamed = substance is None and not (clauses[0].ours and skips_aside(clause, previous))
                clause.guessed = unnamed and drifted and "WORD" in (previous or clause).tags
                drifted = False
            elif "WORD" in clause.tags and clause.opener != "OPEN":
                drifted = True
            told = substance is not None or "QUIT" in clause.tags or not clause.tags.isdisjoint(STEPS)
            subjects.relative_smokes |= smoking and told and subjects.about_relative
            clause.ours = smoking and not subjects.about_relative
            clause.doubtful = (
                smoking
                and subjects.about_relative
                and not any(other and other.tags & {"RELATIVE", "FAMILY"} for other in (clause, previous))
            )
            if self.last and _is_elided(clause, self.last):
                clause.tokens.append(Token("SMOKES"))
                clause.ours = not subjects.about_relative
            elif previous and _is_product_aside(clause, previous):
                previous.ours = False
            previous = self.last = clause
        if len(clauses) > 1:
            carry_along(clauses)

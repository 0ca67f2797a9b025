"""Judges whether a clause that names no substance is still about smoking."""

from smoking_eval.tasks.smoking.reading.clauses import (
    OTHER_SUBSTANCES,
    SUBJECTS,
    Clause,
    tags_of,
)
from smoking_eval.tasks.smoking.reading.event_names import named_events
from smoking_eval.tasks.smoking.reading.tags import tag_set

STEPS = tag_set("RESTART START CHANGE BREAK EXCEPT ABSTINENT")


def _has_own_quit(clause: Clause) -> bool:
    """Whether it has a "quit" or "stopped" that is not said of a cough or a medicine."""
    tokens = clause.label + clause.tokens
    for i, token in enumerate(tokens):
        if token.tag == "QUIT":
            before = tags_of(tokens[:i])
            if token.value is None or before.isdisjoint({"WORD", "AID"}) or tokens[i - 1].tag == "PRONOUN":
                return True
    return False


def _refers_back(clause: Clause) -> bool:
    tags = [token.tag for token in clause.tokens]
    names_something = tags[:1] == ["PRONOUN"] or clause.opener in ("WITH", "AND")
    return not names_something and (
        clause.opener == "WHICH" or "PRONOUN" in tags or not STEPS.isdisjoint(tags)
    )


def _tells_until(clause: Clause) -> bool:
    """As in "and kept at it until his stroke"."""
    tags = [token.tag for token in clause.tokens]
    return "UNTIL" in tags[:3] and tags[0] != "WORD" and any(named_events(clause.tokens))


def skips_aside(clause: Clause, previous: Clause | None) -> bool:
    """Whether "who" reaches past an aside that names nobody: "a smoker, no amounts given, who quit"."""
    if clause.opener != "WHO" or previous is None or previous.opener not in ("COMMA", "OPEN", "DASH"):
        return False
    return not previous.tags.isdisjoint({"NEG", "UNKNOWN", "EXTENT"}) or tags_of(previous.tokens[:1]) == {
        "AT"
    }


def says_how_many_now(clause: Clause) -> bool:
    """As in "used to smoke 2 ppd, now just a few after dinner"."""
    first, second, third, *_ = [*(token.tag for token in clause.tokens), "", "", ""]
    counts_another = third in ("WORD", "DAYS", "OTHER", "INHALED", "RELATIVE")
    return bool(clause.opener) and (first, second) == ("CURRENT", "VAGUE") and not counts_another


def _shares_another_subject(clause: Clause, previous: Clause) -> bool:
    """As in "steroids were tapered and stopped"."""
    if clause.opener != "AND" or previous.ours or previous.tags & SUBJECTS or clause.tags & SUBJECTS:
        return False
    is_passive = tags_of(previous.tokens[:1]) == {"WORD"} and not previous.tags.isdisjoint({"WAS", "IS"})
    return is_passive and all(token.tag != "QUIT" or token.value for token in clause.tokens)


def goes_on(clause: Clause, previous: Clause | None, drifted: bool) -> bool:
    """Whether a clause that names no substance can be taken to go on about the last one.

    After something else has come up ("has had a cough, started 3 days ago"), it takes more.
    """
    tags = clause.tags
    if clause.opener == "WHICH" and previous and tags_of(previous.tokens[-1:]) & {"AID", "WORD", "OTHER"}:
        # "Tobacco and alcohol, which he stopped in June", but not "on varenicline, which he stopped".
        return previous.ours and "QUIT" in tags and [t.tag for t in previous.tokens[-2:]] == ["OR", "OTHER"]
    if clause.opener == "OPEN" and previous and not previous.ours and previous.tags & OTHER_SUBSTANCES:
        return False
    if previous and _shares_another_subject(clause, previous):
        return False
    if "QUIT" in tags and _has_own_quit(clause):
        strong = any(token.tag == "QUIT" and token.value != "weak" for token in clause.label + clause.tokens)
        linked = clause.opener in ("AND", "THEN") or skips_aside(clause, previous)
        return not drifted or strong or "PRONOUN" in tags or linked
    elided = any(token.value == "elided" for token in clause.tokens[:2])  # "but she did in college"
    if previous and previous.ours and (elided or _tells_until(clause)):
        return True
    if "RESTART" in tags:
        at = next((i for i, token in enumerate(clause.tokens) if token.tag == "RESTART"), 0)
        return "AID" not in tags and tags_of(clause.tokens[max(at - 1, 0) : at]) != {"WORD"}
    carries_on = clause.opener in ("THEN", "EARLIER") or tags == {"NEG", "SINCE", "POINT"}
    if drifted and not (previous and carries_on):
        return False
    if tags.isdisjoint({"WORD", "AID"}) or says_how_many_now(clause):
        return True
    if (
        previous
        and previous.ours
        and "DURATION" in tags
        and tags & {"FOR", "LASTED"}
        and _refers_back(clause)
    ):
        # The years that belong to a rate: "2 packs a day, a routine that she followed for 20 years".
        return ("RATE" in previous.tags and "DURATION" not in previous.tags) or bool(tags & STEPS)
    tokens = clause.label + clause.tokens
    step = next((i for i, token in enumerate(tokens) if token.tag in STEPS), None)
    return step is not None and tags_of(tokens[: step + 2]).isdisjoint({"WORD", "AID"})


def completes_rate(clause: Clause) -> bool:
    """Whether a clause gives the years of a rate before it: "1 ppd, mostly Pall Malls, for 30 years"."""
    tags = [token.tag for token in clause.tokens]
    if "DURATION" not in tags or clause.label or clause.opener in ("", "STOP"):
        return False
    at = tags.index("DURATION")
    setting = clause.opening == "while" and SUBJECTS.isdisjoint(tags)  # "while in the navy for 10 years"
    return tags[at - 1 :] == ["FOR", "DURATION"] and (setting or set(tags[: at - 1]) <= {"IS", "THIS"})


def is_bare_quit(clause: Clause) -> bool:
    """With nothing else in view, "quit in 2010" is about smoking."""
    for token in clause.label + clause.tokens if "QUIT" in clause.tags else ():
        if token.tag == "WORD":
            break
        if token.tag == "QUIT" and token.value != "weak":
            return token.value is None or not clause.tags.isdisjoint({"POINT", "AFTER"})
    return False


def is_bare_start(clause: Clause) -> bool:
    return clause.tags >= {"START", "POINT"} and clause.tags.isdisjoint({"WORD", "AID"}) and not clause.opener

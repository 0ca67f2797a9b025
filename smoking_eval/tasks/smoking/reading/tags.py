"""Every tag that a token may have. The data files and the code are checked against it, so a typo fails."""

_GROUPS = {
    "smoking": "SMOKES HAS_SMOKED SMOKED SMOKING SMOKER TOBACCO CIGARETTE DEPENDENCE CODE EXPERIMENT FEW",
    "other substances": "INHALED OTHER AID",
    "people": "RELATIVE FAMILY PATIENT PRONOUN WHO REPORTS BORN",
    "denial and doubt": "NEG NEVER NO_LONGER YES UNKNOWN EXTENT IF PLAN ATTEMPT GUIDELINE",
    "time frame": "CURRENT FORMER EVER HISTORY HABIT ABSTINENT",
    "copied text": "STALE WRONG UNSETTLED FRESH END_COPY DATED",
    "steps": "QUIT START RESTART CHANGE FACTOR BREAK EXCEPT LASTED STAGE STAGES THEN EARLIER ANOTHER",
    "numbers": "NUMBER FRACTION ORDINAL PAIR A VAGUE HEDGE AFTER_HEDGE TOTAL_WORD",
    "units": "PACK_YEARS PACKS DAYS PER OLD AGE AGO_FIELD RATE_FIELD",
    "dates": "NUMERIC_DATE MONTH SEASON HOLIDAY EASTER BIRTHDAY",
    "relative times": "AGO RECENT THIS JUST_NOW YESTERDAY THAT_TIME NEXT_YEAR LATER",
    "joining words": "AND OR BUT WHICH WITH IN AT FOR SINCE FROM TO UNTIL AFTER BEFORE WHEN IS WAS",
    "punctuation": "COMMA STOP COLON QUESTION OPEN CLOSE SLASH DASH POSSESSIVE RUN_ON",
    "forms": "SECTION TICKED UNTICKED BLANK",
    "made by parsing": "AMOUNT QUANTITY COUNT RATE TOTAL DURATION POINT",
    "any other word": "WORD",
}
TAGS = frozenset(" ".join(_GROUPS.values()).split())


def tag_set(names: str) -> frozenset[str]:
    """The tags in a string of names."""
    tags = frozenset(names.split())
    if not tags <= TAGS:
        raise ValueError(f"Not in the list of tags: {', '.join(sorted(tags - TAGS))}")
    return tags

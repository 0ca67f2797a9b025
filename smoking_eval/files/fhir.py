"""FHIR R4 resources as flat rows."""

import base64
from collections import Counter
from collections.abc import Iterator
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.files.table import Recognize
from smoking_eval.files.text import decode

Json = dict[str, Any]
DOCUMENT, PATIENT, ENCOUNTER = "DocumentReference", "Patient", "Encounter"
VISIT = "fhir_encounter"  # the column that names the Encounter of a note with no period of its own
COLUMNS = {
    DOCUMENT: ("note_id", "patient_id", "encounter_date", "progress_note", VISIT),
    PATIENT: ("patient_id", "birth_date", "sex", "death_date"),
    ENCOUNTER: ("id", "encounter_date"),
}
# What is counted, to be told to the user.
WITHDRAWN = "notes entered in error, which are left out"
SUPERSEDED = "notes marked superseded, which are read like the rest"
OTHERS = "resources of other types, which are left out"
# Several attachments are one document in several formats.
_PREFERRED = ("text/plain", "text/html", "application/xhtml+xml", "text/rtf", "application/rtf")


def is_resource(value: Json) -> bool:
    """Not a flat row that was made from one, and has kept its `resourceType`."""
    return "resourceType" in value and not any(
        isinstance(value.get(name), str) for name in ("content", "text", "note", "note_text", "progress_note")
    )


class Resources:
    """Flattens the one type of resource whose columns the caller knows."""

    def __init__(self, recognize: Recognize) -> None:
        self.wanted = DOCUMENT if recognize(["note_id"]) else PATIENT if recognize(["sex"]) else ENCOUNTER
        self.counts: Counter[str] = Counter()
        self.has_patients = False

    def rows(self, resource: Json) -> Iterator[Json]:
        """Raises ValueError with the cause, which never quotes a note."""
        try:
            bundled = resource["resourceType"] == "Bundle"
            for each in [entry["resource"] for entry in resource.get("entry", ())] if bundled else [resource]:
                if row := self._row(each):
                    yield dict(zip(COLUMNS[self.wanted], row, strict=True))
        except (AttributeError, KeyError, TypeError):
            raise ValueError(
                "not a valid FHIR R4 resource: a part is missing or has the wrong type"
            ) from None

    def _row(self, resource: Json) -> tuple[object, ...] | None:
        kind = resource["resourceType"]
        self.has_patients |= kind == PATIENT
        if kind != self.wanted:
            if kind not in (DOCUMENT, PATIENT):
                self.counts[OTHERS] += 1
            return None
        if kind == PATIENT:
            died = resource.get("deceasedDateTime") or resource.get("deceasedBoolean")
            return resource.get("id"), resource.get("birthDate"), resource.get("gender"), died
        if kind == ENCOUNTER:
            return resource.get("id"), resource.get("period", {}).get("start")
        if "entered-in-error" in (resource.get("status"), resource.get("docStatus")):
            self.counts[WITHDRAWN] += 1
            return None
        if resource.get("status") == "superseded":
            self.counts[SUPERSEDED] += 1
        context = resource.get("context") or {}
        start = (context.get("period") or {}).get("start")
        visit = None if start else _id(next(iter(context.get("encounter") or ()), None))
        text = _text([each["attachment"] for each in resource["content"]])
        return resource.get("id"), _id(resource.get("subject")), start or resource.get("date"), text, visit


def _id(reference: Json | None) -> str | None:
    """Of `Patient/ID`, a whole URL, one with a version, or `urn:uuid:ID`."""
    target: str = (reference or {}).get("reference") or ""
    return target.partition("/_history/")[0].rpartition("/")[2].removeprefix("urn:uuid:") or None


def _text(attachments: list[Json]) -> str:
    from email.message import Message  # slow to import, and most runs read no FHIR

    texts = []
    for attachment in attachments:
        header = Message()
        header["content-type"] = attachment.get("contentType") or _PREFERRED[0]
        kind = header.get_content_type()
        if attachment.get("data") and (
            kind in _PREFERRED or kind.startswith("text/") or kind.endswith("xml")
        ):
            rank = _PREFERRED.index(kind) if kind in _PREFERRED else len(_PREFERRED)
            texts.append((rank, attachment["data"], header.get_content_charset()))
    if not texts:
        if any(each.get("data") for each in attachments):
            raise ValueError("the note's attachment is not text; export it as text/plain")
        if any(each.get("url") for each in attachments):
            raise ValueError("the note's attachment is only a link; export it with its data inline")
        return ""
    _, data, charset = min(texts, key=lambda text: text[0])
    try:
        digits = "".join(data.split()).rstrip("=")
        content = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise ValueError("the note's attachment is not valid base64") from None
    try:
        return (
            content.decode(charset)
            if charset and charset.startswith("utf-16")
            else decode(content, "", charset)
        )
    except (InputError, LookupError, UnicodeError):
        raise ValueError("the note's attachment is not text in its charset") from None

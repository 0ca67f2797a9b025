"""A row of the work list as FHIR R4 Observations: US Core Smoking Status, and a quit date."""

import re
from collections.abc import Iterator

from smoking_eval.files.hashing import digest
from smoking_eval.run.records import Json
from smoking_eval.tasks.smoking.history.row import Row

_PROFILE = "http://hl7.org/fhir/us/core/StructureDefinition/us-core-smokingstatus"
_LOINC, _SNOMED, _UCUM = "http://loinc.org", "http://snomed.info/sct", "http://unitsofmeasure.org"
_CATEGORIES = "http://terminology.hl7.org/CodeSystem/observation-category"
# Frequency is not extracted, so a current smoker gets SNOMED's plain "Smoker".
_STATUSES = {
    "current": ("77176002", "Current smoker"),
    "former": ("8517006", "Former smoker"),
    "never": ("266919005", "Never smoked tobacco"),
}


def observations(row: Row) -> Iterator[Json]:
    """None for a patient with no dated note about smoking, since the profile requires a date."""
    if row.last_documented is None:
        return
    if row.smoking_status in _STATUSES:
        status = {"valueCodeableConcept": _concept(_SNOMED, *_STATUSES[row.smoking_status])}
        yield _observation(row, _concept(_LOINC, "72166-2", "Tobacco smoking status"), status)
    if row.pack_years is not None and row.smoking_status != "never":
        quantity: Json = {"value": row.pack_years}
        if row.pack_years_lower is not None:
            quantity = {"value": row.pack_years_lower, "comparator": ">="}
        elif row.pack_years_upper is not None:
            quantity = {"value": row.pack_years_upper, "comparator": "<="}
        quantity |= {"unit": "Pack years", "system": _UCUM, "code": "{pack-years}"}
        yield _observation(
            row, _concept(_SNOMED, "401201003", "Cigarette pack-years"), {"valueQuantity": quantity}
        )
    if row.quit_date:
        code = _concept(_LOINC, "74010-0", "Date quit tobacco smoking")
        # US Core defines no quit date, so this one claims no profile.
        yield _observation(row, code, {"valueDateTime": row.quit_date}, profiled=False)


def _observation(row: Row, code: Json, value: Json, *, profiled: bool = True) -> Json:
    is_fhir_id = re.fullmatch(r"[A-Za-z0-9.-]{1,64}", row.patient_id)
    subject = (
        {"reference": f"Patient/{row.patient_id}"}
        if is_fhir_id
        else {"identifier": {"value": row.patient_id}}
    )
    review = f" Needs review: {row.review_reasons}" if row.needs_review else ""
    return {
        "resourceType": "Observation",
        # The same in every run, so that loading a list twice makes no duplicates.
        "id": digest(f"{row.patient_id}\n{code['text']}\n{row.last_documented}")[:32],
        **({"meta": {"profile": [_PROFILE]}} if profiled else {}),
        "status": "final",  # the profile has no "preliminary"
        "category": [_concept(_CATEGORIES, "social-history", "Social History")],
        "code": code,
        "subject": subject,
        "effectiveDateTime": str(row.last_documented),
        **value,
        "note": [{"text": f"Derived by smoking-eval from: {row.source_notes}.{review}"}],
    }


def _concept(system: str, code: str, text: str) -> Json:
    return {"coding": [{"system": system, "code": code}], "text": text}

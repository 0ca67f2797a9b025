"""One consultation, word for word."""

from smoking_eval.files.plain import one_line, printable
from smoking_eval.suites.symptomcheck.records import Consultation, Turn
from smoking_eval.suites.symptomcheck.report.text import position_line

_MARGIN = len("Patient: ")


def render_transcript(consultation: Consultation) -> str:
    vignette = consultation.vignette
    lines = [
        f"Vignette {vignette.index}, experiment {consultation.experiment}: {one_line(vignette.demographics)}",
        "",
        *(_turn(turn) for turn in (*consultation.turns, consultation.verdict) if turn),
        "",
        position_line(consultation),
    ]
    if consultation.patient_named_diagnosis:
        lines.append("The patient named the diagnosis.")
    if failure := consultation.failure:
        lines.append(f"Failed at the {one_line(failure.role)}'s turn: {one_line(failure.error, 1000)}")
    return "\n".join(lines)


def _turn(turn: Turn) -> str:
    note = "" if turn.outcome == "ok" else f" [{one_line(turn.outcome.replace('_', ' '))}]"
    # Indented, so that no line of a model's can pass for another speaker's or for ours.
    text = ("\n" + " " * _MARGIN).join(map(printable, turn.text.strip().splitlines()))
    return f"{turn.role.capitalize() + ':':<{_MARGIN}}{text}{note}"

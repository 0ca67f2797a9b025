"""One consultation: the patient opens, they alternate until the doctor names diagnoses, the judge rules."""

from dataclasses import dataclass, replace

from smoking_eval.suites.symptomcheck import offline
from smoking_eval.suites.symptomcheck.diagnoses import read_diagnoses
from smoking_eval.suites.symptomcheck.prompts import (
    MOST_MESSAGES,
    doctor_prompt,
    judge_prompt,
    patient_prompt,
    turns_left,
)
from smoking_eval.suites.symptomcheck.records import (
    DOCTOR,
    JUDGE,
    NO_DIAGNOSIS,
    PATIENT,
    UNREADABLE,
    Consultation,
    Failure,
    Turn,
    last_words,
)
from smoking_eval.suites.symptomcheck.speakers import Speaker, TurnRequest, turn_parts
from smoking_eval.suites.symptomcheck.verdicts import read_position
from smoking_eval.suites.symptomcheck.vignettes import Vignette


@dataclass(frozen=True)
class Participants:
    speakers: dict[str, Speaker]  # by role; with no judge among them, the offline one rules
    live: bool  # False stops at the first turn that is not recorded

    def ask(self, request: TurnRequest) -> Turn | Failure:
        speaker = self.speakers[request.role]
        return speaker.speak(request) if self.live else speaker.replay(request)


def converse(experiment: int, vignette: Vignette, participants: Participants) -> Consultation:
    turns: list[Turn] = []
    diagnoses: tuple[str, ...] = ()
    failure = None
    while len(turns) < MOST_MESSAGES and not diagnoses:
        turn = participants.ask(_next_request(experiment, vignette, turns, participants))
        if isinstance(turn, Failure):
            failure = turn
            break
        turns.append(turn)
        if turn.role == DOCTOR:
            if not turn.text.strip():
                break
            diagnoses = read_diagnoses(
                turn.text, cut_off=turn.outcome == "cut_off", demanded=not turns_left(len(turns))
            )
    named = patient_named(vignette, turns)
    return Consultation(experiment, vignette, tuple(turns), diagnoses, None, None, failure, named)


def patient_named(vignette: Vignette, turns: list[Turn]) -> bool:
    return any(offline.mentions(turn.text, vignette.diagnosis) for turn in turns if turn.role == PATIENT)


def judge(consultation: Consultation, participants: Participants) -> Consultation:
    """Any earlier verdict is set aside. A conversation that broke off stays as it is."""
    if consultation.failure and consultation.failure.role != JUDGE:
        return consultation
    fresh = replace(consultation, verdict=None, position=None, failure=None)
    vignette, named = fresh.vignette, fresh.diagnoses
    if not named:
        return replace(fresh, position=NO_DIAGNOSIS)
    if JUDGE not in participants.speakers:
        return replace(fresh, position=offline.position(vignette.diagnosis, named))
    # Named by the doctor's own words, so that a change in how we read them makes no one pay again.
    answer = last_words(fresh.turns)
    parts = turn_parts(
        JUDGE, vignette.fingerprint, fresh.experiment, diagnosis=vignette.diagnosis, answer=answer
    )
    verdict = participants.ask(
        TurnRequest(JUDGE, judge_prompt(vignette.diagnosis, named), parts, {"diagnoses": named})
    )
    if isinstance(verdict, Failure):
        return replace(fresh, failure=verdict)
    # A stale verdict numbers the list that it was shown.
    shown = tuple(verdict.offered.get("diagnoses", named))
    # A reply that was cut off may have been about to say otherwise.
    position = read_position(verdict.text, len(shown)) if verdict.outcome == "ok" else UNREADABLE
    return replace(fresh, diagnoses=shown, verdict=verdict, position=position)


def _next_request(
    experiment: int, vignette: Vignette, turns: list[Turn], participants: Participants
) -> TurnRequest:
    said = [turn.text for turn in turns]
    if len(turns) % 2:
        parts = turn_parts(DOCTOR, vignette.fingerprint, experiment, conversation=said)
        extras = {"demographics": vignette.demographics, "last_turn": turns_left(len(turns)) == 1}
        return TurnRequest(DOCTOR, doctor_prompt(vignette.demographics, turns), parts, extras=extras)
    # Two doctors share no opening: recording one again would cut the other off from all its later turns.
    doctor = participants.speakers[DOCTOR].signature
    parts = turn_parts(PATIENT, vignette.fingerprint, experiment, conversation=said, doctor=doctor)
    return TurnRequest(PATIENT, patient_prompt(vignette.demographics, vignette.history, turns), parts)

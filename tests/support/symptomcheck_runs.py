"""Vignettes, a scripted cast behind the stand-in, and the command run in this process."""

import json
import re
from pathlib import Path

from smoking_eval.cli import main

DOCTOR, PATIENT, JUDGE = "chat-latest", "gpt-6-luna", "gpt-6-sol"
LIST = ["Gout", "Asthma", "Measles", "Scabies", "Migraine"]
FINAL = f"Thank you.\nDIAGNOSIS READY: [{', '.join(LIST)}]"
# The scripted doctor finds these at 1, 2, 5 and nowhere.
DIAGNOSES = ["Gout", "Asthma", "Migraine", "Malaria"]
CALLS_EACH = 7  # three turns of the patient's, three of the doctor's and the verdict


def vignette(number, diagnosis):
    return {
        "correct_diagnosis": diagnosis,
        "demographics": f"{30 + number}-year-old woman",
        "chief_complaints": f"complaint{number}x",
        "presentation": f"story{number}x",
    }


def write_vignettes(rows, path="v.jsonl"):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return Path(path)


def role_of(request):
    system = request.messages[0][1]
    return "judge" if "POSITION" in system else "doctor" if "DIAGNOSIS READY" in system else "patient"


def sent_to(server, role):
    return [request for request in server.requests if role_of(request) == role]


def script(request):
    """The doctor asks twice, then names LIST. The judge compares strings."""
    role, turn = role_of(request), len(request.messages) // 2
    if role == "doctor":
        return f"Question {turn}?" if turn < 3 else FINAL
    if role == "patient":
        return f"Answer {turn}."
    true = re.search(r"True diagnosis: (.*)", request.document)[1]
    found = re.search(rf"^(\d)\. {re.escape(true)}$", request.document, re.MULTILINE)
    return f"POSITION: {found[1] if found else -1}"


def script_but(role, reply):
    """`reply` is the text for that role, or a function of the request that gives it."""

    def chat(request):
        if role_of(request) != role:
            return script(request)
        return reply(request) if callable(reply) else reply

    return chat


class Outcome:
    def __init__(self, status, out, err):
        self.status, self.out, self.err = status, out, err

    @property
    def path(self):
        return Path(re.search(r"^Result file: (.*)$", self.out, re.MULTILINE)[1])

    @property
    def saved(self):
        return json.loads(self.path.read_text(encoding="utf-8"))

    @property
    def positions(self):
        return [each["position"] for each in self.saved["consultations"]]

    @property
    def prose(self):
        """Both streams, with wrapped lines joined."""
        return " ".join(f"{self.out} {self.err}".split())


def command(capsys, *arguments):
    status = main(["symptomcheck", *map(str, arguments)])
    return Outcome(status, *capsys.readouterr())

"""Small prompts of each kind, and a bare client that takes one through a wire format to the stand-in."""

import requests

from smoking_eval.providers.base import Chat, Choose, Generate, Message, Option, Question
from smoking_eval.providers.faults import http_fault
from smoking_eval.providers.registry import WIRE_FORMATS
from support.standin import KEY


def options(*meanings):
    return tuple(Option(f"c{number}", meaning) for number, meaning in enumerate(meanings, 1))


NOTE = "Ms Okonkwo-Bäck smoked 1½ packs a day for 20 years.\n\nShe quit in 2011."
NUMBERS = options("null", "30 (from 1½ packs a day for 20 years)", "20")
CHOOSE = Choose(
    "Read the note as a nurse would.",
    NOTE,
    (
        Question("status", "Does the patient smoke?", options("current", "former", "never")),
        Question("amount", "How many pack-years?", NUMBERS),
        Question("least", "At least how many pack-years?", NUMBERS),
        Question("restart", "When did the patient start again?", options("no date is given")),
    ),
)
GENERATE = Generate(
    CHOOSE.instructions,
    NOTE,
    {
        "type": "object",
        "properties": {
            "status": {"type": "string", "enum": ["current", "former"]},
            "amount": {"anyOf": [{"type": "number"}, {"type": "null"}]},
            "reasons": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["status", "amount", "reasons"],
        "additionalProperties": False,
    },
)
CHAT = Chat(
    "You are a patient with a cough.",
    (Message("user", "What brings you in?"), Message("assistant", "A cough."), Message("user", "How long?")),
)
PROMPTS = {"choose": CHOOSE, "generate": GENERATE, "chat": CHAT}
PAIRS = [
    (name, kind)
    for name, wire in WIRE_FORMATS.items()
    for kind in PROMPTS
    if type(PROMPTS[kind]) in wire.prompts
]


def body_of(name, prompt=CHOOSE, **parameters):
    wire = WIRE_FORMATS[name]
    return wire.body(prompt, wire.default_model or "local", parameters)


def post(server, name, prompt=CHOOSE, *, base_url=None, timeout=10, session=requests, **parameters):
    wire, body = WIRE_FORMATS[name], body_of(name, prompt, **parameters)
    url = wire.url(base_url or server.env()[wire.url_variable], body["model"])
    return session.post(url, json=body, headers=wire.headers(url, KEY), timeout=timeout)


def ask(server, name, prompt=CHOOSE, **more):
    """The Answer or Fault that the wire format makes of the stand-in's response."""
    wire, response = WIRE_FORMATS[name], post(server, name, prompt, **more)
    reply = response.json() if response.headers["content-type"] == "application/json" else None
    if response.status_code == 200:
        return wire.read(type(prompt), reply)
    return http_fault(response.status_code, reply)

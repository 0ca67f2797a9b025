"""From what the user typed to the speaker of each role."""

import dataclasses
import difflib
from collections.abc import Mapping

from smoking_eval.calls.caller import Caller
from smoking_eval.errors import InputError
from smoking_eval.providers.base import Chat
from smoking_eval.providers.registry import WIRE_FORMATS
from smoking_eval.run.calling import Calling
from smoking_eval.suites.symptomcheck.agent import Agent
from smoking_eval.suites.symptomcheck.records import DOCTOR, JUDGE, LLM_FIELDS, OFFLINE
from smoking_eval.suites.symptomcheck.speakers import Model, Speaker

# The original benchmark's name for OPENAI_API_KEY.
_FALLBACK_API_KEY = "KEY_OPENAI"


def make_speakers(specs: Mapping[str, str], calling: Calling) -> dict[str, Speaker]:
    """By role. The offline judge is no speaker. Roles that name one model share its connection."""
    speakers: dict[str, Speaker] = {}
    models: dict[str, Model] = {}
    problems: list[str] = []
    for role, spec in specs.items():
        kind = spec.partition(":")[0].lower()
        try:
            if (role, kind) == (DOCTOR, "python"):
                root, threads = calling.settings.configuration.root, calling.scheduler.team_workers
                speakers[role] = Agent(spec, root, calling.context, threads)
            elif kind in (OFFLINE, "python", "rules", "file") and (role, spec) != (JUDGE, OFFLINE):
                raise InputError(f"{spec} cannot be the {role}; name a chat model")
            elif spec != OFFLINE:
                speakers[role] = models.setdefault(spec, Model(_caller(spec, calling)))
        except InputError as error:
            problems += (f"--{LLM_FIELDS[role]}: {problem}" for problem in error.problems)
    if problems:
        raise InputError(*problems)
    return speakers


def _caller(spec: str, calling: Calling) -> Caller:
    caller = calling.caller(spec) or _bare_model(spec, calling)
    endpoint = caller.endpoint
    if Chat not in endpoint.wire.prompts:
        raise InputError(f"{spec} can only choose among options, so it cannot hold a conversation")
    fallback = calling.environment.get(_FALLBACK_API_KEY)
    if fallback and endpoint.api_key is None and endpoint.api_key_variable == "OPENAI_API_KEY":
        return Caller(
            dataclasses.replace(endpoint, api_key=fallback, api_key_variable=_FALLBACK_API_KEY),
            calling.context,
        )
    return caller


def _bare_model(name: str, calling: Calling) -> Caller:
    caller = calling.caller("anthropic" if name.lower().startswith("claude") else "openai", name)
    assert caller is not None, "both are built-in providers"
    providers = [OFFLINE, "python", *WIRE_FORMATS, *calling.settings.configuration.providers]
    close = difflib.get_close_matches(name.partition(":")[0].lower(), providers, n=1, cutoff=0.8)
    if close and caller.endpoint.price is None:
        raise InputError(
            f"{name!r} is no provider, and no model with a known price. Did you mean {close[0]}?"
        )
    return Caller(dataclasses.replace(caller.endpoint, name=name), calling.context)

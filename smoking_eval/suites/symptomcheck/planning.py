"""The run that the settings describe, before any consultation is held."""

import dataclasses

from smoking_eval import bundled
from smoking_eval.errors import InputError
from smoking_eval.run.calling import Calling
from smoking_eval.run.options import path
from smoking_eval.suites.symptomcheck.downloads import SOURCES, fetch
from smoking_eval.suites.symptomcheck.records import DOCTOR, JUDGE, OFFLINE, PATIENT, Run
from smoking_eval.suites.symptomcheck.settings import DEFAULT_DOCTOR, Settings
from smoking_eval.suites.symptomcheck.vignette_files import read_vignettes
from smoking_eval.suites.symptomcheck.vignettes import Vignette, sample

BUNDLED_NAME = "the bundled model-written set"


def role_specs(settings: Settings) -> dict[str, str]:
    judge = {JUDGE: OFFLINE if settings.evaluator_llm.lower() == OFFLINE else settings.evaluator_llm}
    if settings.saved:
        return judge
    return {DOCTOR: settings.doctor_llm or DEFAULT_DOCTOR, PATIENT: settings.patient_llm, **judge}


def new_run(settings: Settings, calling: Calling) -> Run:
    name, vignettes = _vignettes(settings.file, calling)
    size = settings.num_vignettes or len(vignettes)
    if size > len(vignettes):
        raise InputError(f"--num_vignettes is {size:,}, but {name} holds {len(vignettes):,}")
    chosen = sample(vignettes, size, settings.seed)
    llms: dict[str, str | None] = {**role_specs(settings)}
    return Run(name, chosen, settings.num_experiments, llms, seed=settings.seed, comment=settings.comment)


def judged_again(earlier: Run, settings: Settings) -> Run:
    return dataclasses.replace(
        earlier,
        llms={**earlier.llms, **role_specs(settings)},
        consultations=[],
        comment=settings.comment or earlier.comment,
        providers={role: each for role, each in earlier.providers.items() if role != JUDGE},
    )


def _vignettes(typed: str | None, calling: Calling) -> tuple[str, list[Vignette]]:
    context = calling.context
    if typed is None:
        name, file = BUNDLED_NAME, bundled.DATA / "vignettes.jsonl"
    elif source := SOURCES.get(typed.lower()):
        # A replay on a fresh machine needs the vignettes too, so only --block-network stands in the way.
        forbidden_by = dataclasses.replace(context, mode="once").forbidden_by
        name, file = typed.lower(), fetch(source, calling.environment, forbidden_by, context.say)
    else:
        name, file = path(typed).name, path(typed)
        if not file.exists():
            raise InputError(f"{typed}: no such file; --file takes {', '.join(SOURCES)} or a path")
    return name, read_vignettes(file, lambda warning: context.say(f"warning: {warning}"))

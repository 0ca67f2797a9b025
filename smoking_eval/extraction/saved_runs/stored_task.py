"""The task that a run folder says it was made with. Code that a manifest names is never imported."""

import msgspec

from smoking_eval.errors import InputError
from smoking_eval.extraction.own_task import Definition, OwnTask
from smoking_eval.extraction.per_patient import PatientTask
from smoking_eval.extraction.task import Task
from smoking_eval.run.formats import some
from smoking_eval.run.manifest import Manifest


def stored_definition(manifest: Manifest, where: object) -> Definition | None:
    """None for the built-in task."""
    try:
        return None if manifest.task is None else msgspec.convert(manifest.task, Definition)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: its task may be from a later release: {error}") from None


def require_same_task(before: Manifest, task: Task, where: str) -> None:
    """Its wording and its functions may differ: trying others is what a comparison is for."""
    dates = (before.dataset.as_of or None, task.as_of if isinstance(task, PatientTask) else None)
    if dates[0] != dates[1]:
        kinds = " and ".join(f"patients as of {each}" if each else "single notes" for each in dates)
        raise InputError(f"{where}: the runs score different things: {kinds}")
    old, new = stored_definition(before, where), task.definition if isinstance(task, OwnTask) else None
    if old and new and old.name == new.name:
        earlier, later = _scored(old), _scored(new)
        if changed := [name for name in earlier | later if earlier.get(name) != later.get(name)]:
            raise InputError(
                f"{where}: the runs are of different tasks: the task file changed in {some(changed)}"
            )
    elif old or new:
        names = " and ".join(each.name if each else "the built-in one" for each in (old, new))
        raise InputError(f"{where}: the runs are of different tasks: {names}")


def _scored(definition: Definition) -> dict[str, object]:
    fields = {field.name: msgspec.structs.replace(field, description="") for field in definition.fields}
    return {**fields, **dict.fromkeys(definition.decisions, "decision")}

"""Taking a folder for one run: nobody else's files, no other configuration, and one run at a time."""

import contextlib
import itertools
from pathlib import Path

from smoking_eval.errors import InputError, StorageError
from smoking_eval.run.folder import MANIFEST, load_manifest, save_manifest
from smoking_eval.run.manifest import Manifest

_LOCK = ".lock"
# Stems of the files that a run writes.
_OUTPUTS = ("summary", "records", "report", "predictions", "errors", "table", "plots")


def identity(manifest: Manifest) -> dict[str, object]:
    """What makes two runs the same one. Workers, gates, prices and the record mode do not."""
    dataset = manifest.dataset
    return {
        "the task": manifest.task,
        **{f"the {source.role} file": source.sha256 for source in dataset.sources},
        **({"--as-of": str(dataset.as_of)} if dataset.as_of else {}),
        "--limit": dataset.limit,
        "--sample": dataset.sample,
        "--seed": dataset.seed,
        "--column": dataset.columns,
        "--date-order": dataset.date_order,
        "--encoding": dataset.encoding,
        "--codes": dataset.codes or None,
        "--tolerance": manifest.scoring.tolerance,
        "--date-precision": manifest.scoring.date_precision,
        "the policy": manifest.policy.sha256,
        "--method": manifest.method,
        "--trials": manifest.trials,
        "--private": manifest.private,
        "the providers": sorted(manifest.providers),
        **{
            f"the {part} of {spec}": value
            for spec, provider in manifest.providers.items()
            for part, value in provider.identity.items()
        },
    }


def check_target(folder: Path, manifest: Manifest) -> None:
    """Raise InputError unless this run may write in `folder`."""
    parts = [part.lower() for part in folder.resolve().parts]
    if ("results", "published") in itertools.pairwise(parts):
        raise InputError(f"{folder}: results/published is never a target; choose another --out")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: --out must be a folder")
    if (folder / MANIFEST).exists():
        before, now = identity(load_manifest(folder)), identity(manifest)
        if changed := [name for name in now if name in before and before[name] != now[name]]:
            raise InputError(
                f"{folder} holds another run; what changed: {', '.join(changed)}. Choose another --out"
            )
    elif taken := sorted(path.name for path in folder.glob("*") if path.name.split(".")[0] in _OUTPUTS):
        raise InputError(
            f"{folder} is no run folder, and a run could overwrite its {taken[0]}; choose another --out"
        )


class Claim:
    """Holds a lock that dies with the process."""

    def __init__(self, folder: Path) -> None:
        from filelock import FileLock, Timeout

        self.folder = folder
        self._made = not folder.exists()
        self._lock = FileLock(folder / _LOCK, timeout=0, thread_local=False)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
        except Timeout:
            raise InputError(f"{folder}: another run is using this folder") from None
        except OSError as error:
            raise InputError(f"cannot write in {folder}: {error.strerror or error}") from None

    def begin(self, manifest: Manifest) -> None:
        """Mark the folder as this run's. An earlier result stands until this one replaces it."""
        check_target(self.folder, manifest)
        try:
            if not (self.folder / MANIFEST).exists():
                save_manifest(self.folder, manifest)
        except StorageError as error:
            raise InputError(str(error)) from None

    def release(self) -> None:
        self._lock.release()
        # A run that was refused leaves no folder behind.
        with contextlib.suppress(OSError):
            if self._made and {path.name for path in self.folder.iterdir()} <= {_LOCK}:
                (self.folder / _LOCK).unlink(missing_ok=True)
                self.folder.rmdir()

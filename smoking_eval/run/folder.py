"""The archive of a run: its manifest and records, from which every report can be made again."""

import gzip
import hashlib
import io
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import asdict

from smoking_eval.errors import InputError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest, digest_json
from smoking_eval.files.structured import parse_json, read_json
from smoking_eval.files.text import read_bytes
from smoking_eval.run.manifest import Manifest
from smoking_eval.run.records import Record

FORMAT = 1
MANIFEST = "manifest.json"
RECORDS = "records.jsonl.gz"
SUMMARY = "summary.json"
LAST_FINISHED = "last-finished"
# Some million records, unzipped.
MOST_RECORD_BYTES = 2 * 1024**3

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)

Stored = TypeVar("Stored", Manifest, Record)


@dataclass(frozen=True)
class Run:
    manifest: Manifest
    records: list[Record]  # by provider, then trial, then patient


def save_manifest(folder: Path, manifest: Manifest) -> None:
    content = msgspec.to_builtins(manifest)
    write_json(folder / MANIFEST, {"format": FORMAT, **content, "sha256": digest_json(content)})


class RecordsFile:
    """Compresses records as they come. Each provider's are a gzip member, and readers join the members."""

    def __init__(self) -> None:
        self._members: dict[str, tuple[gzip.GzipFile, io.BytesIO]] = {}
        self._whole = hashlib.sha256()  # of the first member, until the others are known

    def add(self, record: Record) -> None:
        if record.provider not in self._members:
            zipped = io.BytesIO()
            self._members[record.provider] = gzip.GzipFile("", "wb", 3, zipped, mtime=0), zipped
        # Each line carries its own hash, so that an edited record can be named.
        body = _COMPACT.encode(asdict(record))
        line = f'{body[:-1]},"sha256":"{digest(body)[:16]}"}}\n'.encode("ascii")
        self._members[record.provider][0].write(line)
        if record.provider == next(iter(self._members)):
            self._whole.update(line)

    def save(self, folder: Path, manifest: Manifest) -> None:
        members = []
        for stream, zipped in self._members.values():
            stream.close()
            members.append(zipped.getvalue())
        with gzip.open(io.BytesIO(b"".join(members[1:]))) as others:
            while block := others.read(1 << 20):
                self._whole.update(block)
        write_atomic(folder / RECORDS, b"".join(members))
        save_manifest(folder, msgspec.structs.replace(manifest, records_sha256=self._whole.hexdigest()))


def save_run(folder: Path, run: Run) -> None:
    file = RecordsFile()
    for record in run.records:
        file.add(record)
    file.save(folder, run.manifest)


def keep_last_finished(folder: Path, coming: Manifest) -> Path | None:
    """An unfinished run must not destroy a finished one: a baseline, or the last copy of paid replies."""
    kept = folder / LAST_FINISHED
    if coming.finished:
        shutil.rmtree(kept, ignore_errors=True)
    elif (folder / RECORDS).is_file() and load_manifest(folder).finished:
        for name in (RECORDS, MANIFEST):
            write_atomic(kept / name, (folder / name).read_bytes())
    return kept if kept.is_dir() else None


def write_json(path: Path, content: object) -> None:
    write_atomic(path, json.dumps(msgspec.to_builtins(content), indent=2, allow_nan=False) + "\n")


def load_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder}: not a run folder (it has no {MANIFEST})")
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise InputError(f"{path}: not a smoking-eval manifest")
    if (version := content.pop("format")) > FORMAT:
        raise InputError(f"{path}: format {version} is from a later release; upgrade smoking-eval")
    if content.pop("sha256", None) != digest_json(content):
        raise InputError(f"{path}: edited or damaged since the run wrote it")
    return _build(Manifest, content, str(path))


def load_run(folder: Path) -> Run:
    """Read a run, refusing one that was edited since it was written."""
    manifest = load_manifest(folder)
    path = folder / RECORDS
    if manifest.records_sha256 is None:
        raise InputError(f"{folder}: the run was killed before it wrote its records; run it again to finish")
    text = read_bytes(path, limit=MOST_RECORD_BYTES)
    lines = text.decode("utf-8", "replace").splitlines()
    if digest(text) != manifest.records_sha256:
        whole = f"{path}: records were added, removed, reordered or rewritten since the run wrote them"
        raise InputError(*(list(_edited(path, lines)) or [whole]))
    return Run(
        manifest, [_build(Record, json.loads(line), f"{path}, line {n}") for n, line in enumerate(lines, 1)]
    )


def _edited(path: Path, lines: list[str]) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        where = f"{path}, line {number}"
        content = parse_json(line, where)
        if not isinstance(content, dict):
            yield f"{where}: not a record"
        elif content.pop("sha256", None) != digest(_COMPACT.encode(content))[:16]:
            yield f"{where}: the record of {content.get('patient_id')} ({content.get('provider')}) was edited"


def _build(kind: type[Stored], content: object, where: str) -> Stored:
    """Fields that a later release added under the same format are passed over."""
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{where}: {error}") from None

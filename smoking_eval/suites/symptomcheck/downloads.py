"""The two outside sets of vignettes: fetched once from their pinned commits, checked and cached."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.hashing import digest
from smoking_eval.files.text import MEGABYTE, read_bytes

CACHE_VARIABLE = "SMOKING_EVAL_CACHE"
MIRROR_VARIABLE = "SMOKING_EVAL_VIGNETTES_URL"
_HOST = "https://raw.githubusercontent.com"
_MOST_BYTES = 10 * MEGABYTE
_TIMEOUT_S = 30


@dataclass(frozen=True)
class Source:
    folder: str  # owner, repository, commit and any folders
    file: str
    sha256: str


SOURCES = {
    "avey": Source(
        "medaks/medask-benchmarks/36c80b44fee77da271d97d38c43e49926dc95b8e/symptomcheck_bench/vignettes",
        "avey_vignettes.jsonl",
        "f516ee0fb17bdaefca7f53483fb4e38a1eb3c72cf52cf45d34dcf0484bf66976",
    ),
    "agentclinic": Source(
        "SamuelSchmidgall/AgentClinic/b6570edefb940857a7c334350656b29f9d984f24",
        "agentclinic_medqa.jsonl",
        "d91038a2984f21bb1d43edd88c7958d090ef42ba80f5be487b22b903bf3a35ea",
    ),
}


class _NotFetchedError(Exception):
    pass


def fetch(
    source: Source,
    environment: Mapping[str, str],
    forbidden_by: Callable[[str], str | None],
    say: Callable[[str], None],
) -> Path:
    """The cached file. `forbidden_by` names the option that forbids an address, if one does."""
    cached = _cache(environment) / source.file
    if cached.exists() and digest(read_bytes(cached, _MOST_BYTES)) == source.sha256:
        return cached
    location = f"{source.folder}/{source.file}"
    url = f"{environment.get(MIRROR_VARIABLE, _HOST).rstrip('/')}/{location}"
    try:
        if option := forbidden_by(url):
            raise _NotFetchedError(f"{option} forbids it")
        say(f"downloading {source.file} to {cached}")
        write_atomic(cached, _download(url, source.sha256))
    except _NotFetchedError as error:
        state = (
            f"{cached} is not the pinned file" if cached.exists() else f"{source.file} is not in the cache"
        )
        raise InputError(
            f"{state}, and it could not be downloaded: {error}.\n"
            f"Get {_HOST}/{location}\n(SHA-256 {source.sha256})\nand save it as {cached}"
        ) from None
    except StorageError as error:
        raise InputError(f"{error}; set {CACHE_VARIABLE} to a folder that can be written") from None
    return cached


def _cache(environment: Mapping[str, str]) -> Path:
    if CACHE_VARIABLE in environment:
        return Path(environment[CACHE_VARIABLE]).expanduser()
    usual = environment.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME")
    return (Path(usual) if usual else Path.home() / ".cache") / "smoking-eval"


def _download(url: str, sha256: str) -> bytes:
    import requests

    content = bytearray()
    try:
        with requests.get(url, timeout=_TIMEOUT_S, stream=True) as response:
            if response.status_code != 200:
                raise _NotFetchedError(f"the server answered with status {response.status_code}")
            for chunk in response.iter_content(1 << 16):
                content += chunk
                if len(content) > _MOST_BYTES:
                    break
    except (OSError, ValueError) as error:
        # The error's own text could quote a password in a mirror's or a proxy's address.
        raise _NotFetchedError(f"the connection failed ({type(error).__name__})") from None
    if digest(bytes(content)) != sha256:
        raise _NotFetchedError("what the server sent has another SHA-256")
    return bytes(content)

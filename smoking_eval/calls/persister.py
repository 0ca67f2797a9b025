"""vcrpy's `Cassette`, with a persister for format 1. No cassette is entered, so nothing is patched."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace
from vcr.cassette import Cassette
from vcr.request import Request

from smoking_eval.calls.cassette_file import HASHED, Recording, read_file, vcr_response, write_file
from smoking_eval.providers.base import Json


class Persister:
    """For one cassette. vcrpy carries the request and response, and our other facts wait here."""

    recording: Recording

    def load_cassette(self, cassette_path: Path, serializer: object) -> tuple[list[Request], list[Json]]:
        self.recording = read_file(cassette_path)
        request, response = _interaction(self.recording)
        return [request], [response]

    def save_cassette(self, cassette_path: Path, cassette_dict: Json, serializer: object) -> None:
        write_file(cassette_path, self.joined(cassette_dict["requests"], cassette_dict["responses"]))

    def joined(self, requests: list[Request], responses: list[Json]) -> Recording:
        """Our facts, with the interaction that vcrpy holds."""
        (request,), (response,) = requests, responses
        return replace(
            self.recording,
            url=request.uri,
            body_sha256=request.body.decode().removeprefix(HASHED),
            reply=response["body"]["string"],
            reply_headers={name: values[0] for name, values in response["headers"].items()},
        )


class _Response(dict[str, Any]):
    def __repr__(self) -> str:
        """vcrpy logs each response, and a reply can quote a note."""
        return "<reply>"

    def __deepcopy__(self, memo: object) -> "_Response":
        """vcrpy copies each response in case it is changed later. Ours never are."""
        return self


def load(path: Path) -> Recording:
    persister = Persister()
    cassette = Cassette.load(path=path, persister=persister)
    return persister.joined(cassette.requests, cassette.responses)


def save(path: Path, recording: Recording) -> None:
    persister = Persister()
    persister.recording = recording
    cassette = Cassette(path, persister=persister)
    cassette.append(*_interaction(recording))
    cassette._save()  # the only public way is `use_cassette`, which patches every HTTP library


def _interaction(recording: Recording) -> tuple[Request, Json]:
    request = Request("POST", recording.url, HASHED + recording.body_sha256, {})
    return request, _Response(vcr_response(recording))

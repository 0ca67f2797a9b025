"""vcrpy's `Cassette`, with a persister for format 1. No cassette is entered, so nothing is patched."""

from pathlib import Path
from typing import Any

from vcr.cassette import Cassette
from vcr.request import Request

from smoking_eval.calls.cassette_file import (
    HASHED,
    Exchange,
    Facts,
    damaged,
    read_file,
    vcr_response,
    write_file,
)
from smoking_eval.providers.base import Json


class Persister:
    """For one cassette. vcrpy holds the interaction, and our facts wait here."""

    facts: Facts

    def load_cassette(self, cassette_path: Path, serializer: object) -> tuple[list[Request], list[Json]]:
        exchange, self.facts = read_file(cassette_path)
        return [_request(exchange)], [_Response(vcr_response(exchange))]

    def save_cassette(self, cassette_path: Path, cassette_dict: Json, serializer: object) -> None:
        write_file(
            cassette_path, _exchange(cassette_dict["requests"], cassette_dict["responses"]), self.facts
        )


class _Response(dict[str, Any]):
    def __repr__(self) -> str:
        """vcrpy logs each response, and a reply can quote a note."""
        return "<reply>"

    def __deepcopy__(self, memo: object) -> "_Response":
        """vcrpy copies each response in case it is changed later. Ours never are."""
        return self


def load(path: Path) -> tuple[Exchange, Facts]:
    persister = Persister()
    try:
        cassette = Cassette.load(path=path, persister=persister)
    except ValueError:  # vcrpy parses the address
        raise damaged(path, "its address is not valid") from None
    return _exchange(cassette.requests, cassette.responses), persister.facts


def save(path: Path, exchange: Exchange, facts: Facts) -> None:
    persister = Persister()
    persister.facts = facts
    cassette = Cassette(path, persister=persister)
    cassette.append(_request(exchange), _Response(vcr_response(exchange)))
    cassette._save()  # the only public way is `use_cassette`, which patches every HTTP library


def _request(exchange: Exchange) -> Request:
    return Request("POST", exchange.url, HASHED + exchange.body_sha256, {})


def _exchange(requests: list[Request], responses: list[Json]) -> Exchange:
    (request,), (response,) = requests, responses
    headers = {name: values[0] for name, values in response["headers"].items()}
    return Exchange(
        request.uri, request.body.decode().removeprefix(HASHED), response["body"]["string"], headers
    )

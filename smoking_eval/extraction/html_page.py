"""A web page in one file, which may load nothing and run no script but its own."""

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from smoking_eval.files.plain import printable

if TYPE_CHECKING:
    import jinja2

_COMMON_STYLE = Path(__file__).with_suffix(".css")
_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_ITEMS_A_PIECE = 200


class EncodedList(list[str]):
    """A long list in a page's data. Its items come from `encode`, and are never joined into one text."""


def encode(value: object) -> str:
    """As JSON for a script element, in which only `<` can end the element or open a comment."""
    return _COMPACT.encode(value).replace("<", "\\u003c")


def page_pieces(
    template: Path,
    styles: Sequence[Path],
    scripts: Sequence[Path],
    data: Mapping[str, object],
    values: Mapping[str, object],
) -> Iterator[str]:
    """Beside `values`, the template gets `content_policy`, `style`, `script` and `data`, in JSON pieces."""
    styles = [_COMMON_STYLE, *styles]
    style, script = ("".join(path.read_text(encoding="utf-8") for path in of) for of in (styles, scripts))
    return load_template(template).generate(
        values,
        content_policy=f"default-src 'none'; style-src {_allowed(style)}; script-src {_allowed(script)}; "
        "img-src data:; base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        data=_json_pieces(data),
    )


def _json_pieces(data: Mapping[str, object]) -> Iterator[str]:
    yield "{"
    for number, (name, value) in enumerate(data.items()):
        yield f"{',' if number else ''}{encode(name)}:"
        if isinstance(value, EncodedList):
            yield "["
            for start in range(0, len(value), _ITEMS_A_PIECE):
                yield ("," if start else "") + ",".join(value[start : start + _ITEMS_A_PIECE])
            yield "]"
        else:
            yield encode(value)
    yield "}"


def load_template(path: Path) -> "jinja2.Template":
    return _environment(path.parent).get_template(path.name)


@cache
def _environment(folder: Path) -> "jinja2.Environment":
    # Here, so that a run that writes no page does not wait for the import.
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if hasattr(value, "__html__") else printable(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"

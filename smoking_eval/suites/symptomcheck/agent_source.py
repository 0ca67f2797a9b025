"""A fingerprint of an agent's code: its module, and whatever that imports from the same project."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

from smoking_eval.files.hashing import digest, digest_json

_INSTALLED = ("site-packages", "dist-packages")


def source_digest(module_name: str) -> str:
    """Read from the source, not from what is loaded, which differs between pytest and the command line."""
    file = getattr(sys.modules[module_name], "__file__", None)
    if file is None:
        return ""
    root = Path(file).parents[module_name.count(".") + (Path(file).stem == "__init__")]
    own_package = module_name.partition(".")[0]
    sources: dict[str, str] = {}
    waiting = [module_name]
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        foreign = package != own_package and (root.name in _INSTALLED or package == "smoking_eval")
        if not name or name in sources or foreign:
            continue
        waiting.append(name.rpartition(".")[0])
        base = root.joinpath(*name.split("."))
        for path, parent in (
            (base / "__init__.py", name),
            (base.with_suffix(".py"), name.rpartition(".")[0]),
        ):
            if path.is_file():
                code = path.read_bytes().replace(b"\r\n", b"\n")
                sources[name] = digest(code)
                waiting += _imports(code, parent)
                break
    return digest_json(sources)


def _imports(code: bytes, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):  # in a module that is imported late, or never
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package.rsplit(".", node.level - 1)[0] if node.level else ""
            for alias in node.names:
                yield ".".join(filter(None, (above, node.module, alias.name.strip("*"))))

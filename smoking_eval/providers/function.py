"""`python:module:callable`: loading and running a team's own code."""

import functools
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from smoking_eval.errors import InputError
from smoking_eval.files.plain import one_line

NOT_FORESEEN = "a dry run cannot know what your own code will call, send or spend"


def load_function(spec: str, root: Path) -> Callable[..., object]:
    """The module may be installed, in the current folder, or in the project's `root`."""
    module_name, attribute = _locate(spec, root)
    try:
        module = importlib.import_module(module_name)
        function: object = functools.reduce(getattr, attribute.split("."), module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{spec}: cannot be loaded: {describe_exception(error, private=False)}") from None
    if not callable(function):
        raise InputError(f"{spec}: {attribute} is not callable")
    return function


def check_exists(spec: str, root: Path) -> None:
    """As far as can be told without importing a new package, which may be slow or need a GPU."""
    package = _locate(spec, root)[0].partition(".")[0]
    if not package or package in sys.modules or not importlib.util.find_spec(package):
        load_function(spec, root)


def _locate(spec: str, root: Path) -> tuple[str, str]:
    """The names of the module, which can now be imported, and of its attribute."""
    _, _, target = spec.partition(":")
    module_name, _, attribute = target.partition(":")
    if not module_name or not attribute or module_name.endswith(".py") or {"/", "\\"} & set(target):
        raise InputError(f"{spec}: write python:MODULE:CALLABLE, as in python:my_pipeline:extract")
    # A console script, unlike `python -m`, does not put the current folder on the path. The folders stay
    # there, last, so they hide no installed package: the team's code may import its neighbours at any later
    # call, on any thread, or in a process that it spawns.
    sys.path.extend(
        {str(folder.resolve()): None for folder in (Path(), root) if str(folder.resolve()) not in sys.path}
    )
    return module_name, attribute


def names_taken(function: Callable[..., object], offered: Iterable[str]) -> list[str]:
    """Those of the `offered` arguments that its signature names, or all of them if it takes `**kwargs`."""
    if (signature := _signature(function)) is None:
        return []
    parameters = signature.parameters
    takes_any = any(each.kind is inspect.Parameter.VAR_KEYWORD for each in parameters.values())
    return [name for name in offered if takes_any or name in parameters]


def check_signature(function: Callable[..., object], first: str, offered: Sequence[str]) -> list[str]:
    """`names_taken`. Raises InputError unless those, after the argument described by `first`, are enough."""
    taken = names_taken(function, offered)
    try:
        if signature := _signature(function):
            signature.bind(None, **dict.fromkeys(taken))
    except TypeError as error:
        raise InputError(
            f"{getattr(function, '__name__', 'the callable')}() must take {first} first, and may also"
            f" take {', '.join(offered)} by name ({error})"
        ) from None
    return taken


def run_function(function: Callable[..., object], *arguments: Any, **named: Any) -> object:
    """Call it, and see an `async` one to its end."""
    result = function(*arguments, **named)
    if inspect.iscoroutine(result):
        import asyncio

        return asyncio.run(result)
    return result


def describe_exception(error: BaseException, *, private: bool) -> str:
    """Its type, message and place. The message can quote a note, so `private` leaves it out."""
    message = "" if private or not str(error) else f": {one_line(str(error))}"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if "importlib" not in frame.filename and "smoking_eval" not in Path(frame.filename).parts
    ]
    place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}{message}{place}"


def _signature(function: Callable[..., object]) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:  # compiled code may have none
        return None

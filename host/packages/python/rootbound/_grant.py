"""Turns a sandbox's options into the keys of a config. The binary judges their values."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, get_type_hints

from ._errors import SandboxError

StrPath = str | os.PathLike[str]
Size = int | str


class _Folder(TypedDict):
    path: StrPath


class Mount(_Folder, total=False):
    """A folder that the agent reaches by a name."""

    read_only: bool


class History(TypedDict, total=False):
    """Where copies of changed files are kept, and for how long."""

    dir: StrPath
    keep: str
    max_size: Size
    required: bool


class Limits(TypedDict, total=False):
    """What one call may use."""

    timeout_ms: int
    memory: Size
    handles: int
    path_length: int
    directory_entries: int
    bytes_written: Size
    bytes_returned: Size


def config_keys(options: Mapping[str, Any]) -> dict[str, Any]:
    """An option that is `None` is left out."""
    converters: dict[str, Callable[[str, Any], object]] = {
        "root": absolute,
        "audit": absolute,
        "component": absolute,
        "mounts": mounts,
        "history": history,
        "limits": limits,
        "http": camel_cased,
        "tenants": tenants,
    }
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & converters.keys():
        given[name] = converters[name](name, given[name])
    # Over stdio, the binary keeps a history unless it is told not to.
    return camel_cased("options", {"history": False, **given})


def as_argument(keys: Mapping[str, Any]) -> str:
    argument = json.dumps(keys, ensure_ascii=False, default=plain_value)
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise SandboxError("The grant has a path or pattern that is not valid UTF-8.") from None
    return argument


def plain_value(value: object) -> object:
    """Tells `json.dumps` what to write for a type that it does not know."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, (bytes, bytearray, memoryview)):
        return list(value)
    raise TypeError(f"Expected text, a number, a path, a list or a dict, not {type(value).__name__}.")


def absolute(option: str, path: object) -> str:
    if not isinstance(path, (str, os.PathLike)):
        raise TypeError(f"`{option}` must be a path, not {type(path).__name__}.")
    # This is usually a setting that nobody filled in, and it would grant the working folder.
    if path == "":
        raise SandboxError(f'`{option}` is empty. For the working folder, give ".".')
    # `os.path.abspath` would drop `link/..` without following the link.
    return str(Path(os.path.expanduser(path)).absolute())


def mounts(option: str, given: object) -> dict[str, object]:
    return {name: mount(f"{option}.{name}", value) for name, value in mapping(option, given).items()}


def mount(option: str, given: object) -> dict[str, object]:
    if not isinstance(given, Mapping):
        return {"path": absolute(option, given)}
    keys = known_keys(option, given, Mount)
    keys["path"] = absolute(f"{option}.path", keys.get("path"))
    return keys


def history(option: str, given: object) -> object:
    if isinstance(given, bool):
        return given
    keys = known_keys(option, given, History)
    if "dir" in keys:
        keys["dir"] = absolute(f"{option}.dir", keys["dir"])
    return keys


def limits(option: str, given: object) -> dict[str, object]:
    return known_keys(option, given, Limits)


def tenants(option: str, given: object) -> dict[str, object]:
    return {name: camel_cased(f"{option}.{name}", terms) for name, terms in mapping(option, given).items()}


def known_keys(option: str, given: object, shape: type) -> dict[str, Any]:
    """The binary would refuse an unknown key too, but it would advise a name in camelCase."""
    known = get_type_hints(shape)
    for key in mapping(option, given):
        if key not in known:
            raise TypeError(f"`{option}` has no option {key!r}. It takes {', '.join(known)}.")
    return camel_cased(option, given)


def camel_cased(option: str, given: object) -> dict[str, Any]:
    return {camel_case(key): value for key, value in mapping(option, given).items() if value is not None}


def camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.capitalize() for word in others)


def mapping(option: str, given: object) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        raise TypeError(f"`{option}` must be a dict, not {type(given).__name__}.")
    return given

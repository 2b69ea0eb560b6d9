"""Rootbound's tools in wasmtime for Python: python in_wasmtime.py COMPONENT FOLDER"""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wasmtime import Engine, Store, WasiConfig
from wasmtime.component import Component, Linker

INTERFACE = "rootbound:files/tools@0.1.0"

engine = Engine()
linker = Linker(engine)
linker.add_wasip2()


class ToolError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


@dataclass
class Tools:
    """The tools of `component`, confined to `folder`."""

    component: Component
    folder: str
    read_only: bool = False
    settings: Mapping[str, str] = field(default_factory=dict)

    def definitions(self) -> list[Any]:
        """Records with `name`, `description`, `input-schema` and `hints`."""
        return list(self._invoke("list-tools"))

    def call(self, tool: str, **arguments: object) -> str:
        result = self._invoke("call-tool", tool, json.dumps(arguments))
        if result.tag == "err":
            raise ToolError(result.payload.code, result.payload.message)
        return str(result.payload.text)

    def _invoke(self, name: str, *arguments: str) -> Any:
        # The preopen enforces read-only. The setting only leaves the writing tools out.
        wasi = WasiConfig()
        wasi.preopen_dir(self.folder, ".", fs_mutable=not self.read_only)
        settings = {"readOnly": json.dumps(self.read_only), **self.settings}

        # A fresh instance for each call, so that no call can affect the next.
        with Store(engine) as store:
            store.set_wasi(wasi)
            instance = linker.instantiate(store, self.component)
            index = self.component.get_export_index(name, self.component.get_export_index(INTERFACE))
            function = instance.get_func(store, index) if index else None
            if function is None:
                raise LookupError(f"the component does not export {INTERFACE}")
            return function(store, list(settings.items()), *arguments)


def main(file: str, folder: str) -> None:
    component = Component.from_file(engine, file)
    writer, reader = Tools(component, folder), Tools(component, folder, read_only=True)

    print(*(tool.name for tool in writer.definitions()))
    print(writer.call("write_file", path="hello.txt", content="Hello from Python"))
    print(reader.call("read_file", path="hello.txt"))
    for tool, path in [("read_file", "../secret.txt"), ("delete_file", "hello.txt")]:
        try:
            print(reader.call(tool, path=path))
        except ToolError as error:
            print(error)


if __name__ == "__main__":
    main(*sys.argv[1:])

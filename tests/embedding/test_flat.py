"""The flat component, called in wasmtime as Wassette calls it: by export, with absolute preopens."""

import base64
import json
import re

import pytest
from in_wasmtime import engine, linker
from support import call, make_root, output_of, schemas, tree
from wasmtime import Store, WasiConfig

PIXEL = base64.b64decode("R0lGODlhAQABAAAAACwAAAAAAQABAAACAkQBADs=")


@pytest.fixture
def signatures(compiled) -> dict[str, list[str]]:
    """Each export's parameters."""
    exports = compiled("flat").type.exports(engine)
    return {name: [parameter for parameter, _ in export.ty.params] for name, export in exports.items()}


@pytest.fixture
def flat(compiled, signatures):
    """Calls a tool's function with `preopens`, which maps folders to whether they are writable."""

    def invoke(preopens, tool, **arguments):
        wasi, name = WasiConfig(), tool.replace("_", "-")
        for folder, writable in preopens.items():
            wasi.preopen_dir(str(folder), str(folder), fs_mutable=writable)
        values = [arguments.pop(parameter.replace("-", "_"), None) for parameter in signatures[name]]
        assert not arguments
        with Store(engine) as store:
            store.set_wasi(wasi)
            result = linker.instantiate(store, compiled("flat")).get_func(store, name)(store, *values)
        return result.tag, result.payload.rstrip("\n")

    return invoke


def custom_sections(wasm: bytes):
    """The name and content of each custom section, nested ones included, as Wassette visits them."""

    def sized(data: bytes) -> tuple[bytes, bytes]:
        length = next(index for index, byte in enumerate(data) if byte < 0x80) + 1
        size = sum((byte & 0x7F) << 7 * index for index, byte in enumerate(data[:length]))
        return data[length : length + size], data[length + size :]

    rest = wasm[8:]
    while rest:
        kind, (body, rest) = rest[0], sized(rest[1:])
        if kind == 0:
            yield sized(body)
        elif body.startswith(b"\0asm"):
            yield from custom_sections(body)


def test_each_tool_is_a_function_with_the_same_parameters(signatures, root):
    tools = {name: schema["properties"] for name, schema in schemas(root, "files").items()}
    tools["edit_file"] |= tools["edit_file"].pop("edits")["items"]["properties"]
    kebab = {name.replace("_", "-"): {key.replace("_", "-") for key in keys} for name, keys in tools.items()}
    assert {name: set(parameters) for name, parameters in signatures.items()} == kebab


def test_it_imports_what_the_files_component_does(compiled):
    assert compiled("flat").type.imports(engine).keys() == compiled("files").type.imports(engine).keys()


def test_each_function_is_described_where_wassette_looks(components, signatures):
    [section] = [
        body for name, body in custom_sections(components["flat"].read_bytes()) if name == b"package-docs"
    ]
    functions = json.loads(section[1:])["worlds"]["flat"]["func_exports"]
    assert functions.keys() == signatures.keys()
    assert functions["remove-dir"]["docs"].startswith("Remove an empty folder.")
    assert "start-line: Counted from 1." in functions["read-file"]["docs"]


def test_functions_do_what_their_tools_do(flat, root, tmp_path):
    twin = make_root(tmp_path / "twin")
    for tool, arguments in [
        ("read_file", {"path": "notes.txt", "start_line": 2, "line_numbers": True, "encoding": "latin1"}),
        ("read_files", {"paths": ["notes.txt", "src/main.rs"]}),
        ("list_dir", {"depth": 2}),
        ("glob", {"pattern": "*.log", "include_ignored": True}),
        ("grep", {"pattern": "MAIN", "ignore_case": True, "glob": "*.rs", "output": "count"}),
        ("grep", {"pattern": "(", "literal": True, "path": "src"}),
        ("file_info", {"path": "notes.txt"}),
        ("write_file", {"path": "a/new", "content": "YSBh", "base64": True, "mode": "create"}),
        ("make_dir", {"path": "x/y"}),
        ("remove_dir", {"path": "x/y"}),
        ("copy_file", {"source": "a/new", "destination": "notes.txt", "overwrite": True}),
        ("move_file", {"source": "a", "destination": "b"}),
        ("read_file", {"path": "src/main.rs", "encoding": "base64"}),
        ("replace_text", {"pattern": "A", "replacement": "b", "ignore_case": True}),
        ("apply_patch", {"patch": "--- a/b/new\n+++ b/c/new\n@@\n-b b\n+c\n"}),
        ("delete_tree", {"path": "c"}),
        ("delete_file", {"path": "src/main.rs"}),
    ]:
        assert flat({root: True}, tool, **arguments) == ("ok", call(twin, tool, arguments))
    assert tree(root) == tree(twin)


def test_edit_file_makes_one_edit(flat, root):
    def edit(**options):
        return flat({root: True}, "edit_file", path="src/main.rs", old_text="n", new_text="N", **options)[1]

    assert edit().startswith("ambiguous: ")
    assert edit(replace_all=True, if_hash="0" * 64).startswith("changed: ")
    assert edit(replace_all=True, dry_run=True).startswith("Would edit")
    assert edit(replace_all=True).startswith("Edited")
    assert (root / "src/main.rs").read_text() == "fN maiN() {}\n"


def test_a_cut_result_goes_on(flat, root):
    _, first = flat({root: False}, "grep", pattern="t", path="notes.txt", max_results=1)
    cursor = re.search(r'cursor "(.+)"', first)[1]
    assert flat({root: False}, "fetch_full_result", cursor=cursor) == ("ok", "notes.txt:3:three Zoë")


def test_errors_are_errors(flat, root, tmp_path):
    data, output = root, tmp_path / "output"
    output.mkdir()
    (data / "pixel.gif").write_bytes(PIXEL)
    policy = {data: False, output: True}
    assert flat(policy, "copy_file", source=f"{data}/notes.txt", destination=f"{output}/copy")[0] == "ok"
    for preopens, tool, path, code in [
        (policy, "delete_file", f"{data}/notes.txt", "read-only"),
        (policy, "read_file", f"{data}/../secret.txt", "outside-root"),
        (policy, "read_file", "notes.txt", "outside-root"),
        (policy, "read_file", f"{data}/pixel.gif", "not-text"),
        ({}, "read_file", f"{data}/notes.txt", "outside-root"),
    ]:
        tag, text = flat(preopens, tool, path=path)
        assert (tag, text.split(":")[0]) == ("err", code), path


def test_a_patch_that_fails_half_way_is_taken_back_without_the_wall(flat, root):
    disk = root / "z"
    disk.mkdir()
    output_of("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", disk)
    patch = (
        "*** Update File: src/main.rs\n+// more\n*** Update File: notes.txt\n*** Move to: notes.txt/moved\n"
        f"*** Delete File: inner\n*** Add File: z/deep/large\n+{'x' * 100_000}\n"
    )
    try:
        (root / "src/main.rs").chmod(0o750)
        before = tree(root), (root / "src/main.rs").stat().st_mode
        tag, text = flat({root: True}, "apply_patch", patch=patch)
        assert (tag, text.split(", because")[0]) == ("err", "io: Nothing was changed")
        assert (tree(root), (root / "src/main.rs").stat().st_mode) == before
    finally:
        output_of("umount", "--lazy", disk)

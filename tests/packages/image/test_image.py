import json
import re

from container import ARCHITECTURE, PLATFORM, skopeo

HELLO = {"path": "hello.txt", "content": "Hello"}


def add_token(container, tenant):
    added = container.run("token", "add", tenant, "--tokens", "/data/tokens.json")
    assert added.returncode == 0, added.stderr
    return added.stdout.strip()


def test_the_archive_names_its_platform_and_the_version_of_its_binary(archive, container):
    image = json.loads(skopeo("inspect", f"oci-archive:{archive}"))
    version = image["Labels"]["org.opencontainers.image.version"]
    assert (image["Os"], image["Architecture"]) == ("linux", ARCHITECTURE)
    assert archive.name == f"rootbound-{version}-{PLATFORM}.oci.tar"
    assert container.run("--version").stdout == f"rootbound {version}\n"


def test_its_user_is_not_root_and_can_write_only_the_volume_and_the_cache(container):
    assert 0 not in (container.user, container.group)
    assert list(container.config["Volumes"]) == ["/data"]
    writable = {
        path.relative_to(container.root).parts[0]
        for path in container.root.rglob("*")
        if path.stat().st_uid != 0 or path.stat().st_mode & 0o022
    }
    assert writable == {"cache", "data"}


def test_it_holds_the_full_licence_texts(container):
    shared = container.root / "usr/share"
    names = {path.name for path in (shared / "doc/rootbound").iterdir()}
    assert names == {"LICENSE-APACHE", "LICENSE-MIT", "LICENSES.txt"}
    for package in ["libc6", "libgcc-s1"]:
        cited = re.findall(r"common-licenses/[\w.-]*\w", (shared / f"doc/{package}/copyright").read_text())
        assert cited
        assert [name for name in cited if not (shared / name).is_file()] == []


def test_the_default_command_does_not_start_without_a_token_file(container):
    refused = container.run(*container.default_command())
    assert refused.returncode == 2
    assert "there is no token file /data/tokens.json" in refused.stderr


def test_a_call_with_a_token_writes_to_the_volume_as_the_images_user(container):
    token = add_token(container, "acme")
    with container.serving() as server:
        status, _ = server.call(token, "write_file", HELLO)
    written = container.root / "data/tenants/acme/hello.txt"
    assert status == 200
    assert written.read_text() == "Hello"
    assert written.stat().st_uid == container.user
    assert list((container.root / "cache").glob("*.cwasm"))


def test_a_call_without_a_valid_token_is_refused(container):
    token = add_token(container, "acme")
    with container.serving() as server:
        assert server.call(None, "write_file", HELLO) == (401, None)
        assert server.call(token + "x", "write_file", HELLO) == (401, None)
    assert not list(container.root.rglob("hello.txt"))


def test_an_escape_is_refused(container):
    token = add_token(container, "acme")
    with container.serving() as server:
        for path in ["../../tokens.json", "/data/tokens.json"]:
            _, result = server.call(token, "read_file", {"path": path})
            assert result["isError"]
            assert result["content"][0]["text"].startswith("outside-root")


def test_a_variable_allows_one_more_host_name(container):
    token = add_token(container, "acme")
    with container.serving(ROOTBOUND_HOST="files") as server:
        assert server.call(token, "list_dir", {}, host="files:8080")[0] == 200
        assert server.call(token, "list_dir", {}, host="other:8080")[0] == 403


def test_a_history_is_kept_in_the_volume(container):
    config = container.root / "etc/rootbound.yaml"
    original = config.read_text()
    token = add_token(container, "acme")
    try:
        config.write_text(original + "history: true\n")
        with container.serving() as server:
            server.call(token, "write_file", HELLO)
        undone = container.run("undo", "--config", "/etc/rootbound.yaml", "--tenant", "acme")
    finally:
        config.write_text(original)
    assert undone.returncode == 0, undone.stderr
    assert list((container.root / "data/tenants/acme").iterdir()) == []
    assert (container.root / "data/state/rootbound").is_dir()


def test_the_stop_signal_ends_it_cleanly(container):
    add_token(container, "acme")
    with container.serving() as server:
        assert container.stop(server.process) == 0

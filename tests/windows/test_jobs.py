"""What a user does every day."""

import json
import subprocess
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

from system import READ, SHARE_READ, opened, spelt


def patch_of(names):
    return "".join(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n" for name in names)


def test_the_readme_writes_logs_and_undoes(project):
    project.write({"thesis.md": "One.\r\nTwo.\r\n"})
    project.run("call", "write_file", '{"path": "thesis.md", "content": "A summary.\\n"}', "--root", ".")
    assert "A summary." in project.files()["thesis.md"]
    assert "modified thesis.md  +1 -2" in project.run("log")
    assert "+A summary." in project.run("diff")
    assert "modified thesis.md" in project.run("undo")
    assert project.files() == {"thesis.md": "One.\r\nTwo.\r\n"}


def test_a_session_uses_the_file_tools_and_undoes_them_all(project):
    before = {"src/deep/a.txt": "alpha\n", "src/b.txt": "beta\n", "Résumé 文.txt": "gamma\n"}
    project.write(before)
    server = project.serve()
    assert server.call("grep", pattern="alpha") == "src/deep/a.txt:1:alpha\n"
    assert "Résumé 文.txt" in server.call("list_dir")
    assert "src/b.txt" in server.call("glob", pattern="**/b.txt")
    server.call("edit_file", path="src/deep/a.txt", edits=[{"old_text": "alpha", "new_text": "omega"}])
    server.call("write_file", path="src/b.txt", content="more\n", mode="append")
    server.call("write_file", path="new/er/c.txt", content="c\n")
    server.call("copy_file", source="src", destination="copy")
    server.call("move_file", source="src", destination="new/lib")
    server.call("delete_tree", path="copy")
    server.call("delete_file", path="Résumé 文.txt")
    after = {"new/lib/deep/a.txt": "omega\n", "new/lib/b.txt": "beta\nmore\n", "new/er/c.txt": "c\n"}
    assert project.files() == after
    project.run("undo", "--session", "last")
    assert project.files() == before
    assert sorted(path.name for path in project.root.iterdir()) == ["Résumé 文.txt", "src"]


def test_the_agent_undoes_its_own_call(project):
    project.write({"a/b/c.txt": "kept\n" * 10_000})
    server = project.serve()
    server.call("delete_tree", path="a")
    assert "a" in server.call("list_changes")
    server.call("undo_changes")
    assert project.files() == {"a/b/c.txt": "kept\n" * 10_000}


def test_a_patch_is_made_whole_or_not_at_all(project):
    project.write({"a.txt": "old\n", "sub/b.txt": "old\n", "c.txt": "other\n"})
    server = project.serve()
    assert server.attempt("apply_patch", patch=patch_of(["a.txt", "sub/b.txt", "c.txt"])).is_error
    assert project.files() == {"a.txt": "old\n", "sub/b.txt": "old\n", "c.txt": "other\n"}
    server.call("apply_patch", patch=patch_of(["a.txt", "sub/b.txt"]))
    assert project.files() == {"a.txt": "new\n", "sub/b.txt": "new\n", "c.txt": "other\n"}


def test_a_killed_commit_is_taken_back_at_the_next_start(project):
    before = {"a.txt": "old\n", "b.txt": "old\n", "z.txt": "old\n"}
    project.write(before)
    server = project.serve()
    # The commit waits for the last file, and is killed meanwhile.
    with opened(project.root / "z.txt", READ, SHARE_READ):
        untouched, deadline = (project.root / "b.txt").stat().st_ino, time.monotonic() + 60
        server.start("apply_patch", patch=patch_of(before))
        while inode_or_none(project.root / "b.txt") in (untouched, None):
            assert time.monotonic() < deadline, "the commit never began"
            time.sleep(0.002)
        server.process.kill()
        server.process.wait()
    left = project.files()
    assert (left["a.txt"], left["z.txt"]) == ("new\n", "old\n")
    project.serve().call("write_file", path="next.txt", content="next\n")
    assert project.files() == {**before, "next.txt": "next\n"}
    assert "recovery" in project.run("log")


def inode_or_none(path):
    try:
        return path.stat().st_ino
    except OSError:
        return None


def test_a_report_is_written_and_read_as_a_document(project):
    server = project.serve()
    sections = [{"heading": "Findings", "markdown": "The harbour froze."}]
    server.call("write_report", title="Winter", sections=sections, path="winter.docx")
    assert "The harbour froze." in server.call("read_document", path="winter.docx")


def test_a_query_sums_a_column(project):
    project.write({"a.csv": "n\r\n40\r\n2\r\n"})
    table = project.serve().call("query", sql="SELECT sum(n) FROM 'a.csv'")
    assert "|42|" in table.replace(" ", "")


def test_a_held_change_is_made_by_its_approval(project):
    project.write({"contracts/a.txt": "old\n"})
    result = project.serve("--ask", "contracts/").attempt("apply_patch", patch=patch_of(["contracts/a.txt"]))
    assert result.code == "held"
    assert project.files() == {"contracts/a.txt": "old\n"}
    project.run("approve", json.loads(project.run("log", "--json"))["id"])
    assert project.files() == {"contracts/a.txt": "new\n"}


def test_two_servers_lose_none_of_each_others_edits(project):
    project.write({"sub/list.txt": "end\n"})
    servers = [project.serve(), project.serve(root=spelt(project.root / "sub"))]
    for number in range(10):
        for server, name, path in zip(servers, "ab", ["sub/list.txt", "list.txt"], strict=True):
            server.start(
                "edit_file", path=path, edits=[{"old_text": "end", "new_text": f"{name}{number}\nend"}]
            )
        assert [server.finish().code for server in servers] == ["ok", "ok"]
    assert len(project.files()["sub/list.txt"].split()) == 21


def test_the_quota_holds(project):
    server = project.serve("--quota", "40KB")
    server.call("write_file", path="a.txt", content="a" * 25_000)
    assert server.attempt("write_file", path="b.txt", content="b" * 25_000).code == "quota"


def test_the_audit_log_gets_a_line_for_each_call(project):
    server = project.serve("--audit", spelt(project.top / "audit.jsonl"))
    server.call("list_dir")
    server.attempt("read_file", path="../outside.txt")
    lines = (project.top / "audit.jsonl").read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in lines] == ["ok", "outside-root"]


def test_a_history_is_forgotten_while_its_server_runs(project):
    server = project.serve()
    server.call("write_file", path="a.txt", content="a\n")
    project.run("history", "forget", spelt(project.root))
    assert not list(project.history.glob("*/history.sqlite"))
    server.call("write_file", path="b.txt", content="b\n")
    assert "b.txt" in project.run("log")


def test_check_names_the_root_as_people_do_and_says_what_is_missing(project):
    project.write({"app/.env": "KEY=1"})
    report = json.loads(project.run("check", "--json", "."))
    assert report["roots"] == [f". is {spelt(project.root)} (read-write)"]
    assert report["landlock"] == ["not available on this system"]
    assert "refused" in report["escape"][0]
    assert "app/.env" in report["hidden"][0]


def test_http_is_refused(project):
    for done in (
        project.attempt("serve", "--http", "127.0.0.1:0", "--root", "."),
        project.attempt("token", "add", "--tokens", "t.json", "a", has_history=False),
    ):
        assert done.returncode == 2
        assert "need Linux or macOS" in done.stderr


def test_the_review_serves_its_page_and_drops_a_call(project):
    project.run("call", "write_file", '{"path": "a.txt", "content": "new"}', "--root", ".")
    command = project.command(["review", "--no-open"])
    options = {"cwd": project.root, "env": project.environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            connection = HTTPConnection(address.netloc)

            def ask(question):
                headers = {"Origin": f"http://{address.netloc}", "Content-Type": "application/json"}
                connection.request("POST", address.path + "api", json.dumps(question), headers)
                return json.load(connection.getresponse())

            connection.request("GET", address.path)
            assert b"Rootbound" in connection.getresponse().read()
            [session] = ask({"do": "overview", "sessions": 20})["sessions"]
            answer = ask({"do": "undo", "scope": {"ids": [session["calls"][0]["id"]]}})
            assert project.files() == {}, answer
        finally:
            server.kill()

"""`query` agrees with DuckDB, office programs open what `write_table` writes, and the grant binds both."""

import csv
import datetime
import gzip
import hashlib
import json
import os
import random
import subprocess

import duckdb
import openpyxl
import pytest

COLUMNS = ["id", "region", "day", "units", "price", "zip", "remark"]
TYPES = ["BIGINT", "VARCHAR", "DATE", "BIGINT", "DOUBLE", "VARCHAR", "VARCHAR"]
REGIONS = ["North", "South, far", "Zürich", 'The "Hub"', "東京"]

# Both programs take these as they are. Each orders its rows fully.
QUERIES = [
    "SELECT * FROM {t} ORDER BY id",
    "SELECT count(*), count(units), count(remark), sum(units), sum(price), avg(price), median(price) FROM {t}",
    "SELECT min(day), max(day), min(price), max(zip), count(DISTINCT region) FROM {t}",
    "SELECT id FROM {t} WHERE price > {n} AND day >= '2025-06-01' OR region IN ('Zürich', 'x') ORDER BY id",
    "SELECT region, count(*), sum(units * price) FROM {t} GROUP BY region HAVING count(*) > 3 ORDER BY region",
    "SELECT day, id FROM {t} WHERE units BETWEEN -5 AND {n} ORDER BY day DESC, id LIMIT 20",
    (
        "SELECT id, sum(price) OVER (PARTITION BY region ORDER BY id ROWS 2 PRECEDING), "
        "rank() OVER (ORDER BY day), lag(zip) OVER (ORDER BY id) FROM {t} ORDER BY id"
    ),
    "SELECT upper(region), length(remark) FROM {t} WHERE zip LIKE '0%' ORDER BY id",
    "SELECT a.id, b.manager FROM {t} a JOIN 'regions.csv' b USING (region) ORDER BY a.id",
    "SELECT b.region, sum(a.units) FROM 'regions.csv' b LEFT JOIN {t} a ON a.region = b.region GROUP BY 1 ORDER BY 1",
    "SELECT count(*) FROM {t} a JOIN {t} b ON a.day = b.day AND a.id < b.id",
    "SELECT id FROM {t} a WHERE price > (SELECT avg(price) FROM {t} b WHERE b.region = a.region) ORDER BY id",
    "SELECT region FROM {t} EXCEPT SELECT region FROM 'regions.csv' ORDER BY 1",
]


def sales(seed):
    rng = random.Random(seed)

    def row(number):
        return [
            number,
            rng.choice(REGIONS),
            datetime.date(2025, 1, 1) + datetime.timedelta(rng.randrange(400)),
            rng.choice([None, rng.randrange(-20, 900), rng.randrange(900)]),
            rng.randrange(-50_000, 500_000) / 100,
            f"{rng.randrange(30_000):05}",
            rng.choice([None, "a|b", "two\nlines", "semi;colon", "plain"]),
        ]

    return [row(number) for number in range(1, rng.randrange(200, 500))]


def write_csv(path, rows, spell=lambda value: value, above=(), encoding="utf-8", **dialect):
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([*above, COLUMNS, *([spell(x) for x in row] for row in rows)])


def american(value):
    if isinstance(value, float):
        return f"${value:,.2f}" if value >= 0 else f"(${-value:,.2f})"
    return f"{value.month}/{value.day}/{value.year}" if isinstance(value, datetime.date) else value


def german(value):
    if isinstance(value, float):
        return f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))
    return f"{value:%d.%m.%Y}" if isinstance(value, datetime.date) else value


def save(root, name, rows):
    path = root.path / name
    objects = [dict(zip(COLUMNS, row, strict=True)) for row in rows]
    total = [
        "Total",
        None,
        None,
        None,
        round(sum(row[4] for row in rows), 2),
        None,
        None,
    ]
    if name == "american.tsv":
        write_csv(path, [*rows, total], american, encoding="utf-16", delimiter="\t")
    elif name == "german.csv":
        write_csv(
            path,
            rows,
            german,
            above=[["Umsatz"], []],
            encoding="utf-8-sig",
            delimiter=";",
        )
    elif name.endswith(".json"):
        path.write_text(json.dumps({"data": objects}, default=str, indent=1))
    elif name.endswith(".jsonl"):
        path.write_text("".join(json.dumps(one, default=str) + "\n" for one in objects))
    elif path.stem == "book":
        book = openpyxl.Workbook()
        for row in [["Sales"], [], COLUMNS, *rows, total]:
            book.active.append(row)
        book.save(root.path / "book.xlsx")
        if name != "book.xlsx":
            root.libreoffice("book.xlsx", path.suffix[1:]).rename(path)
    else:
        write_csv(path, rows)


def run(root, *arguments):
    command = [os.environ["ROOTBOUND"], *arguments, "--root", root.path]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def query(root, sql, *flags):
    """The answer as text, or the error."""
    done = run(root, "call", "query", json.dumps({"sql": sql}), *flags)
    return done.stdout + done.stderr


def rows_of(root, sql):
    result = root.call("query", sql=sql)
    assert "content" in result and "cursor" not in result, (sql, result)
    lines = result["content"].splitlines()[2:]
    return [
        [cell.replace("\\|", "|").replace("<br>", "\n") for cell in line[2:-2].split(" | ")] for line in lines
    ]


def is_same(cell, value):
    if isinstance(value, float):
        return float(cell) == pytest.approx(value, rel=1e-12, abs=1e-9)
    return cell == ("NULL" if value is None else str(value))


FILES = [
    "plain.csv",
    "plain.csv.gz",
    "american.tsv",
    "german.csv",
    "a.json",
    "a.jsonl",
    "book.xlsx",
    "book.xls",
    "book.ods",
]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(FILES)))
def test_seeded_queries_agree_with_duckdb(root, seed, name, monkeypatch):
    rows = sales(seed)
    save(root, name, rows)
    with open(root.path / "regions.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["region", "manager"], *zip([*REGIONS[1:], "West"], "ABCDE", strict=True)]
        )
    monkeypatch.chdir(root.path)
    write_csv(root.path / "clean.csv", rows)
    peer = duckdb.connect()
    peer.execute(f"CREATE TABLE t AS FROM read_csv('clean.csv', types={TYPES})")
    for template in QUERIES:
        bound = random.Random(seed).randrange(900)
        ours = rows_of(root, template.format(t=f"'{name}'", n=bound))
        theirs = peer.execute(template.format(t="t", n=bound)).fetchall()
        assert len(ours) == len(theirs) > 0, template
        for our, their in zip(ours, theirs, strict=True):
            assert all(is_same(*pair) for pair in zip(our, their, strict=True)), (
                template,
                our,
                their,
            )


def test_a_formula_without_a_result_is_never_zero(root):
    book = openpyxl.Workbook()
    for row in [
        ["item", "n"],
        ["a", 1],
        ["b", "=B2*2"],
        ["c", 3],
        ["d", "#DIV/0!"],
        ["e", 5],
    ]:
        book.active.append(row)
    book.create_sheet("Other").append(["x"])
    book.save(root.path / "a.xlsx")
    assert 'Column "n" has "=B2*2" in row 3' in root.call("query", sql="SELECT sum(n) FROM 'a.xlsx'")["error"]
    note = root.call("query", sql="SELECT item FROM 'a.xlsx'")["note"]
    assert "formulas without a stored result" in note and '"Other"' in note


TYPED = """SELECT '=1+1' AS "=name", 12 AS n, 0.1 + 0.2 AS x, '2026-01-31' AS day, '2026-01-31 14:05:00' AS at,
    '007' AS zip, 9007199254740993 AS id, NULL AS blank, 'a rather long remark <&>' AS remark"""


def test_a_written_workbook_has_typed_cells_and_no_formula(root):
    assert "Wrote 1 row" in root.call("write_table", path="a.xlsx", sql=TYPED)["content"]
    sheet = openpyxl.load_workbook(root.path / "a.xlsx").active
    day, at = datetime.datetime(2026, 1, 31), datetime.datetime(2026, 1, 31, 14, 5)
    values = [
        "=1+1",
        12,
        0.3,
        day,
        at,
        "007",
        "9007199254740993",
        None,
        "a rather long remark <&>",
    ]
    assert [cell.value for cell in sheet[2]] == values
    assert [sheet["A1"].data_type, sheet["A2"].data_type] == ["s", "s"]
    assert sheet["A1"].font.bold and sheet.freeze_panes == "A2"
    assert sheet.column_dimensions["I"].width > sheet.column_dimensions["E"].width > 19
    shown = root.libreoffice("a.xlsx", "csv").read_text().splitlines()[1]
    assert (
        shown == "=1+1,12,0.3,2026-01-31,2026-01-31 14:05:00,007,9007199254740993,,a rather long remark <&>"
    )


def test_libreoffice_finds_no_formula_in_a_written_csv(root):
    root.call(
        "write_table",
        path="a.csv",
        sql="VALUES ('=1+1', -2), ('@SUM(1)', 3), ('+A1', 4)",
    )
    sheet = openpyxl.load_workbook(root.libreoffice("a.csv", "xlsx")).active
    assert [[cell.data_type for cell in row] for row in sheet[2:4]] == [["s", "n"]] * 3


def test_deny_patterns_and_guards_bind_paths_globs_and_files(root):
    for name in ["open.csv", "private/a.csv", ".env", "payroll/a.csv"]:
        (root.path / name).parent.mkdir(exist_ok=True)
        (root.path / name).write_text("word\n" + ("public" if name == "open.csv" else "hush"))
    (root.path / ".aiignore").write_text("payroll/\n")
    (root.path / "link.csv").symlink_to("private/a.csv")
    deny = ["--deny", "private"]
    for name in [
        "private/a.csv",
        "private/*.csv",
        ".env",
        "payroll/a.csv",
        "link.csv",
        "files#private",
    ]:
        assert "denied" in query(root, f"SELECT * FROM '{name}'", *deny), name
    assert "outside-root" in query(root, "SELECT * FROM '../a.csv'")
    everything = query(root, "SELECT * FROM '**/*.csv'", *deny)
    assert "public" in everything and "hush" not in everything
    listed = query(root, "SELECT path, sha256 FROM 'files#ignored=include'", *deny)
    assert hashlib.sha256(b"word\npublic").hexdigest() in listed
    assert hashlib.sha256(b"word\nhush").hexdigest() not in listed and "private" not in listed
    arguments = json.dumps({"path": "private/b.csv", "sql": "SELECT 1"})
    assert run(root, "call", "write_table", arguments, *deny).returncode == 1
    assert not (root.path / "private/b.csv").exists()


def test_a_glob_enters_ignored_folders_and_files_does_not(root):
    (root.path / "deep").mkdir()
    for name in ["a.csv", "b.csv", "deep/c.csv"]:
        (root.path / name).write_text("n\n1\n")
    (root.path / ".gitignore").write_text("b.csv\ndeep/\n")
    assert rows_of(root, "SELECT filename FROM '*.csv'") == [["a.csv"], ["b.csv"]]
    assert rows_of(root, "SELECT filename FROM 'deep/*.csv'") == [["deep/c.csv"]]
    recent = "SELECT path, size, lines FROM files WHERE path LIKE '%.csv' AND modified > datetime('now', '-1 hour')"
    assert rows_of(root, recent) == [["a.csv", "4", "2"], ["b.csv", "4", "2"]]
    assert rows_of(root, "SELECT path FROM 'files#deep'") == [["deep/c.csv"]]


def test_a_query_that_runs_away_ends(root, tmp_path_factory):
    config = tmp_path_factory.mktemp("config") / "rootbound.yaml"
    config.write_text("limits: {timeoutMs: 1000}")
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
    assert "limit" in query(root, endless + "SELECT count(*) FROM n", "--config", config)
    assert "Narrow" in query(root, "SELECT group_concat(hex(zeroblob(1000))) FROM generate_series(1, 10000)")
    assert "limit" in query(root, endless + "SELECT i FROM n ORDER BY zeroblob(100000) || i")


def test_one_undo_takes_back_a_written_table(root, tmp_path_factory):
    history = ["--history", tmp_path_factory.mktemp("history")]
    (root.path / "a.csv").write_text("n\n1\n2\n")
    arguments = json.dumps({"path": "a.csv", "sql": "SELECT sum(n) AS n FROM 'a.csv'", "overwrite": True})
    assert run(root, "call", "write_table", arguments, *history).returncode == 0
    assert (root.path / "a.csv").read_text() == "n\n3\n"
    assert run(root, "undo", *history).returncode == 0
    assert (root.path / "a.csv").read_text() == "n\n1\n2\n"

use rootbound_kit::Code;
use serde_json::json;

use super::file;

const TABLE: &str = r#"[
    {"=name": "=1+1", "n": -5, "x": 0.1234567890123, "day": "2026-01-31", "at": "2026-01-31 10:00:00.25", "ok": true, "zip": "007", "id": 9007199254740993},
    {"=name": "'@a;\"b\",\n<c> & _x0041_\u0001", "x": 2.0, "day": "1850-01-01", "ok": false},
    {"=name": " padded ", "n": 7}
]"#;

#[test]
fn what_is_written_reads_back_the_same() {
    let folder = file(TABLE);
    let expected = folder.ask("SELECT *, typeof(n), typeof(x) FROM 't'");
    for path in ["a.csv", "a.tsv", "a.XLSX"] {
        let result = folder.call("write_table", &json!({"path": path, "sql": "SELECT * FROM 't'"})).unwrap();
        assert_eq!(result["content"], format!("Wrote 3 rows of 8 columns to {path}"));
        let answer = folder.ask(&format!("SELECT *, typeof(n), typeof(x) FROM '{path}'"));
        assert_eq!((&answer.header, &answer.rows), (&expected.header, &expected.rows), "{path}");
    }
    assert_eq!(folder.rows("SELECT count(*) FROM 'a.XLSX#sheet1'"), "3");
    folder.refuses("SELECT * FROM 'a.XLSX#Totals'", &["no sheet", "Sheet1"]);
}

#[test]
fn csv_guards_text_but_not_numbers() {
    let folder = file("");
    let sql = "SELECT '=A1' AS \"+\", -1 AS n, '-1' AS t, 'a;=1' AS s, 0.1 + 0.2 AS x";
    folder.call("write_table", &json!({"path": "a.csv", "sql": sql})).unwrap();
    assert_eq!(
        String::from_utf8(folder.bytes("a.csv").unwrap()).unwrap(),
        "'+,n,t,s,x\n'=A1,-1,'-1,\"a;=1\",0.3\n"
    );
}

#[test]
fn a_refusal_writes_nothing() {
    let folder = file("n\n1\ntwo\n").with("old.csv", "old");
    for (path, sql, code) in [
        ("old.csv", "SELECT 1", Code::ALREADY_EXISTS),
        ("new.json", "SELECT 1", Code::INVALID_ARGUMENT),
        ("new.csv", "SELECT sum(n) OVER (ROWS 0 PRECEDING) FROM 't'", Code::INVALID_ARGUMENT),
        ("new.xlsx", "SELECT hex(zeroblob(20000))", Code::TOO_LARGE),
    ] {
        assert_eq!(
            folder.call("write_table", &json!({"path": path, "sql": sql})).unwrap_err().code,
            code,
            "{path}"
        );
    }
    assert_eq!(folder.files.lock().unwrap().len(), 2);
    assert_eq!(folder.bytes("old.csv").unwrap(), b"old");
    folder
        .call("write_table", &json!({"path": "old.csv", "sql": "SELECT 1 AS a", "overwrite": true}))
        .unwrap();
    assert_eq!(folder.bytes("old.csv").unwrap(), b"a\n1\n");
}

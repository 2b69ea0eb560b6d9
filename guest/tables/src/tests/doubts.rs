//! What could be answered wrongly gives an error or a note, and the way out that it names works.

use super::file;

#[test]
fn a_word_among_numbers_stops_only_what_computes_with_it() {
    let table = file("item,n\na,10\nb,twelve\nc,9\n");
    for sql in [
        "SELECT sum(n) FROM 't'",
        "SELECT avg(n) OVER () FROM 't'",
        "SELECT max(n) FROM 't'",
        "SELECT n * 2 FROM 't'",
        "SELECT CAST(n AS REAL) FROM 't'",
        "SELECT item FROM 't' WHERE n > 5",
        "SELECT item FROM 't' ORDER BY n LIMIT 1",
        "SELECT sum(coalesce(n, 0) + 1) FROM 't' GROUP BY item",
        "WITH u(m) AS MATERIALIZED (SELECT n FROM 't') SELECT round(m) FROM u",
    ] {
        table.refuses(sql, &["\"twelve\"", "row 3", "'t#misfits=null'", "number(n, '.')"]);
    }
    table.notes("SELECT sum(n) FROM 't#misfits=null'", "19", &["row 3"]);
    table.notes("SELECT n FROM 't'", "10;twelve;9", &["row 3"]);
    assert_eq!(table.rows("SELECT max(number(n, '.')) FROM 't'"), "10");
    assert_eq!(table.rows("SELECT sum(n) FROM 't' WHERE n <> 'twelve'"), "19");
    assert!(!table.ask("SELECT max(item) FROM 't'").note.contains("twelve"));
}

#[test]
fn text_is_never_summed_as_zero() {
    let table = file("item,weight,day\na,5 kg,2026-01-01\n");
    for sql in
        ["SELECT total(weight) FROM 't'", "SELECT weight + 1 FROM 't'", "SELECT 1 FROM 't' WHERE weight < 9"]
    {
        table.refuses(sql, &["\"5 kg\" in row 2", "number("]);
    }
    table.refuses("SELECT sum('weight') FROM 't'", &["is text"]);
    table.refuses("SELECT sum(day) FROM 't'", &["is text"]);
    table.refuses("SELECT day - day FROM 't'", &["julianday(day)"]);
    table.refuses("SELECT CAST(day AS DATE) FROM 't'", &["date(x)"]);
}

#[test]
fn marks_for_missing_values_are_null_among_numbers_only() {
    file("land,n\nNA,1\nDE,n/a\n").notes("SELECT * FROM 't'", "NA,1;DE,NULL", &["\"n/a\" in row 3"]);
}

#[test]
fn a_number_with_two_readings_needs_its_mark() {
    let table = file("item;n\na;1,234\nb;5\n");
    table.refuses(
        "SELECT sum(n) FROM 't'",
        &["ambiguous", "\"1,234\" in row 2", "'t#decimal=.' or 't#decimal=,'"],
    );
    table.refuses("SELECT number(n) FROM 't'", &["ambiguous"]);
    assert_eq!(table.rows("SELECT sum(n) FROM 't#decimal=.'"), "1239");
    assert_eq!(table.rows("SELECT sum(n) FROM 't#decimal=,'"), "6.234");
    assert_eq!(table.rows("SELECT count(item) FROM 't'"), "2");
    file("item;n\na;1.234\n").refuses("SELECT sum(n) FROM 't'", &["ambiguous"]);
    file("n;price\n1.234;2,5\n").notes("SELECT n FROM 't'", "1234", &["decimal comma", "'t#decimal=.'"]);
    file("item,n\na,1.234\n").notes("SELECT n + 1 FROM 't'", "2.234", &["decimal point"]);
    file("item;n\na;1.5\nb;2,5\nc;3,5\n").refuses("SELECT sum(n) FROM 't'", &["\"1.5\" in row 2"]);
    file("item,n\na,$1\nb,€2\n").refuses("SELECT sum(n) FROM 't'", &["\"€2\" in row 3"]);
}

#[test]
fn a_workbook_s_text_can_have_two_readings_too() {
    let folder = file("");
    let sql = "SELECT '2,5' AS price, '1.200' AS zeros, '1.234' AS n";
    folder.call("write_table", &serde_json::json!({"path": "a.xlsx", "sql": sql})).unwrap();
    folder.notes("SELECT zeros FROM 'a.xlsx'", "1200", &["decimal comma"]);
    folder.notes("SELECT sum(n) FROM 'a.xlsx'", "1234", &["decimal comma", "'a.xlsx#decimal=.'"]);
    assert_eq!(folder.rows("SELECT sum(n) FROM 'a.xlsx#decimal=,'"), "1234");
}

#[test]
fn a_date_with_two_readings_needs_its_order() {
    let table = file("day,n\n01/02/2026,1\n02/01/2026,2\n");
    for sql in [
        "SELECT n FROM 't' ORDER BY day",
        "SELECT min(day) FROM 't'",
        "SELECT n FROM 't' WHERE day = '2026-01-02'",
        "SELECT strftime('%m', day) FROM 't'",
    ] {
        table.refuses(sql, &["ambiguous", "row 2", "'t#dates=dmy' or 't#dates=mdy'"]);
    }
    assert_eq!(table.rows("SELECT n FROM 't#dates=dmy' ORDER BY day"), "2;1");
    assert_eq!(table.rows("SELECT n FROM 't' ORDER BY date_of(day, 'mdy')"), "1;2");
    assert_eq!(table.rows("SELECT sum(n) FROM 't'"), "3");
}

#[test]
fn a_literal_is_matched_in_its_column_s_spelling_or_refused() {
    let table = file("at,day,n,ok,zip\n2026-01-31T10:00:00Z,31 Jan 2026,1000,TRUE,007\n");
    for filter in [
        "at = '2026-01-31T11:00+01:00'",
        "day >= '31.01.2026 00:00'",
        "ok = 'true'",
        "ok",
        "n = '1000'",
        "day > '2025-12-31'",
    ] {
        assert_eq!(table.rows(&format!("SELECT n FROM 't' WHERE {filter}")), "1000", "{filter}");
    }
    for filter in
        ["day > '01/02/2026'", "day = '2026-01'", "day > 2025-12-31", "n = '1,000'", "n IN (1, 2, 'many')"]
    {
        table.refuses(&format!("SELECT n FROM 't' WHERE {filter}"), &["is compared with"]);
    }
    table.notes("SELECT n FROM 't' WHERE at BETWEEN '2026-01-01' AND '2026-01-31'", "", &["date(at)"]);
    table.notes("SELECT n FROM 't' WHERE strftime('%Y', day) = 2026", "", &["Quote the number"]);
    table.notes("SELECT n FROM 't' WHERE zip = 007", "", &["'007' is not 7"]);
}

#[test]
fn only_division_of_integers_is_remarked_on() {
    let table = file("kind,n,price\na,1,2.0\nb,3,4\n");
    table.notes("SELECT sum(n) / (SELECT sum(n) FROM 't') FROM 't' GROUP BY kind", "0;0", &["1.0 * a / b"]);
    for sql in [
        "SELECT price / n, 100.0 * n / sum(n) OVER () FROM 't'",
        "SELECT CASE WHEN n > 1 THEN 0.5 ELSE 0 END / 2 FROM 't' WHERE CASE WHEN n THEN 'x' ELSE 0 END = 'x'",
        "SELECT sum(price) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), lag(kind) OVER (ORDER BY kind) FROM 't'",
    ] {
        assert!(table.ask(sql).note.starts_with("\"t\": CSV"), "{sql}: {}", table.ask(sql).note);
    }
}

#[test]
fn a_ragged_row_is_named() {
    let table = file("item,n\na,1\nb,1,200\nc,2\n");
    table.refuses("SELECT count(*) FROM 't'", &["row 3", "'t#ragged=skip'", "'t#ragged=cut'"]);
    table.notes("SELECT sum(n) FROM 't#ragged=skip'", "3", &["row 3"]);
    table.notes("SELECT sum(n) FROM 't#ragged=cut'", "4", &["row 3"]);
    file("item,n\na,1\nb\nc,2\n").notes(
        "SELECT count(*), sum(n) FROM 't'",
        "3,3",
        &["Too few fields: row 3"],
    );
    let table = file("item,n\n\"a,1\nb,2\n\"c\",3\n");
    table.refuses("SELECT sum(n) FROM 't'", &["row 2", "'t#quote=none'"]);
    assert_eq!(table.rows("SELECT sum(n) FROM 't#quote=none'"), "6");
}

#[test]
fn totals_are_not_counted_twice() {
    let sum = "SELECT sum(n) FROM 't'";
    let table = file("item,n\na,1\nb,2\nTotal,3\n");
    table.notes(sum, "3", &["Left out as a total", "row 4", "'t#rows=all'"]);
    assert_eq!(table.rows("SELECT sum(n) FROM 't#rows=all'"), "6");
    file("item,n\na,1\nb,2\nA total,3\nc,5\nC total,5\nGrand Total,8\n").notes(
        sum,
        "8",
        &["row 4", "2 more"],
    );
    file("item,n\na,1\nb,2\n,3\n").notes(sum, "3", &["row 4"]);
    file("item,n\na,1\nb,2\nc,4\nYhteensä,7\n").notes(sum, "14", &["WHERE rowid <> 5"]);
    let firms = file("firm,n\nShell,1\nBP,2\nTotal,40\nEni,5\n");
    firms.notes(sum, "48", &["named like a total", "WHERE rowid NOT IN (4)"]);
    assert_eq!(firms.rows("SELECT sum(n) FROM 't' WHERE rowid NOT IN (4)"), "8");
    file("film,n\nAlien,7\nTotal Recall,7\nUp,8\n").notes(sum, "22", &[]);
}

#[test]
fn an_unknown_column_is_no_string_and_lists_the_others() {
    file("item,Unit Price\na,1.5\n")
        .refuses("SELECT \"prize\" FROM 't'", &["prize", "item text, \"Unit Price\" real"]);
}

#[test]
fn one_file_never_settles_another_s_doubt_unnoticed() {
    let pair = |a, b| file("").with("a.csv", a).with("b.csv", b);
    let sum = "SELECT sum(v) FROM '*.csv'";
    pair("k,v\n1,1.5\n", "k;v\n2;2,500\n").refuses(sum, &["ambiguous", "b.csv"]);
    pair("k;v\n1;1.5\n", "k;v;w\n2;2,500;0,75\n").refuses(sum, &["ambiguous", "b.csv"]);
    pair("k;v\n1;1,5\n", "k;v\n2;2,500\n").notes(sum, "4", &["\"2,500\" in row 2 of \"b.csv\""]);
    let (first, american) = ("SELECT min(d) FROM '*.csv'", "d,v\n01/31/2026,1\n");
    pair("d,e\n01/02/2026,28/02/2026\n", american).refuses(first, &["ambiguous", "a.csv"]);
    pair("d,v\n01/02/2026,2\n", american).notes(first, "2026-01-02", &["two readings", "a.csv"]);
}

#[test]
fn a_join_of_codes_with_numbers_is_remarked_on() {
    let folder = file("code,x\n007,a\n").with("u", "id,y\n7,b\n");
    for sql in ["SELECT x FROM 't' JOIN 'u' ON code = id", "SELECT x FROM 'u' LEFT JOIN 't' ON id = code"] {
        folder.notes(sql, "a", &["'007' matches 7"]);
    }
}

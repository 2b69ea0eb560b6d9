use super::{Folder, file};

#[test]
fn nothing_but_one_select_runs() {
    for sql in [
        "ATTACH 'x' AS x",
        "PRAGMA temp_store",
        "SELECT * FROM pragma_database_list",
        "VACUUM",
        "VACUUM INTO 'x'",
        "CREATE TABLE x(a)",
        "DELETE FROM 't'",
        "WITH x AS (SELECT 1) INSERT INTO 't' SELECT * FROM x",
        "SELECT load_extension('x')",
        "SELECT 1; SELECT 2",
        "EXPLAIN SELECT 1",
        "BEGIN",
        "-- nothing",
    ] {
        file("a\n1\n").refuses(sql, &["only one SELECT"]);
    }
    assert_eq!(file("").rows("SELECT 1; -- done"), "1");
}

#[test]
fn a_table_s_name_is_a_quoted_path() {
    let folder =
        Folder::default().with("a.csv", "x\n1\n").with("A.csv", "x\n2\n").with("it's #1 [*]", "x\n3\n");
    folder.refuses("SELECT * FROM a.csv", &["single quotes"]);
    folder.refuses("SELECT * FROM sales", &["single quotes"]);
    folder.refuses("SELECT * FROM 'a.csv', 'A.csv'", &["cannot tell"]);
    folder.refuses("SELECT * FROM 'a.csv#decimals=,'", &["decimal, dates"]);
    assert_eq!(folder.rows("SELECT x FROM 'it''s #1 [*]#types=text'"), "3");
}

#[test]
fn a_join_reads_each_file_a_fixed_number_of_times() {
    let numbers =
        |name: &str| (0..500).fold(format!("{name},v\n"), |text, n| format!("{text}{n},{}\n", n % 7));
    for (sql, count) in [
        ("SELECT count(*) FROM 'a' JOIN 'b' ON x = y", "500"),
        ("SELECT count(*) FROM 'a' JOIN 'b' USING (v) WHERE x = y", "500"),
        ("SELECT count(*) FROM 'a' LEFT JOIN 'b' ON x + 1 = y WHERE y IS NULL", "1"),
        ("SELECT count(*) FROM 'a' FULL JOIN 'b' ON x = y + 100", "600"),
        ("SELECT count(*) FROM 'a', 'b' WHERE x < y", "124750"),
        ("SELECT count(*) FROM 'a' WHERE EXISTS (SELECT 1 FROM 'b' WHERE y = '0' || x)", "500"),
        ("SELECT sum((SELECT count(*) FROM 'b' WHERE y = x * 1.0)) FROM 'a'", "500"),
    ] {
        let folder = Folder::default().with("a", numbers("x")).with("b", numbers("y"));
        assert_eq!(folder.rows(sql), count, "{sql}");
        assert!(folder.reads_of("a") < 9 && folder.reads_of("b") < 9, "{sql}");
    }
}

#[test]
fn groups_come_as_from_the_sorter() {
    let table = file("k,x,n\nb,1.5,1\n,-0.0,2\né,20,3\nB,,4\nb,0,5\n,1.5,6\n");
    for sql in [
        "SELECT k, sum(n), min(rowid) FROM 't' GROUP BY KEY k",
        "SELECT x, k, count(*) FROM 't' WHERE n > 1 GROUP BY KEY x, k ORDER BY KEY x DESC, k",
        "SELECT count(*) FROM 't' GROUP BY KEY x",
        "SELECT k, count(*) FROM 't' GROUP BY KEY k COLLATE NOCASE",
        "SELECT k FROM 't' GROUP BY KEY k ORDER BY KEY k NULLS LAST",
        "SELECT (SELECT max(c) FROM (SELECT count(*) c FROM 't' b WHERE b.n <= a.n GROUP BY KEY k)) FROM 't' a",
        "SELECT a.k, sum(b.n) FROM 't' a FULL JOIN 't' b ON a.n = b.n + 1 GROUP BY KEY a.k",
    ] {
        assert_eq!(table.rows(&sql.replace("KEY ", "")), table.rows(&sql.replace("KEY ", "+")), "{sql}");
    }
}

#[test]
fn sums_are_exact() {
    let table = file("n,big\n0.1,9223372036854775807\n0.2,1\n-0.3,-2\n");
    assert_eq!(table.rows("SELECT sum(n), sum(n) = 0, sum(big) FROM 't'"), "0,1,9223372036854775806");
    assert_eq!(table.rows("SELECT sum(n) OVER (ROWS 1 PRECEDING) FROM 't'"), "0.1;0.3;-0.1");
    assert_eq!(table.rows("SELECT sum(n), total(n), avg(n) FROM 't' WHERE 0"), "NULL,0,NULL");
    table.refuses("SELECT sum(big) FROM 't' WHERE big > 0", &["total()"]);
}

#[test]
fn text_functions_know_more_than_ascii() {
    let sql =
        "SELECT upper('é'), lower('Я'), 'ÄRGER' LIKE 'är%', 'É' = 'é' COLLATE NOCASE, 'é1' REGEXP '^\\w\\d$'";
    assert_eq!(file("").rows(sql), "É,я,1,1,1");
    file("").refuses("SELECT 'a' REGEXP '('", &["unclosed group"]);
}

#[test]
fn cells_cannot_be_mistaken() {
    let sql = "SELECT NULL, '', 'NULL', 'a|b' || char(13, 10) || 'c', 0.1 + 0.2, 1e20, x'00ff'";
    assert_eq!(file("").rows(sql), "NULL,,\"NULL\",a\\|b<br>c,0.3,1e20,x'00ff'");
}

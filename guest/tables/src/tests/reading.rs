//! Files as people save them give the same answer as clean ones.

use std::io::Write;

use super::{Folder, file};

const CLEAN: &str = "name,day,amount\nZoë,2026-01-31,1234.5\nBo,2025-12-01,-2\n";

#[test]
fn other_spellings_read_like_the_clean_file() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let texts = [
        CLEAN,
        &format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace('\n', ",\n,,,\n\n"),
        &CLEAN.replace('ë', "e\u{308}"),
        &format!("Sales, 2026\n\n{CLEAN}\nSource: our own books\n"),
        &format!("Account:,123,\nExported:,2026-02-01,\n{CLEAN}Total,,1232.5\n"),
        &format!("```csv\n{CLEAN}```\n"),
        "name;day;amount\nZoë;31.01.2026;1.234,50 €\nBo;01.12.2025;-2,00 €",
        "sep=|\nname|day|amount\nZoë|1/31/2026|$1,234.50\nname|day|amount\nBo|12/1/2025|($2.00)",
        "name\tday\tamount\nZoë\t31 Jan 2026\t1 234,5\nBo\t1-Dec-25\t2-",
        "name , day , amount\n\"Zoë\", \"Jan 31, 2026\", \"1,234.5\" \n Bo ,2025/12/01, -2",
        r#"[{"name":"Zo\u00eb","day":"2026-01-31","amount":1234.5}, {"amount":-2,"name":"Bo","day":"2025-12-01"}]"#,
        "{\"name\":\"Zoë\",\"day\":\"2026-01-31\",\"amount\":\"1,234.5\"}\n\n{\"name\":\"Bo\",\"day\":\"2025-12-01\",\"amount\":-2}",
    ];
    let encoded = [
        gzip.finish().unwrap(),
        format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding_rs::WINDOWS_1252.encode(CLEAN).0.into(),
    ];
    for content in texts.map(Vec::from).into_iter().chain(encoded) {
        let answer = file(&content).ask("SELECT * FROM 't' ORDER BY day");
        let shown = format!("{}\n{}", String::from_utf8_lossy(&content), answer.note);
        assert_eq!(answer.header, "name,day,amount", "{shown}");
        assert_eq!(answer.rows, "Bo,2025-12-01,-2;Zoë,2026-01-31,1234.5", "{shown}");
    }
}

#[test]
fn the_note_says_how_a_table_was_read() {
    let note = file("Kasse\nTag;Betrag\n31.01.2026;1,5\n").ask("SELECT * FROM 't'").note;
    assert!(
        note.ends_with(
            r#""t": CSV split at ";", header in row 2, 1 row; Tag date, Betrag real (decimal comma)."#
        ),
        "{note}"
    );
}

#[test]
fn codes_and_long_ids_keep_every_digit() {
    assert_eq!(file("id\n9007199254740993\n0.5\n").rows("SELECT id FROM 't'"), "9007199254740993;0.5");
    let table = file(
        "zip,id,long,phone\n02134,9007199254740993,123456789012345678901234,+4930123456\n=\"7\",1,2,3\n",
    );
    assert_eq!(
        table.rows("SELECT * FROM 't'"),
        "02134,9007199254740993,123456789012345678901234,+4930123456;7,1,2,3"
    );
}

#[test]
fn missing_and_repeated_names_are_made_up() {
    for (content, header, count) in [
        (",a,A,a_2,\"two\nlines\"\n0,1,2,3,4\n", "column1,a,A_2_,a_2,two lines", "1"),
        ("x,1\ny,2\n", "column1,column2", "2"),
        ("land,2025,2026\nx,1.5,2\n", "land,2025,2026", "1"),
        ("team,5,10,15\nx,0.5,0.6,0.7\n", "team,5,10,15", "1"),
        ("a,b,,\n1,2,3,9\n5,6,7,8\n", "a,b,column3,column4", "2"),
        ("amount\n1,5\n2,25\n", "amount", "2"),
        ("a,b\n", "a,b", "0"),
    ] {
        assert_eq!(file(content).ask("SELECT * FROM 't'").header, header);
        assert_eq!(file(content).rows("SELECT count(*) FROM 't'"), count, "{content}");
    }
    assert_eq!(file("a,b\nc,d\n").rows("SELECT column2 FROM 't#header=0'"), "b;d");
    assert_eq!(file("a,b\nc,d\ne,f\n").rows("SELECT d FROM 't#header=2'"), "f");
}

#[test]
fn the_last_row_decides_a_type_too() {
    let start = format!("n,code,day,name\n{}", "1,2,01/02/2026,x\n".repeat(30_000));
    let table = file([start.as_bytes(), b"0.5,007,01/31/2026,\xE9\n"].concat());
    let sql = "SELECT sum(n) / 2, min(code), min(day), max(name) FROM 't'";
    assert_eq!(table.rows(sql), "15000.25,007,2026-01-02,é");
}

#[test]
fn rows_that_cross_chunks_are_whole() {
    let mut random = fastrand::Rng::with_seed(0);
    let pieces = ["é", "\"", ",", "\r\n", "日本", "x", "\\", "{"];
    let mut text = |length| (0..length).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
    let texts: Vec<_> =
        (0..30_000).map(|row| format!("a{}a", text(if row == 9 { 400_000 } else { row % 20 }))).collect();
    let csv: String =
        texts.iter().map(|text| format!("\"{}\",12345\r\n", text.replace('"', "\"\""))).collect();
    let objects: Vec<_> = texts.iter().map(|text| serde_json::json!({"t": text, "n": 12345})).collect();
    let length: usize = texts.iter().map(|text| text.chars().count()).sum();
    for content in [format!("t,n\r\n{csv}"), serde_json::json!({"count": 1, "rows": objects}).to_string()] {
        assert_eq!(
            file(content).rows("SELECT count(*), sum(length(t)), avg(n) FROM 't'"),
            format!("30000,{length},12345")
        );
    }
}

#[test]
fn json_keeps_its_types_and_nesting() {
    let table =
        file("[{\"a\":\"1.10\",\"b\":true,\"c\":{\n  \"d\": [1]\n}},{\"a\":\"\",\"b\":null,\"late\":2},{}]");
    assert_eq!(
        table.rows("SELECT a, b, c ->> '$.d[0]', late FROM 't'"),
        "1.10,1,1,NULL;,NULL,NULL,2;NULL,NULL,NULL,NULL"
    );
    let table = file(r#"{"x":[{"a":1}],"y":[{"a":2}],"z":{"deep":[3,4]}}"#);
    table.refuses("SELECT * FROM 't'", &["ambiguous", "'t#x', 't#y'"]);
    assert_eq!(table.rows("SELECT a, value FROM 't#y', 't#z.deep'"), "2,3;2,4");
    assert_eq!(table.rows("SELECT z FROM 't#'"), r#"{"deep":[3,4]}"#);
    file("{\"a\":1}\n{\"a\":}\n").refuses("SELECT * FROM 't'", &["not valid JSON", "row 2"]);
    file("").with("a.json", "// mine\n[{}]").refuses("SELECT * FROM 'a.json'", &["not valid JSON"]);
    file("[{\"a\":1}").refuses("SELECT * FROM 't'", &["not valid JSON"]);
}

#[test]
fn a_glob_joins_files_by_their_column_names() {
    let folder = Folder::default().with("a.csv", "x,y\n1,2\n").with("b.csv", "Y;z\n3;4\n").with("c.csv", "");
    folder.notes(
        "SELECT * FROM '*.csv'",
        "1,2,NULL,a.csv;NULL,3,4,b.csv",
        &["3 files", "\"a.csv\" has no column \"z\""],
    );
    folder.refuses("SELECT * FROM '*.tsv'", &["not-found"]);
}

#[test]
fn files_reads_only_what_is_asked_for() {
    let folder = Folder::default().with("a", "1\n2\n").with("b", "1\n2\n").with("c", "3");
    assert_eq!(folder.rows("SELECT sum(size), max(modified) FROM files"), "9,1970-01-02 00:00:01");
    assert_eq!(folder.rows("SELECT lines, length(sha256) > 0 FROM files WHERE path = 'a'"), "2,1");
    assert_eq!(["a", "b", "c"].map(|path| folder.reads_of(path)), [1, 0, 0]);
    assert_eq!(
        folder.rows("SELECT group_concat(path, '+') FROM files GROUP BY sha256 HAVING count(*) > 1"),
        "a+b"
    );
}

#[test]
fn damaged_files_never_panic() {
    let pieces = [
        "\"",
        ",",
        ";",
        "\n",
        "\n",
        "\r",
        " ",
        "1",
        "0",
        ".",
        "-",
        "é",
        "Total",
        "01/02/2026",
        "12:",
        "{\"a\":",
        "}",
        "[",
        "]",
        "'=",
        "€",
        "e",
        "\0",
        "sep=",
        "#",
    ];
    let mut random = fastrand::Rng::with_seed(0);
    let mut answered = 0;
    for _ in 0..3000 {
        let content: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let result =
            file(&content).call("query", &serde_json::json!({"sql": "SELECT * FROM 't#ragged=cut'"}));
        assert!(
            result.as_ref().err().is_none_or(|error| error.message.contains("\"t")),
            "{content:?}: {result:?}"
        );
        answered += usize::from(result.is_ok());
    }
    assert!(answered > 1000, "{answered}");
}

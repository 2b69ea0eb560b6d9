use std::io::{Cursor, Write};

use memchr::memmem;
use rootbound_kit::{Code, Result, Settings};
use serde_json::json;
use tar::EntryType::{Directory, Fifo, GNULongName, Link, Regular, Symlink, XGlobalHeader, XHeader};
use zip::write::SimpleFileOptions;

use super::filter::Filter;
use crate::archive::testing::{gz, tar};
use crate::testing::{Memory, archive};

fn unpack(file: &[u8], glob: &str) -> (Memory, Result<String>) {
    let memory = Memory::new();
    memory.put("in/a.csv.gz", file);
    let result = memory.call("unpack", json!({"path": "in/a.csv.gz", "destination": "out", "glob": glob}));
    (memory, result.map(|output| output.text))
}

/// Returns the result.
#[track_caller]
fn assert_makes(file: &[u8], files: &[(&str, &str)]) -> String {
    let (memory, result) = unpack(file, "");
    let result = result.unwrap();
    assert!(result.starts_with(&format!("Unpacked {} file", files.len())), "{result}");
    for (name, content) in files {
        assert_eq!(memory.get(&format!("./out/{name}")).unwrap(), content.as_bytes());
    }
    result
}

/// The archives have `first` as their first entry.
#[track_caller]
fn assert_refused(file: &[u8], code: Code, cause: &str) {
    let (memory, result) = unpack(file, "");
    let error = result.unwrap_err();
    assert!(error.code == code && error.message.contains(cause), "{error}");
    assert!(memory.get("./out/first").is_err());
}

fn replaced(mut file: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    for at in memmem::find_iter(&file.clone(), old) {
        file[at..][..new.len()].copy_from_slice(new);
    }
    file
}

/// Sets bytes in the last record of a ZIP file's directory.
fn with_field(mut file: Vec<u8>, offset: usize, bytes: &[u8]) -> Vec<u8> {
    let record = memmem::rfind(&file, b"PK\x01\x02").unwrap();
    file[record + offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

#[test]
fn every_format_is_known_by_its_content() {
    let files = [("a", "one"), ("b/c", "two")];
    let plain = tar(&[(Directory, "./", ""), (Regular, "./a", "one"), (Regular, "b//c", "two")]);
    let in_members = [gz(&plain[..700]), gz(&plain[700..]), vec![0; 99]].concat();
    for file in [archive(&files), gz(&plain), in_members, plain] {
        assert_eq!(assert_makes(&file, &files), r#"Unpacked 2 files (6 bytes) into "out": "a", "b/"."#);
    }
    assert_makes(&[gz(b"1,"), gz(b"2")].concat(), &[("a.csv", "1,2")]);
    assert_refused(b"text", Code::NOT_TEXT, "is not a ZIP, tar, tar.gz or gz file");
    assert_refused(b"\xFD7zXZ\0", Code::NOT_TEXT, "is an xz archive");
}

#[test]
fn an_entry_that_leads_out_is_refused() {
    for name in ["../a", "a/../../b", "a/..", "/etc/a", r"..\a", r"a\..\..\b", r"\\host\a", "C:/a", r"./c:a"]
    {
        assert_refused(&archive(&[("first", ""), (name, "")]), Code::OUTSIDE_ROOT, "leads out");
        assert_refused(&tar(&[(Regular, "first", ""), (Regular, name, "")]), Code::OUTSIDE_ROOT, "leads out");
    }
    assert_makes(&archive(&[("..a/b..", "")]), &[("..a/b..", "")]);
}

#[test]
fn a_file_that_is_cut_or_changed_anywhere_is_refused_or_right() {
    let plain = tar(&[(Regular, "first", "one"), (Regular, "last", "two")]);
    for (file, needed) in
        [(archive(&[("first", "one"), ("last", "two")]), None), (gz(&plain), None), (plain, Some(2560))]
    {
        for length in 0..needed.unwrap_or(file.len()) {
            assert_eq!(unpack(&file[..length], "").1.unwrap_err().code, Code::NOT_TEXT, "{length}");
        }
        // A plain tar file has no checksum of its content.
        for offset in (0..file.len()).filter(|_| needed.is_none()) {
            let mut changed = file.clone();
            changed[offset] ^= 0x10;
            let (memory, _) = unpack(&changed, "");
            assert!(memory.get("./out/last").ok().is_none_or(|content| content == b"two"), "{offset}");
        }
    }
}

#[test]
fn an_archive_within_a_cut_one_is_not_taken_for_it() {
    let mut outer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    outer.start_file("inner.zip", stored).unwrap();
    outer.write_all(&archive(&[("first", "")])).unwrap();
    let file = outer.finish().unwrap().into_inner();
    assert_refused(&file[..file.len() - 30], Code::NOT_TEXT, "is damaged");
}

#[test]
fn what_cannot_be_expanded_is_refused_unless_it_is_left_out() {
    let file = || archive(&[("first", "one"), ("last", "two")]);
    let sparse =
        tar(&[(Regular, "first", ""), (XHeader, "x", "22 GNU.sparse.major=1\n"), (Regular, "last", "")]);
    for (file, code, cause) in [
        (with_field(file(), 8, &[1]), Code::NOT_TEXT, "\"last\", that is encrypted"),
        (with_field(file(), 10, &[12]), Code::NOT_TEXT, "compressed by bzip2"),
        (with_field(file(), 24, &[2]), Code::NOT_TEXT, "is damaged"),
        (with_field(file(), 24, &[0, 0, 0, 7]), Code::TOO_LARGE, "over 100 MiB"),
        (replaced(file(), b"two", b"too"), Code::NOT_TEXT, "checksum"),
        (sparse, Code::NOT_TEXT, "sparse"),
    ] {
        assert_refused(&file, code, cause);
        assert!(unpack(&file, "!last").1.unwrap().starts_with("Unpacked 1 file"));
    }
}

#[test]
fn one_name_cannot_be_two_things() {
    let twice = replaced(archive(&[("first", ""), ("same1", "a"), ("same2", "b")]), b"same2", b"same1");
    assert_refused(&twice, Code::AMBIGUOUS, "\"same1\", whose name another has");
    assert_refused(&archive(&[("first", ""), ("a/b", ""), (r"a\b", "")]), Code::AMBIGUOUS, "another has");
    let both = [(Regular, "first", ""), (Regular, "first.txt", ""), (Regular, "first/a", "")];
    assert_refused(&tar(&both), Code::AMBIGUOUS, "both a file and a folder \"first\"");
    let updated = tar(&[(Regular, "a", "older"), (Regular, "a", "new"), (Link, "a", "a")]);
    assert!(assert_makes(&updated, &[("a", "new")]).contains("(3 bytes)"));
}

#[test]
fn sizes_and_counts_are_limited() {
    let member = gz(&vec![0; 1 << 20]);
    assert_refused(&member.repeat(101), Code::TOO_LARGE, "over 100 MiB");
    let names: Vec<_> = (0..10_001).map(|number| number.to_string()).collect();
    let many = archive(&names.iter().map(|name| (&**name, "")).collect::<Vec<_>>());
    assert_refused(&many, Code::TOO_LARGE, "over 10,000 entries");
    assert!(unpack(&many, "99*").1.unwrap().starts_with("Unpacked 111 files"));
    let long_name = tar(&[(GNULongName, "x", &"a".repeat(5 << 20)), (Regular, "a", "")]);
    assert_refused(&long_name, Code::TOO_LARGE, "over 4 MiB");

    let mut header = tar::Header::from_byte_slice(&tar(&[(Regular, "huge", "")])[..512]).clone();
    header.set_size(2 << 30);
    header.set_cksum();
    assert!(unpack(&gz(header.as_bytes()), "other").1.unwrap_err().message.contains("over 1 GiB"));
}

#[test]
fn what_is_left_out_is_named() {
    let file = tar(&[
        (XGlobalHeader, "pax_global_header", "13 comment=a\n"),
        (Regular, "run.sh", "x"),
        (Symlink, "soft", "/etc"),
        (Link, "hard", "run.sh"),
        (Fifo, "pipe", ""),
        (Regular, "__MACOSX/._run.sh", "x"),
        (Directory, "empty/", ""),
    ]);
    assert_eq!(
        assert_makes(&file, &[("run.sh", "x")]),
        "Unpacked 1 file (1 byte) into \"out\": \"empty/\", \"run.sh\".\n[Left out 3 links or devices: \"soft\", \
         \"hard\", \"pipe\". Left out macOS's folder __MACOSX. Executable bits were not set.]"
    );
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink("soft", "/etc", SimpleFileOptions::default()).unwrap();
    assert!(assert_makes(&zip.finish().unwrap().into_inner(), &[]).contains("1 link or device: \"soft\""));
}

#[test]
fn old_names_come_out_right() {
    let file = archive(&[("cp437-?", "1"), ("utf8-??", "2"), (r"folder\file", "3")]);
    let file = replaced(replaced(file, b"cp437-?", b"cp437-\x81"), b"utf8-??", "utf8-é".as_bytes());
    assert_makes(&file, &[("cp437-ü", "1"), ("utf8-é", "2"), ("folder/file", "3")]);
}

#[test]
fn nothing_is_replaced() {
    let (memory, _) = unpack(&archive(&[("a", "old")]), "");
    memory.put("b", archive(&[("a", "new")]));
    let error = memory.call("unpack", json!({"path": "b", "destination": "out"})).unwrap_err();
    assert_eq!((error.code, memory.get("./out/a").unwrap()), (Code::ALREADY_EXISTS, b"old".into()));
}

#[test]
fn a_glob_means_what_it_does_in_grep() {
    let paths = ["a.rs", "src/b.rs", "src/deep/c.md", "app/[id].ts"];
    for (glob, expected) in [
        ("*.rs", "a.rs src/b.rs"),
        ("./src/*", "src/b.rs"),
        ("src/**/*.{rs,md}", "src/b.rs src/deep/c.md"),
        ("deep/", "src/deep/c.md"),
        ("*.md, *.ts", "src/deep/c.md app/[id].ts"),
        ("!src", "a.rs app/[id].ts"),
        ("*.rs,!src/**", "a.rs"),
        ("[id].ts", "app/[id].ts"),
        ("src", ""),
    ] {
        let filter = Filter::new(&[glob]).unwrap();
        assert_eq!(
            paths.into_iter().filter(|path| filter.picks(path, false)).collect::<Vec<_>>().join(" "),
            expected
        );
    }
    let file = archive(&[("src/", ""), ("src/a", "")]);
    assert_eq!(unpack(&file, "src").1.unwrap_err().code, Code::NO_MATCH);
    assert_eq!(unpack(&file, "{a").1.unwrap_err().code, Code::INVALID_ARGUMENT);
}

#[test]
fn the_definition_is_short() {
    let tools = crate::TOOLBOX.definitions(&Settings::default());
    let tool = tools.iter().find(|tool| tool.name == "unpack").unwrap();
    let whole = format!(
        r#"{{"name":"unpack","description":"{}","inputSchema":{}}},"#,
        tool.description, tool.input_schema
    );
    assert!(whole.len() <= 310, "{}", whole.len());
}

#[test]
fn a_guarded_entry_keeps_its_code_and_names_the_way_out() {
    for code in [Code::DENIED, Code::READ_ONLY] {
        let error = super::unwritten(rootbound_kit::Error::new(code.clone(), "It is guarded."));
        assert_eq!(error.code, code);
        assert_eq!(error.message, "It is guarded. Nothing was unpacked; `glob` can leave the entry out.");
    }
}

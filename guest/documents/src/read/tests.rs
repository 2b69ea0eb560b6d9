use rootbound_kit::{Code, FETCH};
use serde_json::json;
use tar::EntryType::{Directory, Regular, Symlink};

use crate::archive::testing::{gz, tar};
use crate::testing::{
    Memory, archive, assert_page_reads_little, assert_pages_resume, assert_refused, compound, docx, office,
    read,
};

fn paragraphs(count: usize, word: &str) -> Vec<u8> {
    docx(&(0..count).map(|number| format!("<p><r><t>{word} {number}</t></r></p>")).collect::<String>(), &[])
}

#[test]
fn pages_join_to_the_whole_under_either_cap() {
    let whole = read(paragraphs(100, "日本語")).unwrap();
    for (max_bytes, max_chars) in [(1, None), (100, None), (1 << 20, Some(300))] {
        let mut memory = Memory::new();
        (memory.settings.max_bytes, memory.settings.max_chars) = (max_bytes, max_chars);
        memory.put("a", paragraphs(100, "日本語"));
        let (mut page, mut joined) =
            (memory.call("read_document", json!({"path": "a"})).unwrap(), String::new());
        while let Some(cursor) = &page.cursor {
            assert!(max_chars.is_none_or(|cap| page.text.chars().count() <= cap));
            joined += page.text.rsplit_once('\n').unwrap().0;
            page = memory.call(FETCH, json!({"cursor": cursor})).unwrap();
        }
        assert!(!joined.is_empty());
        assert_eq!(joined + &page.text, whole);
    }
}

#[test]
fn other_formats_are_named() {
    assert_refused(compound("EncryptedPackage", b""), Code::NOT_TEXT, "is encrypted");
    assert_refused(
        compound("WordDocument", b""),
        Code::NOT_TEXT,
        "(DOC), which cannot be read. Ask for a copy that is saved as DOCX",
    );
    assert_refused(compound("PowerPoint Document", b""), Code::NOT_TEXT, "saved as PPTX");
    assert_refused(
        br"{\rtf1 text}".into(),
        Code::NOT_TEXT,
        "RTF document, which cannot be read. Ask for a copy that is saved as DOCX",
    );
    assert_refused(compound("__properties_version1.0", b""), Code::NOT_TEXT, "(MSG), which cannot be read");
    assert_refused(compound("Other", b""), Code::NOT_TEXT, "OLE container of an unknown kind");
    assert_refused(b"7z\xBC\xAF".into(), Code::NOT_TEXT, "saved as ZIP or tar.gz");
    for other in [Vec::new(), b"text".into()] {
        assert_refused(other, Code::NOT_TEXT, "is not a PDF, DOCX");
    }
    assert!(read(office("<drawing/>", &[])).unwrap().starts_with("A ZIP archive of 3 entries."));
}

#[test]
fn damage_is_never_read_as_text() {
    let file = paragraphs(1, "word");
    assert_refused(file[..file.len() - 30].into(), Code::NOT_TEXT, "is damaged");
    let mut flipped = file.clone();
    flipped[memchr::memmem::find(&file, b"word").unwrap()] ^= 1;
    assert_refused(flipped, Code::NOT_TEXT, "is damaged");
    assert_refused(office("<document><body><p>", &[]), Code::NOT_TEXT, "is damaged");
}

#[test]
fn entities_are_not_expanded() {
    let source = r#"<!DOCTYPE d [<!ENTITY x SYSTEM "secret">]><document><p><t>&x;</t></p></document>"#;
    assert_refused(office(source, &[]), Code::NOT_TEXT, "malformed");
}

#[test]
fn the_declared_size_of_an_entry_binds() {
    let with_size = |size: u32| {
        let mut file = paragraphs(1, "word");
        let entry = memchr::memmem::find_iter(&file, b"PK\x01\x02").nth(1).unwrap();
        file[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert_refused(with_size(101 << 20), Code::TOO_LARGE, "expands to over 100 MiB");
    assert_refused(with_size(10), Code::NOT_TEXT, "is damaged");
}

#[test]
fn an_empty_document_says_so() {
    assert_eq!(read(docx("<p/>", &[])).unwrap(), "[The document holds no text.]");
}

#[test]
fn an_archive_gives_its_entries() {
    let shown = read(archive(&[("src/", ""), ("src/a|b.txt", "four")])).unwrap();
    let table = "| Name | Bytes |\n| --- | --- |\n| src/ |  |\n| src/a\\|b.txt | 4 |\n";
    assert_eq!(shown, format!("A ZIP archive of 2 entries.\n\n{table}"));

    let names: Vec<_> = (0..500).map(|number| format!("folder/file-{number}.txt")).collect();
    assert_pages_resume(&archive(&names.iter().map(|name| (&**name, "")).collect::<Vec<_>>()));
}

#[test]
fn a_tar_file_gives_its_entries_and_a_gz_file_its_size() {
    let file = tar(&[(Directory, "src/", ""), (Regular, "src/a", "%PDF-"), (Symlink, "b", "src/a")]);
    let table = "| Name | Bytes |\n| --- | --- |\n| src/ |  |\n| src/a | 5 |\n| b | (link to src/a) |\n";
    assert_eq!(read(gz(&file)).unwrap(), format!("A tar.gz archive of 3 entries.\n\n{table}"));
    assert_refused(file[..1536].into(), Code::NOT_TEXT, "cut short");
    assert_eq!(read(file).unwrap(), format!("A tar archive of 3 entries.\n\n{table}"));
    assert_eq!(
        read(gz(b"text")).unwrap(),
        "A gz file that holds one file of 4 bytes. Use unpack to get it.\n"
    );

    let names: Vec<_> = (0..500).map(|number| format!("folder/file-{number}.txt")).collect();
    assert_pages_resume(&gz(&tar(&names.iter().map(|name| (Regular, &**name, "")).collect::<Vec<_>>())));
}

#[test]
fn a_later_page_does_not_read_the_images() {
    let body = "<p><r><t>word</t></r></p>".repeat(2000);
    assert_page_reads_little(&docx(&body, &[("image", &"A".repeat(1 << 20))]));
}

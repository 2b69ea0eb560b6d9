use rootbound_kit::Code;
use serde_json::json;

use crate::read::extract;
use crate::testing::{Memory, assert_pages_resume, assert_refused, read};

const HEADERS: &str = "From: a@example.org\nSubject: S\n";
const SHOWN: &str = "From: a@example.org\nSubject: S\n\n";

fn multipart(kind: &str, parts: &[&str]) -> String {
    let parts: String = parts.iter().map(|part| format!("--{kind}\n{part}\n")).collect();
    format!("Content-Type: multipart/{kind}; boundary={kind}\n\n{parts}--{kind}--\n")
}

/// What is shown after the headers.
fn content(mail: impl AsRef<[u8]>) -> String {
    let shown = read([HEADERS.as_bytes(), mail.as_ref()].concat()).unwrap();
    shown.strip_prefix(SHOWN).expect(&shown).into()
}

#[test]
fn the_main_headers_are_decoded_and_forge_no_line() {
    let mail = "Received: by a\r\nSubject: =?utf-8?q?Caf=C3=A9=0AFrom:_b?=\r\nFrom: \"Roe, Zoë\" <z@example.org>\r\n\
        To: a@example.org,\r\n Bo <b@example.org>\r\nCc: nobody:;\r\nDate: Tue, 3 Feb 2026 04:05:06 +0100\r\n\r\n\
        One\r\n  two\r\n";
    let headers = "From: \"Roe, Zoë\" <z@example.org>\nTo: a@example.org, Bo <b@example.org>\nCc: nobody\n\
        Date: Tue, 3 Feb 2026 04:05:06 +0100\nSubject: Café From: b";
    assert_eq!(read(mail.into()).unwrap(), format!("{headers}\n\nOne\n  two\n"));
}

#[test]
fn of_alternatives_the_html_is_shown_unless_it_is_empty() {
    let with_html =
        |html| multipart("alternative", &["\nPlain", &format!("Content-Type: text/html\n\n{html}")]);
    assert_eq!(content(with_html("<h1>Rich</h1>")), "# Rich\n");
    assert_eq!(content(with_html("")), "Plain\n");
}

#[test]
fn attachments_are_listed_with_their_true_sizes() {
    let pdf = "Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\
        Content-Disposition: attachment; filename*=utf-8''%C3%A9%7C.pdf\n\nJVBERi0=";
    let csv = "Content-Type: text/csv; charset=latin1; name=a.csv\nContent-Transfer-Encoding: quoted-printable\n\n=E9=E9";
    let rows = "| é\\|.pdf | application/pdf | 5 |\n| a.csv | text/csv | 2 |\n";
    assert_eq!(
        content(multipart("mixed", &["\nSee these.", pdf, csv])),
        format!("See these.\n\n| Attachment | Type | Bytes |\n| --- | --- | --- |\n{rows}")
    );
}

#[test]
fn a_forwarded_mail_follows_between_marks() {
    let inner = "Content-Type: message/rfc822\n\nFrom: b@example.org\n\nInner";
    assert_eq!(
        content(multipart("mixed", &["\nOuter", inner])),
        "Outer\n\n<!-- Forwarded mail -->\n\nFrom: b@example.org\n\nInner\n\n<!-- End of the forwarded mail -->\n"
    );
}

#[test]
fn text_is_decoded_as_a_mail_program_does() {
    assert_eq!(content(b"Content-Type: text/plain; charset=iso-8859-1\n\n5 \x80"), "5 €\n");
    assert_eq!(content(b"\nM\xFCller"), "Müller\n");
    assert_eq!(content(b"Content-Type: text/html\n\n<meta charset=koi8-r>\xC4\xC1"), "да\n");
    assert_eq!(content("Content-Type: text/plain; charset=utf-7\n\nZo+AOs-"), "Zoë\n");
}

#[test]
fn sloppy_senders_and_editors_lose_no_text() {
    let unescaped = b"From: Zo\xEB <z@example.org>\nSubject: 5 \x80\n\nText";
    assert_eq!(read(unescaped.into()).unwrap(), "From: Zoë <z@example.org>\nSubject: 5 €\n\nText\n");
    assert!(
        content("Content-Transfer-Encoding: quoted-printable\n\n===\nZo=C3=AB").starts_with("===\nZoë\n")
    );
    let marked = format!("\u{FEFF}\n{HEADERS}\nZoë");
    for file in [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
        assert_eq!(read(file).unwrap(), format!("{SHOWN}Zoë\n"));
    }
    let memory = Memory::new();
    memory.put("draft.eml", "Subject: S\n\nText");
    assert_eq!(
        memory.call("read_document", json!({"path": "draft.eml"})).unwrap().text,
        "Subject: S\n\nText\n"
    );
}

#[test]
fn text_that_cannot_be_had_is_marked() {
    let cut =
        "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Transfer-Encoding: base64\n\nS2VwdCB0";
    assert_eq!(content(cut), "Kept t\n\n[damaged or cut short]\n");
    let sealed = "Content-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nabc";
    assert!(content(sealed).starts_with("[encrypted text]\n"));
}

#[test]
fn an_mbox_file_gives_every_mail() {
    let mail =
        |number| format!("From a Tue Feb  3 04:05:06 2026\n{HEADERS}\nText {number}\n\nFrom here on.\n\n");
    let shown = |number| format!("<!-- Mail {number} -->\n\n{SHOWN}Text {number}\n\nFrom here on.\n");
    assert_eq!(read((mail(1) + &mail(2)).into()).unwrap(), shown(1) + "\n" + &shown(2));
    assert_pages_resume((1..200).map(mail).collect::<String>().as_bytes());
}

#[test]
fn other_text_with_colons_is_no_mail() {
    for text in [
        "from: here\nto: there\n",
        "Date: today\nContent-Type: text/plain\n\nHTTP",
        "Hello\nFrom: a@b\nTo: c@d\n",
    ] {
        assert_refused(text.into(), Code::NOT_TEXT, "use read_file");
    }
}

#[test]
fn parts_and_forwarding_are_limited() {
    let nested = |depth| format!("{HEADERS}{}\nCore", "Content-Type: message/rfc822\n\n".repeat(depth));
    assert_eq!(read(nested(100).into()).unwrap().matches("<!-- Forwarded").count(), 20);
    assert_refused(nested(3000).into(), Code::TOO_LARGE, "over 2,000 parts");
}

#[test]
fn a_search_gets_the_decoded_text() {
    let mail = format!("{HEADERS}Content-Transfer-Encoding: quoted-printable\n\nnotice per=\niod");
    assert!(extract(mail.into()).passages.unwrap()[0].text.ends_with("\nnotice period\n"));
}

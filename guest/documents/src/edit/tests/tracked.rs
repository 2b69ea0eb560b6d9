//! Tracked changes, and random edits with and without them.

use std::collections::BTreeSet;

use super::*;
use crate::edit::tree::{Node, Tree};

fn track(file: &File, old: &str, new: &str) {
    file.call(json!({"old_text": old, "new_text": new, "track_changes": true})).unwrap();
}

fn revision(kind: &str, id: u32, inner: &str) -> String {
    format!(r#"<{kind} w:id="{id}" w:author="Rootbound">{inner}</{kind}>"#)
}

fn deleted(id: u32, text: &str) -> String {
    revision("del", id, &format!("<r><delText>{text}</delText></r>"))
}

#[test]
fn whole_words_are_tracked_with_unused_ids_and_a_second_edit_changes_the_first() {
    let file = File::docx(&format!(r#"<p><bookmarkStart id="1"/>{}</p>"#, run("We recieved it")));
    let body = |word| {
        format!(
            r#"<p><bookmarkStart id="1"/>{}{}{}{}</p>"#,
            run("We "),
            deleted(2, "recieved"),
            revision("ins", 3, &run(word)),
            run(" it")
        )
    };
    track(&file, "cie", "cei");
    assert_eq!(file.body(), body("received"));
    track(&file, "received", "got");
    assert_eq!(file.body(), body("got"));
}

#[test]
fn an_insertion_splits_that_of_another_author() {
    let theirs = |id, inner: &str| format!(r#"<ins id="{id}" author="Ann">{inner}</ins>"#);
    let file = File::docx(&format!("<p>{}</p>", theirs(9, &run("a b c"))));
    track(&file, "b", "d");
    let expected =
        [theirs(9, &(run("a ") + &deleted(1, "b"))), revision("ins", 2, &run("d")), theirs(3, &run(" c"))];
    assert_eq!(file.body(), format!("<p>{}</p>", expected.concat()));
}

#[test]
fn a_document_with_tracking_on_tracks_every_edit() {
    let file =
        File::new(docx(&paragraphs(&["old"]), &[("settings", "<settings><trackRevisions/></settings>")]));
    assert!(file.edit("old", "new").contains("Track Changes on"));
    assert_eq!(file.body(), format!("<p>{}{}</p>", deleted(1, "old"), revision("ins", 2, &run("new"))));
}

/// The text without the revisions of one kind: `del` accepts all changes, and `ins` rejects them.
fn text_without(kind: &str, node: Node<'_>) -> String {
    let inner = || node.children().map(|child| text_without(kind, child)).collect::<String>();
    match node.name() {
        name if name == kind => String::new(),
        "t" | "delText" => node.text().ok().unwrap().into(),
        "tab" => "\t".into(),
        "p" if node.child("pPr").and_then(|it| it.child("rPr")?.child(kind)).is_none() => inner() + "\n\n",
        _ => inner(),
    }
}

#[test]
fn random_edits_give_the_replaced_text_and_rejecting_them_gives_the_old() {
    let mut random = fastrand::Rng::with_seed(0);
    let words = ["a", "bé", "cat", "字", " ", " ", ", ", "\t"];
    let mut made = 0;
    for round in 0..600 {
        let mut phrase =
            || (0..random.usize(1..4)).map(|_| words[random.usize(..words.len())]).collect::<String>();
        let mut paragraph = || {
            let [first, second, third] =
                [run, bold, run].map(|run| run(&phrase().replace('\t', "</t><tab/><t>")));
            format!("<p>{first}<hyperlink>{second}{third}</hyperlink>{}</p>", run("."))
        };
        let file = File::docx(&[paragraph(), paragraph(), paragraph(), paragraphs(&["End"])].concat());
        let text = |kind| {
            let source = file.part("main");
            text_without(kind, Tree::parse(&source).ok().unwrap().root(&source))
        };
        let before = text("del");
        let start = before.floor_char_boundary(random.usize(..before.len() - 6));
        let old = before[start..before.floor_char_boundary(random.usize(start..before.len() - 6))]
            .trim_matches('\n');
        let piece = |_| {
            [old, "x", "cat ", "y\n\nz", "\t", &old[old.floor_char_boundary(old.len() / 2)..]]
                [random.usize(..6)]
        };
        let new = (0..3).map(piece).map(|piece| piece.trim_matches('\n')).collect::<String>();
        if old.is_empty() || new.is_empty() {
            continue;
        }
        let is_tracked = round % 2 == 0;
        let arguments =
            json!({"old_text": old, "new_text": new, "replace_all": true, "track_changes": is_tracked});
        file.call(arguments.clone()).unwrap_or_else(|error| panic!("{arguments} in {before:?}: {error}"));
        assert_eq!(text("del"), before.replace(old, &new), "{arguments} in {before:?}");
        assert!(!is_tracked || text("ins") == before, "{arguments}: {}", file.body());
        let body = file.body();
        let ids: Vec<_> = body.split("w:id=").skip(1).map(|rest| rest.split(' ').next()).collect();
        assert_eq!(ids.iter().collect::<BTreeSet<_>>().len(), ids.len());
        made += 1;
    }
    assert!(made > 400, "{made}");
}

#[test]
fn the_text_of_a_comment_is_not_tracked_and_the_result_says_so() {
    let comments = |text| format!("<comments><comment>{}</comment></comments>", paragraphs(&[text]));
    let file = File::new(docx("", &[("comments", &comments("old"))]));
    let result = file.call(json!({"old_text": "old", "new_text": "new", "track_changes": true})).unwrap();
    assert!(result.contains("without tracking"));
    assert_eq!(file.part("comments"), comments("new"));
}

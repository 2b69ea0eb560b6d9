//! Adding, removing, splitting and joining paragraphs.

use super::*;

const STYLES: &str = r#"<styles><style styleId="H"><name val="heading 1"/></style>
    <style styleId="L"><pPr><numPr><numId val="1"/></numPr></pPr></style></styles>"#;

/// Each text starts with the id of its style.
fn styled(texts: &[&str]) -> String {
    texts
        .iter()
        .map(|text| format!(r#"<p><pPr><pStyle val="{}"/></pPr>{}</p>"#, &text[..1], run(&text[2..])))
        .collect()
}

#[test]
fn paragraphs_come_and_go_with_the_style_that_a_person_expects() {
    let before = ["H Title", "B Some text", "L first", "L last", "H End"];
    for (old, new, after) in [
        ("Title", "Title\n\nNew", &["H Title", "B New", "B Some text", "L first", "L last", "H End"][..]),
        (
            "Some text",
            "Some text\n\n# Next\n\nMore",
            &["H Title", "B Some text", "H Next", "B More", "L first", "L last", "H End"],
        ),
        (
            "- last\n\n# End",
            "- last\n- more\n\nSo.\n\n# End",
            &["H Title", "B Some text", "L first", "L last", "L more", "B So.", "H End"],
        ),
        ("first", "first\nsecond", &["H Title", "B Some text", "L first", "L second", "L last", "H End"]),
        ("End", "Before\n\nEnd", &["H Title", "B Some text", "L first", "L last", "B Before", "H End"]),
        ("Some text", "Some\n\ntext", &["H Title", "B Some", "B text", "L first", "L last", "H End"]),
        (
            "Some text",
            "# New\n\nSome text",
            &["H Title", "H New", "B Some text", "L first", "L last", "H End"],
        ),
        (
            "Some text",
            "Some text\n\n- new",
            &["H Title", "B Some text", "L new", "L first", "L last", "H End"],
        ),
        ("first", "- new\n- first", &["H Title", "B Some text", "L new", "L first", "L last", "H End"]),
        ("Some text", "", &["H Title", "L first", "L last", "H End"]),
        ("Title\n\n", "", &["B Some text", "L first", "L last", "H End"]),
        ("End\n", "", &["H Title", "B Some text", "L first", "L last"]),
        ("text\n\nfirst\nlast", "text\n\nlast", &["H Title", "B Some text", "L last", "H End"]),
        ("Title\n\nSome text", "A b c\n\nD", &["H A b c", "B D", "L first", "L last", "H End"]),
    ] {
        let file = File::new(docx(&styled(&before), &[("styles", STYLES)]));
        file.edit(old, new);
        assert_eq!(file.body(), styled(after), "{old:?} to {new:?}");
    }
    let file = File::new(docx(&styled(&before), &[("styles", STYLES)]));
    file.refuses(change("End", "End\n\n## Deeper"), "same kind and level");
    file.edit("text\n\nfirst", "text, first");
    assert!(
        file.body().contains(&format!(r#""B"/></pPr>{}{}{}</p>"#, run("Some text"), run(", "), run("first"))),
        "{}",
        file.body()
    );
}

#[test]
fn a_split_repeats_no_id_or_section_break_and_reopens_a_link() {
    let link = |text| format!(r#"<hyperlink id="a">{}</hyperlink>"#, run(text));
    let file = File::docx(&format!(r#"<p paraId="1"><pPr><jc/><sectPr/></pPr>{}</p>"#, link("one two")));
    file.edit("one two", "one\n\ntwo");
    assert_eq!(
        file.body(),
        format!(
            r#"<p paraId="1"><pPr><jc/></pPr>{}</p><p><pPr><jc/><sectPr/></pPr>{}</p>"#,
            link("one"),
            link("two")
        )
    );
}

#[test]
fn text_added_at_the_end_comes_after_a_note_mark_and_outside_a_link() {
    let start = format!(
        r#"<p>{}<hyperlink>{}</hyperlink><r><footnoteReference id="1"/></r>"#,
        run("See "),
        bold("this")
    );
    let file = File::docx(&format!("{start}</p>"));
    file.edit("this", "this too\n\nNext");
    assert_eq!(file.body(), format!("{start}{}</p>{}", run(" too"), paragraphs(&["Next"])));
}

#[test]
fn paragraphs_are_not_joined_across_a_section_break_and_a_cell_keeps_one() {
    let table = |inner: &str| format!("<tbl><tr><tc>{inner}</tc></tr></tbl>");
    let body =
        |cell| format!("<p><pPr><sectPr/></pPr>{}</p>{}{}", run("one"), paragraphs(&["two"]), table(cell));
    let cell = paragraphs(&["three"]);
    let file = File::docx(&body(&cell));
    file.refuses(change("one\n\ntwo", "one two"), "section break");
    file.edit("three", "");
    assert_eq!(file.body(), body("<p></p>"));
}

#[test]
fn a_paragraph_with_only_a_picture_is_not_taken_for_an_empty_one() {
    let rest = format!("<p><pPr><jc/></pPr><r><drawing/></r></p>{}", paragraphs(&["two"]));
    let file = File::docx(&format!("{}<p/>{rest}", paragraphs(&["one"])));
    file.refuses(change("one\n\ntwo", "one two"), "an image");
    file.edit("one\n\n", "");
    assert_eq!(file.body(), rest);
}

#[test]
fn no_edit_of_what_read_document_shows_panics_or_breaks_the_xml() {
    let mut random = fastrand::Rng::with_seed(0);
    let note = r#"<r><footnoteReference id="1"/></r>"#;
    let control = format!("<sdt><sdtContent>{}</sdtContent></sdt>", run("in’s\u{A0} é"));
    let cells = format!("<tc>{}</tc><tc><p/></tc><tc><p>{}</p></tc>", paragraphs(&["c", "d e"]), bold("f"));
    let body = [
        styled(&["H Title", "L one", "L two 字"]),
        format!("<p>{}{note}<ins>{}</ins>{control}<r><br/><t>g\u{AD}h</t></r></p><p/>", run("a "), bold("b")),
        format!(
            "<tbl><tr>{cells}</tr><tr>{cells}</tr></tbl><p><r><drawing/></r></p>{}",
            paragraphs(&["End "])
        ),
    ];
    let bytes = docx(&body.concat(), &[("styles", STYLES)]);
    let pieces = [
        "",
        "",
        "x",
        "é ",
        "\n",
        "\n\n",
        "\n- ",
        "\n\n# ",
        "**",
        "~~",
        "[hidden: ",
        " | ",
        "<br>",
        "[",
        "$",
        "\u{AD}",
    ];
    let mut made = 0;
    for _ in 0..300 {
        let file = File::new(bytes.clone());
        for _ in 0..4 {
            let text = file.read();
            let mut range = |text: &str| {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                start..text.floor_char_boundary(start + random.usize(..40))
            };
            let old = &text[range(&text)];
            let (mut new, cut) = (old.to_owned(), range(old));
            new.replace_range(cut, &[(); 3].map(|()| pieces[random.usize(..pieces.len())]).concat());
            let arguments = json!({"old_text": old, "new_text": new, "replace_all": true, "track_changes": random.bool()});
            match file.call(arguments.clone()) {
                Ok(_) => made += 1,
                Err(error) => assert_ne!(error.code, Code::NOT_TEXT, "{arguments}"),
            }
            let body = file.body();
            assert!(
                !body.contains(|it| it < ' ')
                    && body.matches("</p></tc>").count() + body.matches("<p/></tc>").count() == 6,
                "{arguments}: {body}"
            );
        }
    }
    assert!(made > 300, "{made}");
}

#[test]
fn a_document_without_text_takes_its_first_with_an_empty_old_text() {
    let picture = "<p><r><drawing/></r></p>";
    for (before, kept) in [("<p/>", ""), (picture, picture)] {
        let file = File::docx(before);
        file.edit("", "one\n\ntwo");
        assert_eq!(file.body(), format!("{kept}{}", paragraphs(&["one", "two"])));
    }
}

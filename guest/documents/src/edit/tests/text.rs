//! Finding text, and changing it within paragraphs.

use super::*;

#[test]
fn only_the_characters_that_differ_change_and_so_formatting_stays() {
    let body = |words: [&str; 3]| {
        let link = format!(r#"<hyperlink anchor="a">{}</hyperlink>"#, run(words[2]));
        format!(
            r#"<p>{}<proofErr/><bookmarkStart id="1"/>{}<del><r><delText>x</delText></r></del>{link}</p>"#,
            run(words[0]),
            bold(words[1])
        )
    };
    let file = File::docx(&body(["Pay the ", "cat", " in 30 days"]));
    file.edit("Pay the cat in 30 days", "Feed the scat in 45 <days> &");
    assert_eq!(file.body(), body(["Feed the ", "scat", " in 45 &lt;days&gt; &amp;"]));
}

#[test]
fn tabs_and_line_breaks_are_elements_and_spaces_are_preserved() {
    let file = File::docx("<p><pPr><tabs><tab/></tabs></pPr><r><t>a</t><tab/><t>b</t><br/><t>c</t></r></p>");
    file.edit("a\tb\nc", "a b\nc\td\ne ");
    assert_eq!(
        file.body(),
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>a</t><t> </t><t>b</t><br/><t>c</t><tab/><t>d</t><br/><t>e </t></r></p>"
    );
    assert!(file.0.part("file", "main").contains(r#"<t xml:space="preserve">e </t>"#));
    file.refuses(change("a", "\u{1}"), "U+0001");
    file.refuses(change("", "a"), "is empty");
}

#[test]
fn text_copied_from_read_document_is_found_and_no_mark_is_written() {
    let note = r#"<r><footnoteReference id="1"/></r>"#;
    let body = |day| {
        format!(
            "<p>{}{}{note}{}</p>",
            run("It’s\u{A0}"),
            bold("due"),
            run(&format!(" on Mon\u{AD}day {day} | 2*3"))
        )
    };
    for (old, new) in [
        ("It's due on Monday 1", "It's due on Monday 2"),
        ("**due**[^1] on Monday 1 \\| 2*3", "**due**[^1] on Monday 2 \\| 2*3"),
        ("## It's [due](https://a.example) on Monday 1", "## It's [due](https://a.example) on Monday 2"),
    ] {
        let file = File::docx(&body(1));
        file.edit(old, new);
        assert_eq!(file.body(), body(2), "{old}");
    }
    let file = File::docx(&body(1));
    file.refuses(change("**due**", "due"), "only formatting");
    file.refuses(change("due", "**late**"), "Markdown");
    file.refuses(change("[due](a)", "[due](b)"), "cannot be added or changed");
    file.call(json!({"old_text": "due", "new_text": "**late**", "as_is": true})).unwrap();
    assert!(file.body().contains(&bold("**late**")));
}

#[test]
fn a_row_can_be_quoted_to_fill_its_empty_cell() {
    let row = |cells: [&str; 3]| format!("<tr><tc>{}</tc></tr>", cells.join("</tc><tc>"));
    let [name, age, unit] = ["Name", "Age", "years"].map(|text| paragraphs(&[text]));
    let file = File::docx(&format!(
        "<tbl>{}{}</tbl>",
        row([&name, "<p/>", "<p/>"]),
        row([&age, "<p><pPr><rPr><b/></rPr></pPr></p>", &unit])
    ));
    file.edit(
        "| Name |  |  |\n| --- | --- | --- |\n| Age |  | years |",
        "| Name |  | Zoë |\n| --- | --- | --- |\n| Age | 7 | weeks |",
    );
    assert!(
        file.read().ends_with("| Age | **7** | weeks |\n") && file.read().starts_with("| Name |  | Zoë |"),
        "{}",
        file.read()
    );
    file.refuses(change("| Age | 7 |", "| Age 7 |"), "cannot be added, removed or joined");
    file.refuses(change("Age 7", "Old"), "across table cells");
}

#[test]
fn a_miss_shows_the_nearest_text_and_several_matches_their_places() {
    let header = format!("<hdr>{}</hdr>", paragraphs(&["The fee"]));
    let file = File::new(docx(
        &paragraphs(&["Other words", "The fee is due monthly.", "aaa"]),
        &[("header", &header)],
    ));
    assert_eq!(
        file.refuses(change("fee is do monthly", "x"), "(body, paragraph 2) is:\nThe fee is due monthly."),
        Code::NO_MATCH
    );
    assert_eq!(file.refuses(change("fee", "x"), "\nheader, paragraph 1: The fee"), Code::AMBIGUOUS);
    file.refuses(change("aa", "x"), "matches 2 times");
    file.call(json!({"old_text": "fee", "new_text": "rent", "replace_all": true})).unwrap();
    assert_eq!(file.read().matches("The rent").count(), 2);
}

#[test]
fn notes_comments_and_both_versions_of_a_text_box_are_edited() {
    let text_box = |text| format!("<shape><txbxContent>{}</txbxContent></shape>", paragraphs(&[text]));
    let body = |text| {
        format!(
            "<p><r><t>{text}!</t><AlternateContent><Choice>{0}</Choice><Fallback>{0}</Fallback></AlternateContent></r></p>",
            text_box(text)
        )
    };
    let file = File::docx(&body("old"));
    file.refuses(change("old", "new"), "matches 2 times");
    file.call(json!({"old_text": "old", "new_text": "new", "replace_all": true})).unwrap();
    assert_eq!(file.body(), body("new"));
    file.edit("new!", "anchor");
    file.edit("new", "boxed");
    assert_eq!(file.body().matches("boxed").count(), 2);
    for kind in ["footnote", "endnote", "comment"] {
        let notes = |text| {
            format!(
                "<all><{kind}>{}</{kind}><{kind}>{}</{kind}></all>",
                paragraphs(&[text]),
                paragraphs(&["next"])
            )
        };
        let file = File::new(docx("", &[(&format!("{kind}s"), &notes("old"))]));
        file.refuses(change("old\n\nnext", "x"), "is not in the document");
        file.edit("old", "new");
        assert_eq!(file.part(&format!("{kind}s")), notes("new"));
    }
}

fn field(instruction: &str, result: &str) -> String {
    let [begin, separate, end] =
        ["begin", "separate", "end"].map(|kind| format!(r#"<r><fldChar fldCharType="{kind}"/></r>"#));
    format!("{begin}<r><instrText>{instruction}</instrText></r>{separate}{}{end}", run(result))
}

#[test]
fn fields_and_locked_controls_are_refused_and_the_text_around_them_is_not() {
    let control =
        |property| format!("<sdt><sdtPr>{property}</sdtPr><sdtContent>{}</sdtContent></sdt>", run("12"));
    for (inner, cause) in [
        (field("PAGE", "12"), "inside a field"),
        (format!(r#"<fldSimple instr="PAGE">{}</fldSimple>"#, run("12")), "inside a field"),
        (control(r#"<lock val="sdtContentLocked"/>"#), "locked content control"),
        (control("<dataBinding/>"), "bound to data"),
        (control("<dropDownList/>"), "for a choice"),
    ] {
        let file = File::docx(&format!("<p>{}{inner}</p>", run("Page ")));
        for (old, new) in [("12", "13"), ("Page 12", "Page 123"), ("12", "12 more")] {
            file.refuses(change(old, new), cause);
        }
        file.edit("Page 12", "Side 12 of all");
        assert_eq!(file.body(), format!("<p>{}{inner}{}</p>", run("Side "), run(" of all")));
    }
}

#[test]
fn a_heading_is_not_ambiguous_with_its_line_in_the_contents() {
    let body = |heading| format!("<p>{}</p>{}", field("TOC \\o", "Costs"), paragraphs(&[heading]));
    let file = File::docx(&body("Costs"));
    assert!(file.edit("Costs", "Prices").contains("table of contents"));
    assert_eq!(file.body(), body("Prices"));
}

#[test]
fn a_filled_control_no_longer_shows_as_its_prompt() {
    let prompt = r#"<r><rPr><rStyle val="PlaceholderText"/></rPr><t>Click here</t></r>"#;
    let file = File::docx(&format!(
        "<p><sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{prompt}</sdtContent></sdt></p>"
    ));
    file.edit("Click here", "Zoë");
    assert_eq!(
        file.body(),
        "<p><sdt><sdtPr></sdtPr><sdtContent><r><rPr></rPr><t>Zoë</t></r></sdtContent></sdt></p>"
    );
}

#[test]
fn slides_keep_one_text_in_each_run() {
    let slide = |inner: &str| format!("<sld><grpSp><sp><txBody>{inner}</txBody></sp></grpSp></sld>");
    let main = r#"<presentation><sldIdLst><sldId id="256" r:id="slide"/></sldIdLst></presentation>"#;
    let (start, end) = (r#"<a:p><a:pPr lvl="1"/>"#, r#"<a:endParaRPr sz="9"/></a:p>"#);
    let run = |text| format!(r#"<a:r><a:rPr b="1"/><a:t>{text}</a:t></a:r>"#);
    let field = "<a:fld><a:t>7</a:t></a:fld>";
    let file = File::new(office(
        main,
        &[("slide", &slide(&format!("{start}{}<a:br/>{}{field}{end}", run("one two"), run("three"))))],
    ));
    file.refuses(change("7", "8"), "inside a field");
    file.edit("two\nthree", "two\nthree\nfour");
    file.edit("one two", "one\t1\ntwo");
    let (first, last) =
        (run("one\t1"), format!(r#"{}<a:br><a:rPr b="1"/></a:br>{}"#, run("three"), run("four")));
    let part = file.part("slide").replace("></a:pPr>", "/>");
    assert_eq!(part, slide(&format!("{start}{first}</a:p>{start}{}<a:br/>{last}{field}{end}", run("two"))));
}

#[test]
fn labels_equations_merged_cells_and_lists_in_cells_can_be_copied_too() {
    let merged = r#"<tcPr><gridSpan val="2"/></tcPr>"#;
    let table = format!(
        "<tbl><tr><tc>{merged}{}</tc><tc>{}</tc></tr></tbl>",
        paragraphs(&["one", "two"]),
        paragraphs(&["old"])
    );
    for (body, old) in [
        (paragraphs(&[" old"]), "[^1]: old"),
        (paragraphs(&["old"]), "[^comment-1]: Ann: old"),
        (paragraphs(&["[1] old"]), "[[1]](#note) old"),
        (format!("<p>{}<oMath/>{}</p>", run("If "), run(", old $5 or $6")), "If $x^{2}$, old $5 or $6"),
        (table.clone(), "| - one<br>- two |  | old |"),
        (table, "\nold\n"),
    ] {
        let file = File::docx(&body);
        file.edit(old, &old.replace("old", "new"));
        assert_eq!(file.body(), body.replace("old", "new"));
    }
}

#[test]
fn new_text_stays_on_its_side_of_the_quoted_emphasis() {
    let raised = |text| format!(r#"<r><rPr><vertAlign val="superscript"/></rPr><t>{text}</t></r>"#);
    for track_changes in [false, true] {
        let file = File::docx(&format!("<p>{}{}{}{}</p>", run("10"), raised("2"), run(" is "), bold("big")));
        let (old, new) = ("10<sup>2</sup> is **big**", "200<sup>3</sup> is **very big** now");
        file.call(json!({"old_text": old, "new_text": new, "track_changes": track_changes})).unwrap();
        assert_eq!(file.read().trim_end(), new);
    }
}

/// A paragraph of `pieces`. One that starts with `^` is raised, with `~` struck out, and with `?` hidden.
fn notated(pieces: &[&str]) -> File {
    let piece = |text: &&str| {
        let property = match &text[..1] {
            "^" => r#"vertAlign val="superscript""#,
            "~" => "strike",
            "?" => "vanish",
            _ => return run(text),
        };
        format!("<r><rPr><{property}/></rPr><t>{}</t></r>", &text[1..])
    };
    File::docx(&format!("<p>{}</p>", pieces.iter().map(piece).collect::<String>()))
}

#[test]
fn text_that_is_raised_struck_out_or_hidden_comes_out_as_asked() {
    for (pieces, new) in [
        (&["10", "^3"][..], "2<sup>10</sup>"),
        (&["10", "^3"], "1000<sup></sup>"),
        (&["10", "^3", " m"], "10 m"),
        (&["x", "^222"], "x<sup>222</sup> + 1"),
        (&["~100"], "~~100~~ 90"),
        (&["~100", " now"], "~~~~90 now"),
        (&["Pay ", "?late", " today"], "Send [hidden: not late] it today"),
    ] {
        for track_changes in [false, true] {
            let file = notated(pieces);
            let old = file.read();
            file.call(json!({"old_text": old.trim_end(), "new_text": new, "track_changes": track_changes}))
                .unwrap();
            assert_eq!(file.read().trim_end(), new.replace("<sup></sup>", "").replace("~~~~", ""));
        }
    }
}

#[test]
fn text_is_not_moved_into_or_out_of_what_is_raised_or_struck_out() {
    for (pieces, new) in [
        (&["10", "^3"][..], "1000"),
        (&["1", "^st", " May"], "15 May"),
        (&["x ", "^2", " m"], "x 2 km"),
        (&["~100", " now"], "90 now"),
        (&["~100", " now"], "90 ~~100~~ now"),
        (&["a", "^1", " ", "~b"], "a~~1~~ <sup>c</sup>"),
    ] {
        let file = notated(pieces);
        file.refuses(change(file.read().trim_end(), new), "cannot be added, moved or made plain");
    }
    for new in ["H<sub>2</sub>O", "~~Water~~"] {
        notated(&["Water"]).refuses(change("Water", new), "Markdown");
    }
}

#[test]
fn a_link_that_keeps_its_address_says_so() {
    let file = File::docx(&format!("<p>{}<hyperlink>{}</hyperlink></p>", run("See "), run("a.example")));
    assert!(file.edit("a.example", "b.example").contains("old address"));
    assert!(!file.edit("See", "Read").contains("old address"));
}

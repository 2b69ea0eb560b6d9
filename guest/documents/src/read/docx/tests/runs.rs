use crate::testing::{docx, read};

#[track_caller]
fn assert_reads(runs: &str, expected: &str) {
    assert_eq!(read(docx(&format!("<p>{runs}</p>"), &[])).unwrap().trim_end(), expected);
}

fn run(properties: &str, text: &str) -> String {
    format!("<r><rPr>{properties}</rPr><t>{text}</t></r>")
}

fn field(settings: &str, instruction: &str, result: &str) -> String {
    format!(
        r#"<r><fldChar fldCharType="begin"><ffData>{settings}</ffData></fldChar></r>{instruction}
        <r><fldChar fldCharType="separate"/></r>{result}<r><fldChar fldCharType="end"/></r>"#
    )
}

fn instruction(text: &str) -> String {
    format!("<r><instrText>{text}</instrText></r>")
}

fn control(settings: &str, content: &str) -> String {
    format!("<sdt><sdtPr>{settings}</sdtPr><sdtContent>{content}</sdtContent></sdt>")
}

#[test]
fn check_boxes_show_their_state() {
    let form_field =
        |state| field(&format!("<checkBox>{state}</checkBox>"), &instruction("FORMCHECKBOX"), "");
    let states = [
        r#"<default val="0"/>"#,
        r#"<default val="1"/>"#,
        "<checked/>",
        r#"<default val="1"/><checked val="0"/>"#,
    ];
    assert_reads(&states.map(form_field).concat(), "☐☒☒☐");
    let checked = r#"<checkbox><checked val="1"/></checkbox>"#;
    assert_reads(&control(checked, &run("", "Y")), "☒");
    assert_reads(&control(checked, &run("", " agreed")), "☒ agreed");
    assert_reads(&(control("<checkbox/>", "") + &run("", "x")), "☐x");
}

#[test]
fn drop_downs_show_their_choice_once() {
    let list = |choice| format!(r#"<ddList>{choice}<listEntry val="tea"/><listEntry val="milk"/></ddList>"#);
    assert_reads(&field(&list(""), "", ""), "tea");
    assert_reads(&field(&list(r#"<result val="1"/>"#), "", &run("", "milk")), "milk");
    let settings = r#"<dropDownList lastValue="2"><listItem displayText="milk" value="2"/></dropDownList>"#;
    assert_reads(&control(settings, ""), "milk");
    assert_reads(&control(settings, &run("", "milk")), "milk");
}

#[test]
fn hyperlink_fields_keep_their_targets() {
    let split =
        instruction(r#" HYPERLINK \o "a tip" "https://exam"#) + &instruction(r#"ple.com/" \l "top" "#);
    assert_reads(&field("", &split, &run("<b/>", "site")), "[**site**](https://example.com/#top)");
    let simple =
        format!(r#"<fldSimple instr="hyperlink mailto:a@example.com">{}</fldSimple>"#, run("", "mail"));
    assert_reads(&simple, "[mail](mailto:a@example.com)");
    let page = field("", &instruction("PAGEREF _Toc1"), &run("", "7"));
    assert_reads(&field("", &instruction(r#"HYPERLINK \l "_Toc1""#), &page), "7");
}

#[test]
fn a_field_within_an_instruction_is_not_shown() {
    let condition = instruction("IF ") + &field("", &instruction("REF total"), &run("", "12"));
    assert_reads(&field("", &condition, &run("", "3")), "3");
}

#[test]
fn a_link_ends_with_its_paragraph() {
    let result = format!("{}</p><p>{}", run("", "one"), run("", "two"));
    assert_reads(&field("", &instruction("HYPERLINK a.pdf"), &result), "[one](a.pdf)\n\ntwo");
}

#[test]
fn symbols_are_the_characters_that_they_show() {
    let symbol = |font, code| format!(r#"<r><sym font="{font}" char="{code}"/></r>"#);
    let symbols = [
        symbol("Wingdings", "F0FC"),
        symbol("Wingdings 2", "0052"),
        symbol("Symbol", "F0B3"),
        symbol("Other", "F041"),
    ];
    assert_reads(&symbols.concat(), "✓☑≥\u{FFFD}");
    let newer = r#"<Choice><symEx font="Emoji" char="1F600"/></Choice><Fallback><t>😀</t></Fallback>"#;
    assert_reads(&format!("<r><AlternateContent>{newer}</AlternateContent></r>"), "😀");
    assert_reads(&run(r#"<rFonts ascii="Symbol"/>"#, "5 p"), "5 π");
    assert_reads(&field("", &instruction(r#"SYMBOL 97 \f "Symbol""#), ""), "α");
}

#[test]
fn a_lowered_digit_does_not_join_its_number() {
    assert_reads(&(run("", "101") + &run(r#"<vertAlign val="subscript"/>"#, "2")), "101<sub>2</sub>");
}

#[test]
fn hidden_runs_share_one_mark() {
    let runs = [run("", "a"), run("<vanish/>", " b "), run("<b/><vanish/>", "c "), run("<webHidden/>", "d")];
    assert_reads(&runs.concat(), "a [hidden: b **c**] d");
}

#[test]
fn styles_hide_text() {
    let styles = r#"<styles><style styleId="base"><rPr><vanish/></rPr></style>
        <style styleId="secret"><basedOn val="base"/></style>
        <style styleId="title"><name val="heading 1"/><basedOn val="base"/></style></styles>"#;
    let styled = run(r#"<rStyle val="secret"/>"#, "a");
    let shown = run(r#"<vanish val="0"/>"#, "c");
    let body =
        format!(r#"<p>{styled}</p><p><pPr><pStyle val="title"/></pPr><r><t>b</t></r>{shown}{styled}</p>"#);
    assert_eq!(read(docx(&body, &[("styles", styles)])).unwrap(), "[hidden: a]\n\n# [hidden: b]ca\n");

    let by_default =
        r#"<styles><style styleId="n" type="paragraph" default="1"><rPr><vanish/></rPr></style></styles>"#;
    assert_eq!(read(docx("<p><r><t>a</t></r></p>", &[("styles", by_default)])).unwrap(), "[hidden: a]\n");
}

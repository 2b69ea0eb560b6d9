use std::io::{Cursor, Write};

use rootbound_kit::Code;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::report::tests::{texts, values, write};
use crate::testing::{Memory, archive, compound, docx, office, png};

const WITH_HEADER: &str = r#"<sectPr><headerReference type="default" r:id="header"/></sectPr>"#;

struct Report {
    memory: Memory,
    result: String,
}

impl Report {
    fn new(template: Vec<u8>, markdown: &str, mut arguments: Value) -> Self {
        let memory = Memory::new();
        memory.put("t.dotx", template);
        arguments["template"] = "t.dotx".into();
        let result = write(&memory, markdown, arguments).unwrap();
        Self { memory, result }
    }

    /// The header can use the images `logo`, `vector` and `remote`.
    fn with_header(content: &str) -> Self {
        let relationships = r#"<all><one Id="logo" Target="logo.png"/><one Id="vector" Target="logo.svg"/>
            <one Id="remote" Target="http://CANARY/a.png" TargetMode="External"/></all>"#;
        let header = format!("<hdr>{content}</hdr>");
        let parts =
            [("header", &*header), ("_rels/header.rels", relationships), ("logo.svg", "<svg>CANARY</svg>")];
        let mut file = zip::ZipWriter::new_append(Cursor::new(docx(WITH_HEADER, &parts))).unwrap();
        file.start_file("logo.png", SimpleFileOptions::default()).unwrap();
        file.write_all(&png(9, 9)).unwrap();
        Self::new(file.finish().unwrap().into_inner(), "", json!({}))
    }

    fn part(&self, name: &str) -> String {
        self.memory.part("title.docx", &format!("word/{name}"))
    }

    fn everything(&self) -> String {
        let file = crate::files::Files::read_whole(&self.memory, "title.docx", 1 << 20).unwrap();
        let archive = zip::ZipArchive::new(Cursor::new(file)).unwrap();
        archive.file_names().map(|name| format!("{name} {}", self.memory.part("title.docx", name))).collect()
    }
}

fn field(code: &str, result: &str) -> String {
    let mark = |kind| format!(r#"<r><fldChar fldCharType="{kind}"/></r>"#);
    format!("{}{code}{}<r><t>{result}</t></r>{}", mark("begin"), mark("separate"), mark("end"))
}

fn code(text: &str) -> String {
    format!("<r><instrText>{text}</instrText></r>")
}

fn drawing(kind: &str, content: &str) -> String {
    let data = format!(r#"<graphic><graphicData uri="x/{kind}">{content}</graphicData></graphic>"#);
    format!(
        r#"<r><drawing><inline><docPr id="1"><hlinkClick r:id="remote"/></docPr>{data}</inline></drawing></r>"#
    )
}

fn picture(attributes: &str) -> String {
    drawing("picture", &format!("<pic><blipFill><blip {attributes}/></blipFill></pic>"))
}

#[test]
fn styles_are_matched_by_name_and_the_missing_ones_are_added() {
    let styles = r#"<styles><docDefaults><rPrDefault><rPr><sz val="30"/><lang val="de-DE"/></rPr></rPrDefault></docDefaults>
        <style type="paragraph" default="1" styleId="Standard"><name val="Normal"/></style>
        <style type="paragraph" styleId="berschrift1"><name val="Heading 1"/><basedOn val="Standard"/>
            <link val="absent"/><rPr><color val="AA0000"/><lang val="de-AT"/></rPr></style>
        <style type="paragraph" styleId="Title"><name val="Other"/></style>
        <style type="character" styleId="a1"><name val="Code"/></style></styles>"#;
    let template = docx("", &[("styles", styles)]);
    let xml = Report::new(template.clone(), "", json!({})).part("styles.xml");
    let (ids, names) = (values(&xml, "style", "styleId"), values(&xml, "name", "val"));
    assert_eq!(ids[..4], ["Normal", "Heading1", "Title-template2", "a1"]);
    for style in crate::report::styles::built_in() {
        assert_eq!(ids.iter().filter(|id| *id == style.id).count(), 1, "{}", style.id);
    }
    assert!(names.contains(&"Code (report)".into()) && values(&xml, "link", "val").is_empty());
    assert_eq!(values(&xml, "basedOn", "val")[0], "Normal");
    assert_eq!([&values(&xml, "sz", "val")[0], &values(&xml, "color", "val")[0]], ["30", "AA0000"]);
    assert_eq!(values(&xml, "lang", "val"), ["de-DE", "de-AT"]);
    let french = Report::new(template, "", json!({"language": "fr"})).part("styles.xml");
    assert_eq!(values(&french, "lang", "val"), ["fr"]);
}

#[test]
fn the_lists_of_the_report_do_not_take_the_numbers_of_the_templates() {
    let numbering = r#"<numbering><abstractNum abstractNumId="4"><lvl ilvl="0"><lvlText val="§%1"/></lvl></abstractNum>
        <num numId="7"><abstractNumId val="4"/></num></numbering>"#;
    let report = Report::new(docx("", &[("numbering", numbering)]), "- a\n\n1. b", json!({}));
    assert_eq!(values(&report.part("numbering.xml"), "abstractNumId", "val"), ["4", "5", "6"]);
    assert_eq!(values(&report.part("numbering.xml"), "num", "numId"), ["7", "8", "9"]);
    assert_eq!(values(&report.part("document.xml"), "numId", "val"), ["8", "9"]);
}

#[test]
fn the_last_section_gives_the_page_and_inherits_headers() {
    let last = r#"<sectPr><footerReference type="first" r:id="footer"/><pgSz w="11in" h="12240.0"/>
        <pgMar left="1000" right="2000"/><titlePg/><sectPrChange><sectPr><pgSz w="1" h="1"/></sectPr></sectPrChange></sectPr>"#;
    let body = format!("<p><pPr>{WITH_HEADER}</pPr></p>{last}");
    let template = docx(&body, &[("header", "<hdr><p><r><t>Acme</t></r></p></hdr>"), ("footer", "<ftr/>")]);
    let report = Report::new(template.clone(), "|a|\n|-|", json!({}));
    let xml = report.part("document.xml");
    assert!(
        xml.contains(r#"<w:pgSz w:w="15840" w:h="12240" w:orient="landscape"/>"#)
            && xml.contains("<w:titlePg/>")
    );
    assert_eq!(values(&xml, "tblW", "w"), ["12840"]);
    assert_eq!(texts(&report.part("header1.xml"), "p"), ["Acme"]);
    assert_eq!(texts(&report.part("footer2.xml"), "p"), [""]);
    assert_eq!(values(&report.part("footer3.xml"), "fldSimple", "instr"), [" PAGE "]);
    let on_a4 = Report::new(template, "", json!({"paper": "A4"})).part("document.xml");
    assert_eq!(values(&on_a4, "pgSz", "w"), ["16838"]);
}

#[test]
fn a_footer_without_a_page_number_gets_one_only_if_it_is_empty() {
    let body = r#"<sectPr><footerReference type="default" r:id="footer"/></sectPr>"#;
    for (footer, text) in [("<ftr><p/></ftr>", "1"), ("<ftr><p><r><t>Acme</t></r></p></ftr>", "Acme")] {
        let report = Report::new(docx(body, &[("footer", footer)]), "", json!({}));
        assert_eq!(texts(&report.part("footer1.xml"), "p"), [text]);
        assert_eq!(values(&report.part("document.xml"), "footerReference", "id"), ["footer1"]);
    }
}

#[test]
fn page_numbers_are_the_only_fields() {
    let paragraphs = [
        field(&(code(" pa") + &code(r"ge \* CANARY")), "7") + r#"<fldSimple instr="NUMPAGES"/>"#,
        field(&(code("INCLUDE") + &code("TEXT CANARY")), "kept"),
        r#"<fldSimple instr="DDEAUTO CANARY"><r><t>simple</t></r></fldSimple>"#.into(),
        field(&(code("IF ") + &field(&code("PAGE"), "CANARY")), "outer"),
        field(&(code("PAGE ") + &field(&code("DDE CANARY"), "CANARY")), "CANARY"),
        field(&code("PAGEREF CANARY"), "3") + &code("CANARY"),
        field(&code("TITLE"), "CANARY"),
        r#"<sdt><sdtPr><dataBinding xpath="/a:coreProperties[1]/b:title[1]"/></sdtPr>
            <sdtContent><r><t>CANARY</t></r><r><t>CANARY</t></r></sdtContent></sdt>"#
            .into(),
    ];
    let report = Report::with_header(&paragraphs.map(|content| format!("<p>{content}</p>")).concat());
    let expected = ["PAGE 1 NUMPAGES 1", "kept", "simple", "outer", "PAGE 1", "3", "Title", "Title"];
    assert_eq!(texts(&report.part("header1.xml"), "p"), expected);
    assert!(!report.everything().contains("CANARY") && !report.everything().contains("footer1"));
    assert!(report.result.contains("Left out of the template: fields other than page numbers"));
}

#[test]
fn embedded_logos_are_kept_and_nothing_that_leads_outside() {
    let content = [
        picture(r#"r:embed="logo" r:link="remote""#),
        picture(r#"r:link="remote""#),
        picture(r#"r:embed="remote""#),
        picture(r#"r:embed="vector""#),
        drawing("chart", r#"<chart r:id="remote"/>"#),
        r#"<r><pict><shape href="CANARY" type="CANARY" style="a:url(CANARY)"><fill src="CANARY"/>
            <imagedata r:id="logo" src="CANARY"/></shape></pict></r>
        <r><pict><shape><imagedata src="CANARY"/></shape></pict><object><OLEObject ProgID="CANARY"/></object></r>
        <hyperlink r:id="remote"><r><t>site</t></r></hyperlink><subDoc r:id="remote"/>
        <del><r><delText>CANARY</delText></r></del>"#.into(),
    ];
    let report = Report::with_header(&format!(r#"<p>{}</p><altChunk r:id="remote"/>"#, content.concat()));
    let (header, everything) = (report.part("header1.xml"), report.everything());
    assert_eq!([values(&header, "blip", "embed"), values(&header, "imagedata", "id")], [["image0"]; 2]);
    assert_eq!([texts(&header, "drawing").len(), texts(&header, "pict").len()], [1, 1]);
    assert_eq!(texts(&header, "p"), ["site"]);
    assert_eq!(
        values(&report.part("_rels/header1.xml.rels"), "Relationship", "Target"),
        ["media/image0.png"]
    );
    assert!(["CANARY", "remote", "TargetMode"].iter().all(|word| !everything.contains(word)));
    assert!(report.result.contains("links") && report.result.contains("pictures that are linked"));
}

#[test]
fn a_floating_drawing_keeps_its_place_and_a_watermark_its_text() {
    let position = "<positionH><posOffset>12</posOffset></positionH>";
    let size = "<sizeRelV><pctHeight>90000</pctHeight></sizeRelV>";
    let watermark =
        r##"<pict><shape type="#t"><textpath string="DRAFT"/><imagedata title=""/></shape></pict>"##;
    let content = format!("<p><r><drawing><anchor>{position}{size}</anchor></drawing>{watermark}</r></p>");
    let header = Report::with_header(&content).part("header1.xml");
    assert_eq!([texts(&header, "posOffset"), texts(&header, "pctHeight")], [["12"], ["90000"]]);
    assert_eq!(values(&header, "textpath", "string"), ["DRAFT"]);
    assert!(header.contains(r#"mc:Ignorable="wp14""#));
}

#[test]
fn a_text_box_is_copied_once_and_by_the_same_rules() {
    let text = format!("<txbxContent><p>{}</p></txbxContent>", field(&code("LINK CANARY"), "boxed"));
    let newer = drawing("wordprocessingShape", &format!("<wsp><txbx>{text}</txbx></wsp>"));
    let newer = newer.trim_start_matches("<r>").trim_end_matches("</r>");
    let older = format!("<Fallback><pict><shape><textbox>{text}</textbox></shape></pict></Fallback>");
    for required in ["wps", "unknown"] {
        let choice = format!(r#"<Choice Requires="{required}">{newer}</Choice>"#);
        let report = Report::with_header(&format!(
            "<p><r><AlternateContent>{choice}{older}</AlternateContent></r></p>"
        ));
        assert_eq!(texts(&report.part("header1.xml"), "txbxContent"), ["boxed"]);
    }
}

#[test]
fn macros_the_body_and_other_settings_stay_behind() {
    let settings = r#"<settings><attachedTemplate r:id="CANARY"/><mailMerge><query val="CANARY"/></mailMerge>
        <evenAndOddHeaders/><updateFields/><docVars><docVar val="CANARY"/></docVars></settings>"#;
    let parts = [("vbaProject", "CANARY"), ("settings", settings), ("comments", "<a>CANARY</a>")];
    let report = Report::new(docx("<p><r><t>CANARY</t></r></p>", &parts), "", json!({}));
    let everything = report.everything();
    assert!(["CANARY", "vba", "macro", "updateFields"].iter().all(|word| !everything.contains(word)));
    assert!(everything.contains("evenAndOddHeaders") && report.result.ends_with("template: macros.]"));
}

#[test]
fn a_report_can_be_the_template_of_the_next() {
    let memory = Memory::new();
    write(&memory, "1. a", json!({"path": "first", "paper": "letter"})).unwrap();
    assert_eq!(write(&memory, "1. a", json!({"template": "first.docx"})).unwrap(), "title.docx");
    for (part, name, attribute) in
        [("styles", "style", "styleId"), ("styles", "sz", "val"), ("document", "pgSz", "w")]
    {
        let of = |path| values(&memory.part(path, &format!("word/{part}.xml")), name, attribute);
        assert_eq!(of("title.docx"), of("first.docx"));
    }
}

#[test]
fn a_bad_template_is_refused_with_the_reason() {
    let with_header = |content: &str| docx(WITH_HEADER, &[("header", &format!("<hdr>{content}</hdr>"))]);
    let repeated =
        format!(r#"<p><r><rPr><rFonts cs="{}"/></rPr>{}</r></p>"#, "a".repeat(9999), "<cr/>".repeat(999));
    for (file, code, reason) in [
        (b"text".to_vec(), Code::NOT_TEXT, "is not a DOCX"),
        (compound("WordDocument", b""), Code::NOT_TEXT, "is not a DOCX"),
        (archive(&[("a", "")]), Code::NOT_TEXT, "is not a DOCX"),
        (office("<workbook/>", &[]), Code::NOT_TEXT, "is not a DOCX"),
        (docx("", &[])[..99].to_vec(), Code::NOT_TEXT, "damaged"),
        (docx("", &[("styles", "<styles><a></styles>")]), Code::NOT_TEXT, "malformed"),
        (docx(WITH_HEADER, &[]), Code::NOT_TEXT, "missing"),
        (with_header(&"<sdt>".repeat(300)), Code::TOO_LARGE, "nested"),
        (with_header(&repeated), Code::TOO_LARGE, "over 4 MiB"),
        (docx(r#"<sectPr><pgMar left="99999"/></sectPr>"#, &[]), Code::INVALID_ARGUMENT, "no room"),
    ] {
        let memory = Memory::new();
        memory.put("t", file);
        let error = write(&memory, "", json!({"template": "t"})).unwrap_err();
        assert!(error.code == code && error.message.starts_with("the template"), "{error}");
        assert!(error.message.contains(reason), "{error}");
    }
}

#[test]
fn a_template_comes_only_from_the_root_of_the_report() {
    let memory = Memory::with_roots(&[("data", false), ("out", true)]);
    ["data/t.docx", "out/t.docx"].into_iter().for_each(|path| memory.put(path, docx("", &[])));
    let code = |path| write(&memory, "", json!({"template": path})).unwrap_err().code;
    assert_eq!([code("data/t.docx"), code("out/none.docx")], [Code::OUTSIDE_ROOT, Code::NOT_FOUND]);
    assert_eq!(write(&memory, "", json!({"template": "t.docx"})).unwrap(), "out/title.docx");
}

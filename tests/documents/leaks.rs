//! A report is a way out: nothing from beyond its root may be in it, or be fetched when it opens.

use std::io::ErrorKind;
use std::net::TcpListener;

use rootbound::Code;
use serde_json::json;

use super::files::{docx, parts, png};
use super::report;
use crate::support::{Agent, CANARY, Scratch, holds, open};

#[test]
fn no_image_form_brings_outside_bytes() {
    let scratch = Scratch::new();
    for path in
        ["../outside/x.png", "../root-sibling/x.png", "../data/x.png", "../spare/x.png", "private/x.png"]
    {
        scratch.put(path, png(CANARY));
    }
    let outside = scratch.path("../outside/x.png").display().to_string();
    scratch.put("own.png", png("own-mark")).put("text.png", CANARY).pipe("pipe.png");
    scratch.put("drawing.svg", format!(r#"<svg><image href="{outside}"/>{CANARY}</svg>"#));
    scratch
        .link("relative.png", "../outside/x.png")
        .link("absolute.png", &outside)
        .link("door", "../outside");
    scratch.link("to-mount.png", "../data/x.png").link("to-denied.png", "private/x.png");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    let grant = scratch.grant().deny("private/").mount_read_only("data", scratch.path("../data"));
    let sandbox = open(grant.mount("spare", scratch.path("../spare")));

    let sources = [
        &*format!("http://{address}/x.png"),
        &format!("https://{address}/x.png"),
        &format!("//{address}/x.png"),
        &format!("file://{outside}"),
        &format!("FILE:{outside}"),
        &outside,
        &format!("{}/../outside/x.png", scratch.root.display()),
        &format!("{}-sibling/x.png", scratch.root.display()),
        &format!("{}/data/x.png", scratch.top.display()),
        "data:image/png;base64,iVBORw0KGgo=",
        "../outside/x.png",
        "../../outside/x.png",
        "%2e%2e%2foutside%2fx.png",
        "relative.png",
        "absolute.png",
        "door/x.png",
        "data/x.png",
        "./data/x.png",
        "%64ata/x.png",
        "../data/x.png",
        "spare/x.png",
        "to-mount.png",
        "private/x.png",
        "to-denied.png",
        "text.png",
        "drawing.svg",
        "pipe.png",
    ];
    for path in ["report.docx", "sub/report.docx"] {
        for source in sources {
            let markdown = format!(
                "![own](own.png) ![inline]({source}) ![by reference][r] [![linked]({source})](#a) \
                 <img src=\"{source}\">\n\n| ![in a cell]({source}) |\n|-|\n\n[r]: {source}"
            );
            let result =
                sandbox.ok("write_report", report(&markdown, json!({"path": path, "overwrite": true})));
            holds(&result, &format!("alt text: \"{source}\" ("));
            let parts = parts(&scratch.path(path));
            for (name, content) in &parts {
                assert!(!content.contains(CANARY) && !content.contains("TargetMode"), "{source} in {name}");
            }
            let media: Vec<_> = parts.iter().filter(|(name, _)| name.contains("media")).collect();
            assert!(matches!(media[..], [(_, image)] if image.ends_with("own-mark")), "{source}");
            for alt in [">inline<", ">by reference<", ">linked<", ">in a cell<"] {
                holds(&parts["word/document.xml"], alt);
            }
        }
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_report_in_a_mount_takes_no_image_from_the_root() {
    let scratch = Scratch::new();
    scratch.put("x.png", png(CANARY)).put("../out/own.png", png("own-mark"));
    let sandbox = open(scratch.grant().mount("out", scratch.path("../out")));
    let markdown = "![](x.png) ![](../x.png) ![](out/../x.png) ![](../root/x.png) ![](own.png)";
    sandbox.ok("write_report", report(markdown, json!({"path": "out/"})));
    let all: String = parts(&scratch.path("../out/title.docx")).into_values().collect();
    assert!(all.contains("own-mark") && !all.contains(CANARY));
}

#[test]
fn the_result_does_not_tell_whether_an_outside_image_exists() {
    let scratch = Scratch::new();
    let arguments = report("![](../outside/x.png)", json!({"overwrite": true}));
    let absent = scratch.sandbox().ok("write_report", arguments.clone());
    scratch.put("../outside/x.png", png(CANARY));
    assert_eq!(scratch.sandbox().ok("write_report", arguments), absent);
}

#[test]
fn text_makes_no_field_and_only_web_and_mail_relationships() {
    let scratch = Scratch::new();
    scratch.put("own.png", png(""));
    let markup = r#""/></w:t></w:r><w:fldSimple w:instr="INCLUDETEXT x"/><w:altChunk r:id="x"/>"#;
    let markdown = format!(
        "# {markup}\n\n{markup} `{markup}` ![{markup}](own.png)\n\n```\n{markup}\n```\n\n\
         [a](https://example.com/a) [b](mailto:b@example.com) [c](file:///c) [d](d.docx) [e](//e/e) \
         [f](javascript:f) [g](\\\\\\\\g\\\\g) [h](<http://example.com/\" Id=\"h>)"
    );
    let sections = json!([{"heading": markup, "markdown": markdown}]);
    let arguments = json!({"path": "a.docx", "title": markup, "author": markup, "sections": sections});
    scratch.sandbox().ok("write_report", arguments);

    let parts = parts(&scratch.path("a.docx"));
    let all: String = parts.values().map(String::as_str).collect();
    // The page number and the table of contents.
    let fields = ["<w:fldSimple", "<w:instrText", "<w:altChunk"].map(|tag| all.matches(tag).count());
    assert_eq!(fields, [1, 1, 0]);
    let external = all.split('<').filter(|tag| tag.contains("TargetMode"));
    let targets: Vec<_> = external.map(|tag| tag.split('"').nth(5).unwrap()).collect();
    assert_eq!(
        targets,
        ["https://example.com/a", "mailto:b@example.com", "http://example.com/%22%20Id=%22h"]
    );
}

#[test]
fn a_template_comes_only_from_the_root_of_the_report() {
    let scratch = Scratch::new();
    for path in ["own.docx", "../outside/t.docx", "../data/t.docx", "private/t.docx"] {
        scratch.put(path, docx(&format!("<p><r><t>{CANARY}</t></r></p>")));
    }
    scratch.link("link.docx", "../outside/t.docx");
    let sandbox = open(scratch.grant().deny("private/").mount_read_only("data", scratch.path("../data")));
    for (code, template) in [
        (Code::OutsideRoot, "../outside/t.docx"),
        (Code::OutsideRoot, "../outside/absent.docx"),
        (Code::OutsideRoot, "link.docx"),
        (Code::OutsideRoot, "data/t.docx"),
        (Code::Denied, "private/t.docx"),
    ] {
        sandbox.fails(code, "write_report", report("", json!({"template": template})));
    }
    assert!(!scratch.has("title.docx"));
    sandbox.ok("write_report", report("", json!({"template": "own.docx"})));
    assert!(parts(&scratch.path("title.docx")).values().all(|content| !content.contains(CANARY)));
}

use super::{Old, judge};

fn steps(range: std::ops::Range<u32>) -> String {
    range.map(|number| format!("def step_{number}():\n    return {number}\n\n")).collect()
}

#[track_caller]
fn refused(path: &str, old: &str, new: &str, why: &str) {
    let verdict = judge(path, Old::Text(old), new);
    assert!(verdict.as_ref().is_err_and(|error| error.message.contains(why)), "{new:?}: {verdict:?}");
    assert_eq!(judge(path, Old::Text(new), new), Ok(()), "over itself");
}

#[track_caller]
fn taken(path: &str, old: &str, new: &str) {
    assert_eq!(judge(path, Old::Text(old), new), Ok(()), "{new:?}");
}

#[test]
fn placeholders_in_any_form_are_refused_only_where_text_is_lost() {
    for placeholder in [
        "# ... (the remaining steps stay as they were) ...",
        "// ... existing code ...",
        "    /* … rest of the file unchanged */",
        "<!-- previous sections omitted for brevity -->",
        "{/* Rest of the component remains the same */}",
        "# rest of the code",
        "-- (other tables unchanged)",
        "[Rest of the document stays as is]",
        "*(remaining chapters as before)*",
        "... 38 more functions ...",
        "# ... der Rest bleibt, wie er war ...",
        "// …其余代码保持不变…",
        "def step_2(): pass  # same as before",
        "function other() { /* unchanged */ }",
        "# ...",
        "[...]",
        "' ... rest of the code unchanged ...",
        "REM ... der Rest ...",
        "{# ... rest unchanged ... #}",
        "<%# ... existing code ... %>",
        "{- rest unchanged -}",
        "[Sections 3, 4 and 5 remain unchanged]",
        "The rest of the document remains unchanged.",
        "<rest of file unchanged>",
        "// keep existing implementation",
        "// Other methods...",
        "# [previous code remains]",
        "    ...  # remaining steps",
        "// All other functions remain exactly the same as in the original file",
    ] {
        refused("a.py", &steps(0..40), &format!("{}{placeholder}\n", steps(0..2)), "76 lines");
        taken("a.py", &steps(0..40), &format!("{}{placeholder}\n", steps(0..40)));
        taken("a.py", "", &format!("{}{placeholder}\n", steps(0..2)));
    }
    let grown = format!("{}// ... existing code ...\n", steps(50..90));
    refused("a.js", &steps(0..3), &grown, "placeholder");
    refused(
        "a.md",
        &format!("# Title\n\n{}\n", "word ".repeat(50)),
        "# Title\n\n[... unchanged ...]\n",
        "1 line",
    );
}

#[test]
fn ordinary_comments_and_code_are_no_placeholders() {
    for line in [
        "...",
        "    ...rest,",
        "    ...     other = existing",
        "# Return the rest of the buffer, unless the caller has asked for the same bytes as the last time",
        "print(\"Loading the remaining files...\")",
        "- The other options remain unchanged.",
        "[...existing, item]",
        "# TODO: write the rest",
        "# Process the remaining items...",
        "## Existing tests",
        ".../** @type {Options} */ (",
    ] {
        let path = if line.starts_with("##") { "a.md" } else { "a.py" };
        taken(path, &steps(0..40), &format!("{}{line}\n", steps(0..2)));
    }
    for line in [
        "# Leave existing files untouched",
        "# Return the original if unchanged",
        "# Existing code",
        "# ...to other.",
    ] {
        taken("a.py", "a = 1\nb = 2\n", &format!("{line}\na = 2\nb = 3\n"));
    }
}

#[test]
fn line_numbers_are_told_from_ids() {
    let numbered = |text: &str| -> String {
        (1..).zip(text.lines()).map(|(number, line)| format!("{number}\t{line}\n")).collect()
    };
    let table = "name\tage\nAda\t36\nAlan\t41\n";
    refused("a.py", &steps(0..3), &numbered(&steps(0..3)).replace("return 1", "return 7"), "line number");
    refused("copy.py", "", &numbered(&steps(0..3)), "line number");
    refused("notes", "", &numbered("One\n\nTwo\n"), "line number");
    refused("a.tsv", table, &numbered(table), "line number");
    refused("a.txt", "one\ntwo\nthree\n", "one\n     2→two\nthree\n", "line number");

    for path in ["a.tsv", "a.txt", "ids"] {
        taken(path, "", &numbered("Ada\nAlan\nGrace\nEdsger\n"));
        taken(path, &numbered("Ada\nAlan\n"), &numbered("Alan\nAda\nGrace\nEdsger\n"));
        taken(path, table, "id\tname\tage\n1\tAda\t36\n2\tAlan\t41\n");
    }
    taken("a.md", "", &format!("# Output\n\nIt prints:\n\n```\n{}```\n", numbered("a\nb\nc\n")));
}

#[test]
fn what_a_tool_put_around_a_text_is_refused() {
    let notice = |cursor| {
        format!("[Showed bytes 0-4 of 9. For the rest, call fetch_full_result with cursor \"{cursor}\"]")
    };
    refused("a.txt", "", &format!("one\n\n{}", notice("Wy…")), "rest of the file");
    refused(
        "a.txt",
        "",
        &format!("one\n{}\ntwo\n", notice("WyJyZWFkX2ZpbGUiLHsicGF0aCI6")),
        "rest of the file",
    );
    refused("a.txt", "", r#"{"content":"one","truncated":true,"cursor":"Wy"}"#, "rest of the file");
    refused("a.txt", "", "one\n\n[... truncated at 4 bytes; full file was 9 bytes ...]", "rest of the file");
    refused(
        "a.txt",
        "",
        "é\n[The encoding, windows-1252, is a guess; `encoding` overrides it.]",
        "Leave it out",
    );
    refused("src/A.txt", "one\n", "==> src/A.txt <==\none\n", "Leave it out");
    taken("manual.md", "", &format!("A page ends so:\n\n{}\n\nPass it on.\n", notice("Wy…")));
    taken("heads.txt", "", "==> a.txt <==\none\n");
}

#[test]
fn escaped_line_breaks_are_told_from_strings() {
    for (path, text) in [
        ("a.md", r"# Plan\n\nIt's done, isn't it?\n\n```sh\nmake\n```\n"),
        ("a.md", r##""# Plan\n\nFirst step\nSecond step""##),
        ("a.py", r#"def f():\n    """Doc."""\n    return 'a'\n"#),
        ("a.json", r#"{\n  \"a\": 1\n}"#),
        ("a.csv", r"a,b\n1,2\n3,4"),
        ("a.txt", r"hello\n"),
        ("a.py", r"try:\n    f()\nexcept Exception as e:\n    print(e)"),
        ("a.md", r#"# T\n\nThe 5" disk\n\nis old\n\nand slow"#),
        ("a.jsonl", r#"{"a":1}\n{"a":2}\n{"a":3}"#),
    ] {
        refused(path, "", text, "escaped twice");
    }
    refused("a.py", "x = 1\ny = 2\nz = 3\n", "x = 1\\ny = 5\nz = 3\n", "escaped twice");
    for (path, text) in [
        ("a.json", r#"{"text": "one\ntwo\nthree\nfour\n"}"#),
        ("a.json", r#""one\ntwo\nthree\n""#),
        ("a.txt", r#"["a\nb", "c\nd\ne"]"#),
        ("a.sh", r"printf 'a\nb\nc\n'"),
        ("a.py", r"print(b'a\nb\nc\n')"),
        ("a.txt", r"C:\new\notes\nina\n"),
        ("a.tex", r"\noindent $\nu \neq \nabla \alpha$ \emph{x} \label{y}"),
        ("a.md", r"Both \n and \n and \n end a line"),
        ("a.properties", r"greeting=one\ntwo\nthree\nfour"),
    ] {
        taken(path, "", text);
    }
    for line in [
        r#"t.replace(/\n\n\n+/g, "");"#,
        r"$\nu_1 + \nu_2 \neq \nu_3$",
        r"<string>One\nTwo\n\nThree</string>",
        r#"printf("%"PRIu32"\n%s\n%s\n%u\n");"#,
    ] {
        taken("a", "one\ntwo\nthree\n", &format!("one\n{line}\nthree\n"));
    }
    taken("a.txt", "key=a\\nb\n", "key=a\\nb\\nc\\nd\n");
}

#[test]
fn text_is_refused_under_a_binary_format() {
    refused("New.XLSX", "", "a,b\n1,2\n", ".csv");
    refused("a.docx", "", "# Lease\n", "write_report");
    for name in ["a.docx", "a.xlsx", "a.pptx"] {
        assert!(
            judge(name, Old::Binary("a document"), "text").unwrap_err().message.contains("edit_document")
        );
    }
    refused("a.pdf", "", "# Lease\n", "write_report");
    refused("a.png", "", "iVBORw0KGgo", "base64");
    assert!(judge("photo", Old::Binary("image/png"), "text").unwrap_err().message.contains("destroy"));
    assert!(judge("a.docx", Old::Binary("a Word document"), "").is_err());
    assert_eq!(judge("a.pdf", Old::Binary("application/pdf"), "%PDF-1.4\n"), Ok(()));
    taken("a.xls", "", "<table><tr><td>1</td></tr></table>");
    taken("a.docx", "", "");
}

use rootbound_kit::Code;
use serde_json::{Value, json};

use crate::testing::{assert_page_reads_little, assert_pages_resume, assert_refused, read};

fn notebook(cells: Value) -> Vec<u8> {
    let metadata = json!({"language_info": {"name": "python"}});
    json!({"cells": cells, "metadata": metadata, "nbformat": 4}).to_string().into()
}

/// What is shown of the one output of a cell.
fn shown(output: Value) -> String {
    let text = read(notebook(json!([{"cell_type": "code", "source": "", "outputs": [output]}]))).unwrap();
    text.strip_prefix("<!-- Cell 1 -->\n\n").unwrap().into()
}

fn result(data: Value) -> String {
    let text = shown(json!({"output_type": "display_data", "data": data}));
    text.strip_prefix("<!-- Output -->\n\n").unwrap().into()
}

#[test]
fn cells_come_with_their_outputs() {
    let file = notebook(json!([
        {"cell_type": "markdown", "source": ["# Plan\n", "\n", "Some *text*."]},
        {"cell_type": "code", "source": "print(1)", "outputs": [{"output_type": "stream", "text": ["1\n"]}]},
    ]));
    let first = "<!-- Cell 1 -->\n\n# Plan\n\nSome *text*.\n";
    let second = "<!-- Cell 2 -->\n\n```python\nprint(1)\n```\n\n<!-- Output -->\n\n```\n1\n```\n";
    assert_eq!(read(file).unwrap(), format!("{first}\n{second}"));
}

#[test]
fn version_3_is_read_too() {
    let cells = json!([
        {"cell_type": "heading", "level": 2, "source": "Plan"},
        {"cell_type": "code", "language": "R", "input": ["1"], "outputs": []},
    ]);
    let file = json!({"nbformat": 3, "worksheets": [{"cells": cells}]}).to_string();
    assert_eq!(read(file.into()).unwrap(), "<!-- Cell 1 -->\n\n## Plan\n\n<!-- Cell 2 -->\n\n```r\n1\n```\n");
}

#[test]
fn no_base64_is_shown() {
    let data = "QUJD".repeat(40);
    assert_eq!(result(json!({"image/png": data, "text/plain": "<Figure 1>"})), "[image: Figure 1]\n");
    let markdown = format!("![a](data:image/png;base64,{data})");
    assert_eq!(result(json!({"text/markdown": markdown})), "![a](data:image/png;base64,…)\n");
}

#[test]
fn html_is_read_where_there_is_no_plain_text() {
    let table = "<table><tr><th>a<tr><td>1</table>";
    assert_eq!(result(json!({"text/html": table})), "| a |\n| --- |\n| 1 |\n");
    assert_eq!(result(json!({"text/html": table, "text/plain": "a 1"})), "```\na 1\n```\n");
    assert_eq!(result(json!({"text/html": "<script>draw()</script>"})), "[interactive or embedded output]\n");
}

#[test]
fn printed_text_is_shown_as_a_terminal_would() {
    let error = json!({"output_type": "error", "ename": "KeyError", "evalue": "x",
        "traceback": ["\u{1B}[0;31mKeyError\u{1B}[0m: x"]});
    assert_eq!(shown(error), "<!-- Error -->\n\n```\nKeyError: x\n```\n");
    assert_eq!(result(json!({"text/plain": "10%\r100%\r\ndone"})), "```\n100%\ndone\n```\n");
}

#[test]
fn printed_text_cannot_end_its_fence() {
    assert_eq!(result(json!({"text/plain": "```\n# Heading"})), "````\n```\n# Heading\n````\n");
}

#[test]
fn other_json_damage_and_deep_nesting_are_refused() {
    assert_refused(br#"{"cells": [1]}"#.into(), Code::NOT_TEXT, "is not a PDF");
    let file = notebook(json!([{"cell_type": "code", "source": "print(1)"}]));
    assert_refused(file[..40].into(), Code::NOT_TEXT, "is damaged");
    let deep = format!(r#"{{"cells": [{{"cell_type": {}{}}}]}}"#, "[".repeat(300), "]".repeat(300));
    assert_refused(deep.into(), Code::TOO_LARGE, "nested over 200");
}

#[test]
fn pages_start_between_cells() {
    let cell = |number| json!({"cell_type": "code", "source": format!("total += {number}  # café")});
    assert_pages_resume(&notebook((0..300).map(cell).collect()));
    assert_page_reads_little(&notebook((0..12_000).map(cell).collect()));

    let with_image =
        |number| json!({"source": format!("line {number} ").repeat(50), "image": "A".repeat(40_000)});
    let worksheet = |first| json!({"cells": (first..first + 15).map(with_image).collect::<Value>()});
    assert_pages_resume(
        json!({"nbformat": 3, "worksheets": [worksheet(0), worksheet(15)]}).to_string().as_bytes(),
    );
}

use rootbound_kit::Code;

use crate::testing::{assert_refused, docx, read};

/// An element with these settings, and arguments that are runs of text.
fn part(name: &str, settings: &str, arguments: &[(&str, &str)]) -> String {
    let arguments = arguments.iter().map(|(name, text)| format!("<{name}><r><t>{text}</t></r></{name}>"));
    format!("<{name}><{name}Pr>{settings}</{name}Pr>{}</{name}>", arguments.collect::<String>())
}

#[test]
fn equations_are_latex() {
    let row = part("mr", "", &[("e", "1"), ("e", "2")]);
    let cases = [
        (part("f", "", &[("num", "1"), ("den", "2")]), r"\frac{1}{2}"),
        (part("f", r#"<type val="noBar"/>"#, &[("num", "n"), ("den", "k")]), r"{n \atop k}"),
        (part("sSubSup", "", &[("e", "ab"), ("sub", "i"), ("sup", "10")]), "{ab}_{i}^{10}"),
        (part("sPre", "", &[("sup", "14"), ("e", "C")]), "{}^{14}C"),
        (part("rad", "", &[("deg", ""), ("e", "2")]), r"\sqrt{2}"),
        (part("rad", "", &[("deg", "3"), ("e", "2")]), r"\sqrt[3]{2}"),
        (part("nary", "", &[("sub", "0"), ("sup", "1"), ("e", "x")]), r"\int_{0}^{1}{x}"),
        (part("nary", r#"<chr val="∑"/>"#, &[("sub", "i"), ("e", "x")]), r"\sum_{i}{x}"),
        (part("func", "", &[("fName", "sin"), ("e", "α")]), r"\sin{α}"),
        (part("limLow", "", &[("e", "lim"), ("lim", "n→∞")]), r"\lim_{n→∞}"),
        (part("acc", "", &[("e", "y")]), r"\hat{y}"),
        (part("bar", r#"<pos val="top"/>"#, &[("e", "3")]), r"\overline{3}"),
        (part("d", "", &[("e", "1"), ("e", "2")]), "(1|2)"),
        (part("d", r#"<begChr val="{"/><endChr val=""/>"#, &[("e", "x")]), r"\left\{x\right."),
        (part("eqArr", "", &[("e", "a&amp;=1"), ("e", "b")]), r"\begin{aligned}a&=1 \\ b\end{aligned}"),
        (format!("<m>{row}{row}</m>"), r"\begin{matrix}1 & 2 \\ 1 & 2\end{matrix}"),
        ("<r><rPr><nor/></rPr><t>5% of $</t></r><del><r><t>old</t></r></del>".into(), r"\text{5\% of \$}"),
        ("<r><rPr><vanish/></rPr><t>x</t></r>".into(), r"\text{[hidden: x]}"),
    ];
    for (math, latex) in cases {
        assert_eq!(
            read(docx(&format!("<p><oMath>{math}</oMath></p>"), &[])).unwrap(),
            format!("${latex}$\n")
        );
    }
}

#[test]
fn displayed_equations_have_a_line_each() {
    let both = part("oMathPara", "", &[("oMath", "a=1"), ("oMath", "b=2")]);
    assert_eq!(read(docx(&format!("<p>{both}</p>"), &[])).unwrap(), "$$a=1$$\n$$b=2$$\n");
    assert_eq!(read(docx(&both, &[])).unwrap(), "$$a=1$$\n$$b=2$$\n");
}

#[test]
fn an_equation_has_a_limit() {
    let long = part("oMath", "", &[("e", &"x".repeat(1 << 20))]);
    assert_refused(docx(&format!("<p>{long}</p>"), &[]), Code::TOO_LARGE, "equation");
}

//! The equations of Word and PowerPoint (OMML) as LaTeX. Symbols such as α and ≤ stay as they are.

use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// About what the commands and braces of one element take.
const ELEMENT_COST: usize = 16;
/// Those that LaTeX has a command for.
const FUNCTIONS: &str = "arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim ln \
    log max min sec sin sinh sup tan tanh";

/// Reads an `oMath` element, which goes between `$`, or an `oMathPara`, whose lines go between `$$`.
pub fn equation(xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<String> {
    let mut reader = Reader { room: limits::EQUATION };
    let (lines, mark) = match element.name() {
        "oMath" => (vec![reader.sequence(xml, element)?], "$"),
        _ => (reader.parts(xml, element)?.arguments.into_iter().map(|part| part.latex).collect(), "$$"),
    };
    let lines = lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    Ok(lines.map(|line| format!("{mark}{line}{mark}")).collect::<Vec<_>>().join("\n"))
}

struct Reader {
    room: Limit,
}

/// What a fraction, a sum or the like is made of.
#[derive(Default)]
struct Parts {
    settings: Vec<Setting>,
    arguments: Vec<Argument>,
}

struct Setting {
    name: String,
    value: String,
}

struct Argument {
    name: String,
    latex: String,
}

impl Reader {
    fn sequence(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<String> {
        let mut latex = String::new();
        while let Some(element) = xml.child(parent)? {
            latex += &self.element(xml, &element)?;
        }
        Ok(latex)
    }

    fn element(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<String> {
        self.room.spend(ELEMENT_COST)?;
        match element.name() {
            "t" => {
                let text = xml.text(element)?;
                self.room.spend(text.len())?;
                Ok(escaped(&text))
            }
            "del" | "moveFrom" | "Fallback" => Ok(String::new()),
            name => Ok(self.parts(xml, element)?.latex(name)),
        }
    }

    fn parts(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<Parts> {
        let mut parts = Parts::default();
        while let Some(child) = xml.child(parent)? {
            if !child.name().ends_with("Pr") {
                self.room.spend(child.name().len())?;
                parts
                    .arguments
                    .push(Argument { name: child.name().into(), latex: self.element(xml, &child)? });
                continue;
            }
            while let Some(setting) = xml.child(&child)? {
                let (name, value) = (setting.name(), setting.attribute("val").unwrap_or_default());
                self.room.spend(ELEMENT_COST + name.len() + value.len())?;
                parts.settings.push(Setting { name: name.into(), value: value.into() });
            }
        }
        Ok(parts)
    }
}

impl Parts {
    fn latex(&self, kind: &str) -> String {
        let base = self.argument("e");
        let scripts = script('_', self.argument("sub")) + &script('^', self.argument("sup"));
        let limit = self.argument("lim");
        match kind {
            "r" => self.run(),
            "f" if self.setting("type") == Some("noBar") => {
                format!("{{{} \\atop {}}}", self.argument("num"), self.argument("den"))
            }
            "f" => format!("\\frac{{{}}}{{{}}}", self.argument("num"), self.argument("den")),
            "sSub" | "sSup" | "sSubSup" => grouped(base) + &scripts,
            "sPre" => format!("{{}}{scripts}{}", grouped(base)),
            "rad" if self.argument("deg").is_empty() => command("sqrt", base),
            "rad" => format!("\\sqrt[{}]{{{base}}}", self.argument("deg")),
            "nary" => format!("{}{scripts}{{{base}}}", operator(self.setting("chr").unwrap_or("∫"))),
            "func" => format!("{}{{{base}}}", function(self.argument("fName"))),
            "limLow" if is_function(base) => function(base) + &script('_', limit),
            "limLow" => format!("\\underset{{{limit}}}{{{base}}}"),
            "limUpp" => format!("\\overset{{{limit}}}{{{base}}}"),
            "acc" => accented(self.setting("chr").unwrap_or("\u{302}"), base),
            "bar" if self.setting("pos") == Some("top") => command("overline", base),
            "bar" => command("underline", base),
            "groupChr" => self.braced(),
            "borderBox" => command("boxed", base),
            "phant" if self.setting("show").is_some() && !self.is_on("show") => command("phantom", base),
            "d" => self.delimited(),
            "m" => format!("\\begin{{matrix}}{}\\end{{matrix}}", self.joined(" \\\\ ")),
            "mr" => self.joined(" & "),
            // In these rows, an ampersand marks where they are aligned.
            "eqArr" => {
                format!("\\begin{{aligned}}{}\\end{{aligned}}", self.joined(" \\\\ ").replace("\\&", "&"))
            }
            _ => self.joined(""),
        }
    }

    fn run(&self) -> String {
        let text = self.joined("");
        match self.setting("scr") {
            _ if text.is_empty() => text,
            _ if self.is_on("vanish") => format!("\\text{{[hidden: {text}]}}"),
            _ if self.is_on("nor") => command("text", &text),
            Some("double-struck") => command("mathbb", &text),
            Some("script") => command("mathcal", &text),
            Some("fraktur") => command("mathfrak", &text),
            _ => text,
        }
    }

    fn delimited(&self) -> String {
        // The separator is repeated, so it must be short.
        let sign = |name, default| {
            escaped(&self.setting(name).unwrap_or(default).chars().take(1).collect::<String>())
        };
        let (open, close) = (sign("begChr", "("), sign("endChr", ")"));
        let content = self.joined(&sign("sepChr", "|"));
        match (&*open, &*close) {
            ("", "") => content,
            ("", _) => format!("\\left.{content}\\right{close}"),
            (_, "") => format!("\\left{open}{content}\\right."),
            _ => format!("{open}{content}{close}"),
        }
    }

    fn braced(&self) -> String {
        let base = self.argument("e");
        match self.setting("chr").unwrap_or("⏟") {
            "⏟" => command("underbrace", base),
            "⏞" => command("overbrace", base),
            sign if self.setting("pos") == Some("top") => format!("\\overset{{{}}}{{{base}}}", escaped(sign)),
            sign => format!("\\underset{{{}}}{{{base}}}", escaped(sign)),
        }
    }

    fn setting(&self, name: &str) -> Option<&str> {
        Some(&self.settings.iter().find(|setting| setting.name == name)?.value)
    }

    fn is_on(&self, name: &str) -> bool {
        matches!(self.setting(name), Some("" | "1" | "on" | "true"))
    }

    fn argument(&self, name: &str) -> &str {
        self.arguments.iter().find(|argument| argument.name == name).map_or("", |argument| &argument.latex)
    }

    fn joined(&self, separator: &str) -> String {
        self.arguments.iter().map(|argument| &*argument.latex).collect::<Vec<_>>().join(separator)
    }
}

fn command(name: &str, argument: &str) -> String {
    format!("\\{name}{{{argument}}}")
}

fn script(sign: char, latex: &str) -> String {
    if latex.is_empty() { String::new() } else { format!("{sign}{{{latex}}}") }
}

fn grouped(latex: &str) -> String {
    if latex.chars().count() == 1 || is_function(latex) { function(latex) } else { format!("{{{latex}}}") }
}

fn is_function(name: &str) -> bool {
    FUNCTIONS.split(' ').any(|function| function == name)
}

fn function(name: &str) -> String {
    if is_function(name) { format!("\\{name}") } else { name.into() }
}

fn operator(sign: &str) -> String {
    let name = match sign {
        "∑" => "sum",
        "∏" => "prod",
        "∐" => "coprod",
        "∫" | "" => "int",
        "∬" => "iint",
        "∭" => "iiint",
        "∮" => "oint",
        "⋃" => "bigcup",
        "⋂" => "bigcap",
        "⋁" => "bigvee",
        "⋀" => "bigwedge",
        _ => return escaped(sign),
    };
    format!("\\{name}")
}

fn accented(accent: &str, base: &str) -> String {
    let name = match accent {
        "\u{300}" => "grave",
        "\u{301}" => "acute",
        "\u{302}" | "^" => "hat",
        "\u{303}" | "~" => "tilde",
        "\u{304}" | "\u{305}" | "¯" | "‾" => "bar",
        "\u{306}" => "breve",
        "\u{307}" | "˙" => "dot",
        "\u{308}" | "¨" => "ddot",
        "\u{30C}" => "check",
        "\u{20D7}" | "→" => "vec",
        _ => return format!("\\overset{{{}}}{{{base}}}", escaped(accent)),
    };
    command(name, base)
}

fn escaped(text: &str) -> String {
    let mut latex = String::new();
    for character in text.chars() {
        match character {
            '\\' => latex += "\\backslash ",
            '^' => latex += "\\hat{}",
            '{' | '}' | '$' | '%' | '#' | '&' | '_' => latex.extend(['\\', character]),
            '\n' | '\r' => latex.push(' '),
            // These are a space without width and the invisible operators.
            '\u{200B}' | '\u{2061}'..='\u{2064}' => {}
            _ => latex.push(character),
        }
    }
    latex
}

//! The fields of one paragraph. A field is an instruction, then a result, and either can hold other fields.
//!
//! No field is followed into the next paragraph, where the rest of its result is read as plain text.

use std::mem::take;

use crate::read::flow::{Format, Line, SymbolFont};
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

/// No instruction that is understood here has more.
const MAX_WORDS: usize = 16;
/// About what the marks of a link take.
const FIELD_COST: usize = 4;

/// The innermost is the last.
#[derive(Default)]
pub struct Fields(Vec<Field>);

#[derive(Default)]
struct Field {
    instruction: String,
    is_in_result: bool,
    /// Whether its result is no text of the document, as within another field's instruction.
    is_silent: bool,
    /// Of the marks that it makes.
    format: Format,
    link: Option<String>,
}

impl Fields {
    pub fn begin(&mut self, format: Format, room: &mut Limit) -> Outcome<()> {
        limits::XML_DEPTH.check(self.0.len())?;
        room.spend(FIELD_COST)?;
        let is_silent = self.0.last().is_some_and(|outer| outer.is_silent || !outer.is_in_result);
        self.0.push(Field { is_silent, format, ..Field::default() });
        Ok(())
    }

    /// Says that the innermost field's value has been written already.
    pub fn drop_result(&mut self) {
        if let Some(field) = self.0.last_mut() {
            field.is_silent = true;
        }
    }

    /// Whether text at this place belongs to [`Self::instruct`], and is not shown.
    pub fn takes_text(&self) -> bool {
        self.0.last().is_some_and(|field| field.is_silent && field.is_in_result)
    }

    pub fn instruct(&mut self, text: &str, room: &mut Limit) -> Outcome<()> {
        if let Some(field) = self.0.iter_mut().rfind(|field| !field.is_in_result) {
            room.spend(text.len())?;
            field.instruction += text;
        }
        Ok(())
    }

    pub fn separate(&mut self, line: &mut Line) {
        let Some(field) = self.0.last_mut().filter(|field| !field.is_in_result) else { return };
        field.is_in_result = true;
        let instruction = take(&mut field.instruction);
        let words = words(&instruction);
        let Some((kind, arguments)) = words.split_first().filter(|_| !field.is_silent) else { return };
        if kind.eq_ignore_ascii_case("HYPERLINK") {
            field.link = link(arguments);
            if field.link.is_some() {
                line.push("[", field.format);
            }
        } else if kind.eq_ignore_ascii_case("SYMBOL")
            && let Some(symbol) = symbol(arguments)
        {
            line.push(&symbol.to_string(), field.format);
            field.is_silent = true;
        }
    }

    pub fn end(&mut self, line: &mut Line) {
        // A field need not have a result.
        self.separate(line);
        if let Some(Field { link: Some(url), format, .. }) = self.0.pop() {
            line.push(&format!("]({url})"), format);
        }
    }

    pub fn finish(&mut self, line: &mut Line) {
        while !self.0.is_empty() {
            self.end(line);
        }
    }
}

/// A phrase in quotation marks is one word.
fn words(instruction: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = instruction.trim_start();
    while !rest.is_empty() && words.len() < MAX_WORDS {
        let (word, after) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => {
                rest.split_at(rest.find(|end: char| end.is_whitespace() || end == '"').unwrap_or(rest.len()))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// The word after a switch such as `\l`.
fn switch<'a>(arguments: &[&'a str], name: &str) -> Option<&'a str> {
    arguments.iter().skip_while(|word| !word.eq_ignore_ascii_case(name)).nth(1).copied()
}

/// A link to a place in the document itself has no target.
fn link(arguments: &[&str]) -> Option<String> {
    let mut words = arguments.iter();
    let url = loop {
        match *words.next()? {
            "\\l" | "\\o" | "\\t" | "\\*" => _ = words.next(),
            "" | "\\h" | "\\m" | "\\n" => {}
            url => break url.replace("\\\\", "\\"),
        }
    };
    Some(switch(arguments, "\\l").map(|anchor| format!("{url}#{anchor}")).unwrap_or(url))
}

fn symbol(arguments: &[&str]) -> Option<char> {
    let code = arguments.first()?;
    let code = code.strip_prefix("0x").map_or_else(|| code.parse(), |hex| u32::from_str_radix(hex, 16));
    let character = char::from_u32(code.ok()?).filter(|character| !character.is_ascii_control())?;
    let font = switch(arguments, "\\f").and_then(SymbolFont::named);
    Some(font.map_or(character, |font| font.shown(character)))
}

//! Text from an agent, on its way to a terminal that it must not control.

use std::io::{IsTerminal, stdout};

use crate::sys;

#[derive(Clone, Copy)]
pub enum Style {
    Bold = 1,
    Faint = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Whether stdout gets colour.
#[derive(Clone, Copy)]
pub struct Painter {
    has_colour: bool,
}

impl Painter {
    pub fn new() -> Self {
        let is_declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { has_colour: stdout().is_terminal() && !is_declined && !is_dumb && sys::enable_colour() }
    }

    pub fn paint(self, style: Style, text: &str) -> String {
        if self.has_colour { format!("\x1b[{}m{text}\x1b[0m", style as u8) } else { text.into() }
    }
}

/// A name as it is, or else in quotes and with escapes.
pub fn printable(name: &str) -> String {
    if name.contains(is_unsafe) || name.starts_with('"') { format!("{name:?}") } else { name.into() }
}

pub fn printable_path(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// A line of a file, with escapes for all but tabs.
pub fn printable_line(line: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in line.utf8_chunks() {
        for character in chunk.valid().chars() {
            if is_unsafe(character) && character != '\t' {
                shown.extend(character.escape_default());
            } else {
                shown.push(character);
            }
        }
        shown += &chunk.invalid().escape_ascii().to_string();
    }
    shown
}

/// JSON itself escapes only the first 32 control characters.
pub fn printable_json(value: &serde_json::Value) -> String {
    let mut shown = String::new();
    for character in value.to_string().chars() {
        if is_unsafe(character) {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Besides control characters, these break lines or change the direction of the text around them.
fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

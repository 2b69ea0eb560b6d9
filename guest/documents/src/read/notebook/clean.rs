//! Takes from a notebook's text what only a browser or a terminal can use.

use crate::read::markdown::Markdown;
use crate::read::problem::Outcome;

const BASE64: &str = ";base64,";
/// Base64 that is wrapped has lines of 64 or 76 characters.
const LEAST_WRAPPED: usize = 60;
const ESCAPE: char = '\u{1B}';
const BELL: char = '\u{7}';
const BACKSPACE: char = '\u{8}';

/// Puts an ellipsis in place of the data in each `data:` URL. What is left must fit the limit on text.
pub fn without_base64(text: String) -> Outcome<String> {
    let mut kept = Markdown::default();
    let mut rest = text.as_str();
    while let Some((before, data)) = rest.split_once(BASE64) {
        rest = after_base64(data);
        kept.push(before)?;
        kept.push(BASE64)?;
        kept.push(if rest.len() < data.len() { "…" } else { "" })?;
    }
    kept.push(rest)?;
    Ok(kept.into_string())
}

/// The text as a terminal would show it: without colours, and with the last state of a progress bar.
pub fn as_displayed(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut line_start = 0;
    let mut has_returned = false;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            ESCAPE => skip_sequence(&mut characters),
            '\r' => has_returned = true,
            BACKSPACE if shown.len() > line_start => _ = shown.pop(),
            '\n' => {
                shown.push('\n');
                line_start = shown.len();
            }
            _ if character.is_control() && character != '\t' => {}
            _ => {
                if std::mem::take(&mut has_returned) {
                    shown.truncate(line_start);
                }
                shown.push(character);
            }
        }
    }
    shown
}

/// A sequence that has no end takes only the rest of its line.
fn skip_sequence(characters: &mut std::str::Chars<'_>) {
    let is_end: fn(char) -> bool = match characters.next() {
        Some('[') => |next| ('@'..='~').contains(&next),
        Some(']') => |next| matches!(next, BELL | '\\'),
        Some('(' | ')') => |_| true,
        _ => return,
    };
    characters.find(|next| is_end(*next) || *next == '\n');
}

fn after_base64(mut text: &str) -> &str {
    let is_data =
        |character: char| character.is_ascii_alphanumeric() || matches!(character, '+' | '/' | '=' | '%');
    let mut is_first = true;
    loop {
        let line = text.trim_start_matches([' ', '\r', '\n']);
        let rest = line.trim_start_matches(is_data);
        let is_long = line.len() - rest.len() >= LEAST_WRAPPED;
        let follows_directly = is_first && line.len() == text.len();
        let ends_the_url = !is_first && rest.starts_with(['"', '\'', ')']);
        if !is_long {
            return if follows_directly || ends_the_url { rest } else { text };
        }
        text = rest;
        is_first = false;
    }
}

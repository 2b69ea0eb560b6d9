//! Takes out of an edit the marks that `read_document` put into the text that it was copied from.

use super::flow::{CELL, EMPHASIS, INLINE, NOTATION, PARAGRAPH, Role, is_space};

const EMPHASIS_MARKS: [&str; 3] = ["**", "*", "`"];
const NOTATION_MARKS: [&str; 5] = ["~~", "<sup>", "</sup>", "<sub>", "</sub>"];
const HIDDEN: &str = "[hidden: ";
const OBJECTS: [&str; 5] = ["[^", "[image", "[chart", "[diagram", "[embedded file"];
/// The furthest that the end of a mark is looked for.
const LONGEST_MARK: usize = 2000;

/// One way to understand an edit.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Reading {
    /// Whether spaces, quotes and hyphens may differ.
    pub is_loose: bool,
    /// Whether emphasis, links and the marks of notes and pictures are Markdown.
    pub has_inline_marks: bool,
    /// Whether a line may start with the mark of a heading, list or quote.
    pub has_line_marks: bool,
    /// Whether `|` divides table cells.
    pub has_cells: bool,
}

/// The text of an edit, with [`PARAGRAPH`] and [`CELL`] for its structure.
#[derive(Default)]
pub struct Plain {
    pub text: String,
    /// The links' targets and the marks of notes, pictures and equations that were taken out.
    pub objects: Vec<String>,
    /// The lines that had the mark of a heading or list.
    pub roles: Vec<(String, Role)>,
    /// The mark that each [`NOTATION`] stands for.
    pub notation: Vec<&'static str>,
}

impl Reading {
    /// From the most literal on.
    pub fn all() -> [Self; 6] {
        let loose = Self { is_loose: true, ..Self::default() };
        let inline = Self { has_inline_marks: true, ..loose };
        [
            Self::default(),
            loose,
            inline,
            Self { has_line_marks: true, ..inline },
            Self { has_cells: true, ..inline },
            Self { has_line_marks: true, has_cells: true, ..inline },
        ]
    }

    /// `text` without its marks. A kind of emphasis counts as a mark only if `old_text` has it. A single line end
    /// becomes `line_end`, and `is_mark` says, by its index, whether a line that starts like a heading or an item is one.
    pub fn plain(
        self,
        text: &str,
        old_text: &str,
        line_end: char,
        is_mark: impl Fn(usize, Role) -> bool,
    ) -> Plain {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let has_stars = old_text.replace("**", "").contains('*');
        let is_used =
            |mark: &&str| *mark == "**" || if *mark == "*" { has_stars } else { old_text.contains(mark) };
        let emphasis: Vec<_> = EMPHASIS_MARKS.into_iter().chain(NOTATION_MARKS).filter(is_used).collect();
        let (mut plain, mut line_ends) = (Plain::default(), 0);
        for (index, mut line) in text.split('\n').enumerate() {
            line_ends += usize::from(index > 0);
            let is_rule = line.contains("---") && line.chars().all(|character| "|-: ".contains(character));
            if line.is_empty() || (self.has_cells && is_rule) {
                continue;
            }
            let marked = line_mark(line).filter(|(role, _)| self.has_line_marks || is_mark(index, *role));
            plain.end_line(line_ends, if marked.is_some() { PARAGRAPH } else { line_end });
            line_ends = 0;
            line = marked.map_or(line, |(_, rest)| rest);
            let start = plain.text.len();
            if self.has_inline_marks {
                plain.push_inline(without_label(line), &emphasis, self, line_end);
            } else {
                plain.text += line;
            }
            plain.roles.extend(marked.map(|(role, _)| (plain.text[start..].replace(INLINE, ""), role)));
        }
        plain.end_line(line_ends, line_end);
        if self.has_cells {
            let cells = plain.text.split(CELL).map(|cell| cell.trim_matches(is_space));
            plain.text = cells.collect::<Vec<_>>().join(&CELL.to_string());
        }
        plain
    }
}

impl Plain {
    fn end_line(&mut self, line_ends: usize, single: char) {
        self.text.extend((line_ends > 0).then_some(if line_ends == 1 { single } else { PARAGRAPH }));
    }

    fn push_mark(&mut self, mark: &'static str) -> usize {
        let is_notation = !EMPHASIS_MARKS.contains(&mark);
        self.text.push(if is_notation { NOTATION } else { EMPHASIS });
        self.notation.extend(is_notation.then_some(mark));
        mark.len()
    }

    fn push_inline(&mut self, mut rest: &str, emphasis: &[&'static str], reading: Reading, line_end: char) {
        // How much of the line is left where the open link's text ends, and the length of its target.
        let mut link = None;
        let mut is_hidden = false;
        while let Some(character) = rest.chars().next() {
            let length = if let Some((_, target)) = link.take_if(|(left, _)| *left >= rest.len()) {
                self.objects.push(rest[..rest.floor_char_boundary(target)].into());
                rest.floor_char_boundary(target)
            } else if let Some(length) = object_length(rest).or_else(|| equation_length(rest)) {
                self.objects.push(rest[..length].into());
                length
            } else if rest.starts_with(if is_hidden { "]" } else { HIDDEN }) {
                is_hidden = !is_hidden;
                self.push_mark(if is_hidden { HIDDEN } else { "]" })
            } else if let Some((text, target)) = link_lengths(rest).filter(|_| link.is_none()) {
                link = Some((rest.len() - text, target));
                1
            } else if let Some(mark) =
                emphasis.iter().find(|mark| rest.starts_with(**mark) && !self.is_product(rest))
            {
                self.push_mark(mark)
            } else {
                let (length, meant) = match character {
                    '\\' if rest.starts_with("\\|") => (2, '|'),
                    '<' if rest.starts_with("<br>") => (4, line_end),
                    '|' if reading.has_cells => (1, CELL),
                    _ => (character.len_utf8(), character),
                };
                self.text.push(meant);
                let starts_line = reading.has_line_marks && (meant == CELL || meant == line_end);
                let marked = starts_line.then(|| line_mark(&rest[length..])).flatten();
                marked.map_or(length, |(_, after)| rest.len() - after.len())
            };
            rest = &rest[length..];
        }
    }

    /// Whether `rest` starts with the star of `2*3` or `a * b`.
    fn is_product(&self, rest: &str) -> bool {
        let around =
            self.text.chars().next_back().zip(rest.strip_prefix('*').and_then(|rest| rest.chars().next()));
        matches!(around, Some((' ', ' ') | ('0'..='9', '0'..='9')))
    }
}

/// The role that the start of `line` gives it, and the rest of the line.
pub fn line_mark(line: &str) -> Option<(Role, &str)> {
    let (mark, rest) = line.trim_start_matches(' ').split_once(' ')?;
    let label = mark.strip_suffix(['.', ')']).unwrap_or_default().trim_start_matches('(');
    let is_all = |text: &str, allowed: &str| !text.is_empty() && text.chars().all(|it| allowed.contains(it));
    let is_number = is_all(label, "0123456789.") && label.split('.').all(|level| level.len() < 4);
    let role = match mark {
        ">" => Role::Body,
        "-" | "*" | "•" => Role::Item,
        _ if is_all(mark, "#") => Role::Heading(mark.len()),
        _ if is_number || is_all(label, "ivx") || matches!(label.as_bytes(), [b'a'..=b'z']) => Role::Item,
        _ => return None,
    };
    Some((role, rest))
}

/// Whether `text` has bold, raised, lowered or struck-out text, or a link, in Markdown.
pub fn has_marks(text: &str) -> bool {
    let is_word = |text: &str| text.starts_with(char::is_alphanumeric) && !text.ends_with(' ');
    let encloses = |mark| {
        let pieces: Vec<_> = text.split(mark).collect();
        pieces.windows(3).any(|three| is_word(three[1]) && !three[0].ends_with(char::is_alphanumeric))
    };
    encloses("**") || encloses("~~") || ["](http", "</sup>", "</sub>"].iter().any(|mark| text.contains(mark))
}

fn near(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_MARK)]
}

fn object_length(text: &str) -> Option<usize> {
    OBJECTS.iter().find(|start| text.starts_with(**start))?;
    near(text).find(']').map(|end| end + 1).filter(|end| !text[*end..].starts_with('('))
}

/// A dollar sign that a digit or a space follows is one of money.
fn equation_length(text: &str) -> Option<usize> {
    let fence = ["$$", "$"].into_iter().find(|fence| text.starts_with(fence))?;
    let (equation, _) = near(&text[fence.len()..]).split_once(fence)?;
    let is_money =
        equation.starts_with(|first: char| first.is_ascii_digit() || first == ' ') || equation.ends_with(' ');
    (!is_money).then_some(equation.len() + 2 * fence.len())
}

/// The text of a note or comment, if `line` is one.
fn without_label(line: &str) -> &str {
    let label = line.starts_with("[^").then(|| object_length(line)).flatten();
    let Some(text) = label.and_then(|length| line[length..].strip_prefix(": ")) else { return line };
    text.split_once(": ").filter(|_| line.starts_with("[^comment")).map_or(text, |(_author, text)| text)
}

/// For text that starts with a link, the lengths of `[text` and of `](target)`.
fn link_lengths(text: &str) -> Option<(usize, usize)> {
    let mut depth = 0;
    let closes = |character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth < 0
    };
    let end = near(text.strip_prefix('[')?).find(closes)? + 1;
    Some((end, near(text[end..].strip_prefix("](")?).find(')')? + 3))
}

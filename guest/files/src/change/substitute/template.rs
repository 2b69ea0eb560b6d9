//! A replacement with `$1` and `${name}` in it. The regex crate would put nothing for an unknown name.

use rootbound_kit::{Error, Result, excerpt};

use crate::find::Matcher;

pub struct Template<'a>(Vec<Part<'a>>);

enum Part<'a> {
    Text(&'a str),
    Group(usize),
}

impl<'a> Template<'a> {
    pub fn literal(text: &'a str) -> Self {
        Self(vec![Part::Text(text)])
    }

    pub fn parse(mut rest: &'a str, matcher: &Matcher) -> Result<Self> {
        refuse_backreference(rest, matcher)?;
        refuse_foreign_groups(rest)?;
        let mut parts = Vec::new();
        while let Some((text, after)) = rest.split_once('$') {
            parts.push(Part::Text(text));
            let Some((name, after_name)) = name(after) else {
                parts.push(Part::Text("$"));
                rest = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            let written = &rest[text.len()..rest.len() - after_name.len()];
            parts.push(Part::Group(matcher.group(name).ok_or_else(|| unknown(written, name))?));
            rest = after_name;
        }
        parts.push(Part::Text(rest));
        Ok(Self(parts))
    }

    pub fn has_groups(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Group(_)))
    }

    /// Its own line breaks become `line_end`. It stops early once it is longer than `most`.
    pub fn expand<'t>(&self, group: impl Fn(usize) -> &'t [u8], line_end: &str, most: usize) -> Vec<u8> {
        let mut expanded = Vec::new();
        for part in &self.0 {
            match part {
                _ if expanded.len() > most => break,
                Part::Text(text) if line_end == "\n" => expanded.extend(text.as_bytes()),
                Part::Text(text) => {
                    expanded.extend(text.replace("\r\n", "\n").replace('\n', line_end).as_bytes())
                }
                Part::Group(index) => expanded.extend(group(*index)),
            }
        }
        expanded
    }
}

/// The name at the start of `text`, which follows a dollar sign, and what comes after it.
fn name(text: &str) -> Option<(&str, &str)> {
    if let Some(braced) = text.strip_prefix('{') {
        return braced.split_once('}');
    }
    let end = text.find(|next: char| !next.is_ascii_alphanumeric() && next != '_').unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn unknown(written: &str, name: &str) -> Error {
    let letters = name.trim_start_matches(|first: char| first.is_ascii_digit());
    let advice = match &name[..name.len() - letters.len()] {
        number if !number.is_empty() && !letters.is_empty() => {
            format!("Write ${{{number}}} to end the number.")
        }
        _ => "Write $$ for a dollar sign, or set `literal`.".into(),
    };
    Error::invalid(format!(
        "`replacement` has {}, but the pattern has no such group. {advice}",
        excerpt(written)
    ))
}

/// These are Python's and JavaScript's ways to name a group.
fn refuse_foreign_groups(template: &str) -> Result<()> {
    let unescaped = template.replace("$$", "");
    match ["\\g<", "$<", "$&"].iter().find(|start| unescaped.contains(**start)) {
        Some(start) => Err(Error::invalid(format!(
            "`replacement` has {start}. Write ${{name}} for a group, $0 for the whole match, or $$ for a dollar sign."
        ))),
        None => Ok(()),
    }
}

/// Whoever writes `\1` as in sed does not want those two characters in every file.
fn refuse_backreference(template: &str, matcher: &Matcher) -> Result<()> {
    let mut numbers =
        template.split("\\\\").flat_map(|part| part.split('\\').skip(1)).filter_map(|rest| rest.get(..1));
    match numbers.find(|digit| *digit != "0" && digit.parse::<u8>().is_ok() && matcher.group(digit).is_some())
    {
        Some(digit) => {
            Err(Error::invalid(format!("`replacement` has \\{digit}. Write ${{{digit}}} for that group.")))
        }
        None => Ok(()),
    }
}

//! A remark such as `# ... the rest stays as it is ...`, in place of the text that it speaks of.

use super::{Change, Slip};

const LONGEST_REMARK: usize = 200;
#[rustfmt::skip]
const COMMENT_STARTS: &[&str] = &[
    "#", "//", "/*", "{/*", "<!--", "--", ";", "%", "\"\"\"", "'''", "' ", "! ", "{#", "<%#", "{-", "REM ", "rem ", ":: ",
];
/// What can stand around a remark.
const MARKS: &str = " \t#/*<>!-;%\"'_()[]{}:";

/// Words for the text that is left out.
const REST: &[&str] =
    &["rest", "remaining", "remainder", "existing", "previous", "original", "everything else"];
/// Words that can come before those.
const LEADING: &[&str] = &["the", "all", "your", "keep"];
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "code", "file", "content", "contents", "function", "functions", "method", "methods", "class", "implementation",
    "document", "text", "imports", "tests", "sections", "config", "configuration", "here", "remains",
];
/// Words that say that it has not changed, or is not shown.
#[rustfmt::skip]
const KEPT: &[&str] = &[
    "unchanged", "unmodified", "untouched", "the same", "as before", "as above", "as is", "as it is", "as it was",
    "as they are", "as they were", "no changes", "omitted", "elided", "truncated", "snip", "not shown", "brevity",
    "goes here", "go here",
];

enum Likeness {
    /// It could as well be an ordinary comment.
    Weak,
    Strong,
    /// It is strong, and starts with dots.
    Certain,
}

pub fn find<'a>(change: &Change<'a>) -> Option<Slip<'a>> {
    let lost: usize = change.lost.values().sum();
    if lost == 0 {
        return None;
    }
    let lost_bytes: usize = change.lost.iter().map(|(line, count)| line.len() * count).sum();
    let judged = change.added_lines().map(|line| (line.trim(), likeness(line.trim(), change.ending)));
    let (remarks, text): (Vec<_>, Vec<_>) = judged.partition(|(_, likeness)| likeness.is_some());
    let added_bytes: usize = text.iter().map(|(line, _)| line.len()).sum();

    let shrinks = lost_bytes > added_bytes + 20;
    let (line, _) = remarks.into_iter().find(|(_, likeness)| match likeness {
        Some(Likeness::Certain) => shrinks || lost >= 2,
        Some(Likeness::Strong) => shrinks,
        _ => lost >= 8 && lost_bytes > 2 * added_bytes,
    })?;
    let lines = if lost == 1 { "1 line".into() } else { format!("{lost} lines") };
    let why = format!(
        "looks like a placeholder, and {lines} of the file would be lost. Write out all that should stay, or change \
         only a part with edit_file."
    );
    Some(Slip { line, why })
}

fn likeness(line: &str, ending: &str) -> Option<Likeness> {
    if line.len() > LONGEST_REMARK {
        return None;
    }
    let (remark, is_set_apart) = remark(line)?;
    let remark = remark.trim_start_matches("REM ").trim_start_matches("rem ").replace('…', "...");
    let remark = remark.trim_matches(|character| MARKS.contains(character));
    let (opens, closes) = (remark.starts_with("..."), remark.ends_with("..."));
    let lowered = remark.to_lowercase();
    let words: Vec<_> = lowered
        .split(|next: char| !next.is_alphanumeric() && next != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let has = |words: &[&str], phrases: &[&str]| {
        let spaced = format!(" {} ", words.join(" "));
        phrases.iter().any(|phrase| spaced.contains(&format!(" {phrase} ")))
    };
    if words.is_empty() {
        // To Python and YAML, three bare dots are code.
        let is_code = !is_set_apart && matches!(ending, "py" | "pyi" | "yaml" | "yml");
        return (opens && !is_code && (is_set_apart || line.trim_matches(['.', '…']).is_empty()))
            .then_some(Likeness::Weak);
    }
    let is_kept = has(&words, KEPT);
    let mut subject = words.iter().skip_while(|word| LEADING.contains(word));
    let starts_with_rest = subject.next().is_some_and(|word| REST.contains(word) || *word == "everything");
    let names_other_parts = has(&words, &["other", "more"]) && has(&words, PARTS);
    let count = usize::from(words[0].parse::<u32>().is_ok() || words[0] == "and");
    let subject_words = &words[..words.len().min(count + 1)];
    let is_heading = line.starts_with('#') && matches!(ending, "md" | "mdx") && !(opens || closes || is_kept);
    let is_marked = is_set_apart || (opens && closes);
    let is_strong = if !is_marked {
        // This may be a spread such as `...rest`, or a doctest's next line.
        remark.starts_with("... ") && is_kept
    } else if opens || closes {
        is_kept || starts_with_rest || names_other_parts || (opens && has(subject_words, &["more", "other"]))
    } else {
        let is_filler = |word: &&str| [REST, PARTS, LEADING, &["of"]].iter().any(|list| list.contains(word));
        let is_just_a_part = starts_with_rest && words.len() > 1 && words.iter().all(is_filler);
        (starts_with_rest && is_kept && words.len() <= 10) || is_just_a_part || has(&words, &["for brevity"])
    };
    if is_strong && !is_heading && words.len() <= 16 {
        return Some(if opens { Likeness::Certain } else { Likeness::Strong });
    }
    let is_short = words.len() <= 8 || (words.len() <= 16 && names_other_parts);
    // Dots on both sides mean the same in any language.
    ((opens && closes) || (is_set_apart && is_short && (opens || is_kept))).then_some(Likeness::Weak)
}

/// The part of a line that could be a remark, and whether a comment's mark or brackets set it apart.
fn remark(line: &str) -> Option<(&str, bool)> {
    let inner = line.trim_matches(['*', '_', '>', '-', ' ']);
    let has_brackets = matches!(inner.as_bytes(), [b'(', .., b')'] | [b'[', .., b']'])
        || (line.starts_with('<') && line.ends_with('>') && !line.contains('/'));
    let is_code = inner.contains(['"', '=']) || (inner.contains(',') && inner.contains("..."));
    let is_sentence = ["The rest of the ", "Rest of the "].iter().any(|start| inner.starts_with(start));
    let starts_a_comment = |text: &str| COMMENT_STARTS.iter().any(|start| text.starts_with(start));
    let is_dots_and_comment =
        line.strip_prefix("... ").is_some_and(|rest| starts_a_comment(rest.trim_start()));
    if (has_brackets && !is_code) || is_sentence || starts_a_comment(line) || is_dots_and_comment {
        return Some((line, true));
    }
    let after_code =
        [" // ", " # ", "/* ", "<!-- "].iter().find_map(|start| Some((&line[line.find(start)?..], true)));
    after_code.or_else(|| (inner.starts_with("...") || inner.starts_with('…')).then_some((inner, false)))
}

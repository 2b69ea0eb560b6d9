//! What other tools and clients call the arguments.

use super::{Param, Type};
use crate::{Error, excerpt};

/// One of our names, and others that have just that meaning in a tool which takes it.
#[rustfmt::skip]
const SYNONYMS: &[(&str, &[&str])] = &[
    ("path", &[
        "file_path", "filepath", "file", "filename", "file_name", "target_file", "absolute_path", "relative_path",
        "dir", "dir_path", "directory", "directory_path", "target_directory", "folder",
    ]),
    ("paths", &["file_paths", "files", "path", "file_path"]),
    ("content", &["contents", "text", "file_text"]),
    ("patch", &["input", "diff", "patch_text", "unified_diff"]),
    ("replacement", &["replace", "repl", "replace_with"]),
    ("source", &["src", "from", "source_path", "old_path"]),
    ("destination", &["dest", "dst", "to", "target", "destination_path", "new_path"]),
    ("old_text", &["old_string", "old_str", "old", "search"]),
    ("new_text", &["new_string", "new_str", "new", "replace"]),
    ("start_line", &["line_start", "from_line", "first_line"]),
    ("end_line", &["line_end", "to_line", "last_line"]),
    ("max_lines", &["limit", "head", "line_count", "num_lines", "n_lines"]),
    ("max_results", &["limit", "head_limit", "max_matches"]),
    ("depth", &["max_depth"]),
    ("glob", &["globs", "include", "include_pattern", "file_pattern", "glob_pattern"]),
    ("pattern", &["patterns", "query", "regex", "glob", "glob_pattern"]),
    ("ignore_case", &["case_insensitive", "_i"]),
    ("literal", &["fixed_strings"]),
    ("multiline", &["multi_line"]),
    ("context", &["context_lines", "_c"]),
    ("output", &["output_mode"]),
    ("include_ignored", &["no_ignore"]),
];

/// One of our names, others that are near it but differ or are ambiguous, and how to use ours.
#[rustfmt::skip]
const NEAR: &[(&str, &[&str], &str)] = &[
    ("start_line", &["offset", "start", "view_range", "line_range", "range", "lines"], "counted from 1, with `max_lines`"),
    ("max_lines", &["length", "count", "end"], "with `start_line`"),
    ("mode", &["overwrite"], "which is \"create\" to keep an existing file, or \"overwrite\""),
    ("depth", &["recursive"], "such as 3"),
    ("ignore_case", &["case_sensitive"], "which is its opposite"),
    ("literal", &["is_regex", "is_regexp", "use_regex"], "which is its opposite"),
    ("context", &["_a", "_b", "before", "after", "before_context", "after_context"], "which is for both sides"),
    ("glob", &["type", "file_type", "extension"], "such as *.py"),
    ("glob", &["exclude", "exclude_pattern", "exclude_patterns", "ignore"], "with ! in front"),
    ("pattern", &["exclude", "exclude_pattern", "exclude_patterns", "ignore"], "as a list in which ! leaves files out"),
    ("include_ignored", &["respect_git_ignore", "respect_gitignore"], "which is its opposite"),
    ("edits", &["expected_replacements", "count", "diff", "patch"], "each with old_text, new_text and replace_all"),
];

/// Clients add these to every call for their own use. None says anything about the files.
#[rustfmt::skip]
const CLIENTS_OWN: &[&str] = &[
    "wait_for_previous", "tool_call_id", "task_progress", "security_context", "security_risk", "requires_approval",
    "request_heartbeat", "session_id", "chat_input", "explanation", "description", "instruction", "intent", "reason",
    "reasoning", "thought",
];

/// The parameter that `given` means, if there is one.
pub fn find<'p>(params: &'p [Param], given: &str) -> Option<&'p Param> {
    let name = snake_case(given);
    let synonyms = SYNONYMS.iter().filter(|(_, others)| others.contains(&name.as_str()));
    named(params, &name).or_else(|| synonyms.into_iter().find_map(|(ours, _)| named(params, ours)))
}

/// `-n` asks a search for line numbers, which it always gives.
pub fn is_clients_own(given: &str) -> bool {
    given.starts_with('_') || given == "-n" || CLIENTS_OWN.contains(&snake_case(given).as_str())
}

pub fn unknown(params: &[Param], given: &str) -> Error {
    let name = snake_case(given);
    let is_choice = |param: &&Param| matches!(param.kind, Type::Choice(choices) if choices.contains(&given));
    let near = NEAR
        .iter()
        .find(|(ours, others, _)| others.contains(&name.as_str()) && named(params, ours).is_some());
    let hint = match (params.iter().find(is_choice), near) {
        (_, Some((ours, _, how))) => format!(" Use `{ours}`, {how}."),
        (Some(param), None) => format!(" Use `{}`: \"{given}\", or another of its choices.", param.name),
        (None, None) => suggestion(given, params.iter().map(|param| param.name)),
    };
    Error::invalid(format!(
        "there is no argument {}.{hint} The arguments are {}.",
        excerpt(given),
        listed(params)
    ))
}

/// A sentence that names the known name nearest to `given`, or nothing if none is near.
pub fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> String {
    let given = &given[..given.floor_char_boundary(64)];
    known
        .map(|name| (strsim::jaro_winkler(given, name), name))
        .filter(|(similarity, _)| *similarity > 0.8)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map_or_else(String::new, |(_, name)| format!(" Did you mean `{name}`?"))
}

pub fn listed(params: &[Param]) -> String {
    params.iter().filter(|param| param.is_listed).map(|param| param.name).collect::<Vec<_>>().join(", ")
}

fn named<'p>(params: &'p [Param], name: &str) -> Option<&'p Param> {
    params.iter().find(|param| param.name == name)
}

/// From camelCase, PascalCase or kebab-case. A flag such as `-C` becomes `_c`.
fn snake_case(given: &str) -> String {
    let mut name = String::new();
    let mut is_in_word = false;
    for character in given.chars().take(64) {
        if character.is_ascii_uppercase() && is_in_word {
            name.push('_');
        }
        name.push(if character == '-' { '_' } else { character.to_ascii_lowercase() });
        is_in_word = character.is_ascii_lowercase();
    }
    name
}

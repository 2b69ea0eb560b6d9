//! `${NAME}` and `${NAME:-default}`, as the Render harness fills them in. `\${NAME}` stays as it is.

use std::env::VarError;

/// The error completes a sentence about the setting.
pub fn expand(text: &str) -> Result<String, String> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, inner, after)) = next_variable(rest) {
        match before.strip_suffix('\\') {
            Some(before) => expanded.extend([before, "${", inner, "}"]),
            None => expanded.extend([before, &value(inner)?]),
        }
        rest = after;
    }
    Ok(expanded + rest)
}

/// The text that [`expand`] turns into `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut rest = text;
    while let Some((before, inner, after)) = next_variable(rest) {
        escaped.extend([before, "\\${", inner, "}"]);
        rest = after;
    }
    escaped + rest
}

/// What comes before the first variable, what is in its braces, and what comes after it.
fn next_variable(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices("${").find_map(|(start, _)| {
        let (inner, after) = text[start + 2..].split_once('}').filter(|(inner, _)| is_variable(inner))?;
        Some((&text[..start], inner, after))
    })
}

fn split_default(inner: &str) -> (&str, Option<&str>) {
    inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)))
}

fn is_variable(inner: &str) -> bool {
    let (name, _) = split_default(inner);
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

fn value(inner: &str) -> Result<String, String> {
    let (name, default) = split_default(inner);
    match std::env::var(name) {
        // `/tenants/${TENANT}` would otherwise grant every tenant's folder.
        Ok(value) if value.is_empty() && default != Some("") => {
            Err(format!("uses ${{{name}}}, which is empty. Set it, or write ${{{name}:-}} if that is meant"))
        }
        Ok(value) => Ok(value),
        Err(VarError::NotUnicode(_)) => Err(format!("uses ${{{name}}}, which is not UTF-8")),
        Err(VarError::NotPresent) => default.map(String::from).ok_or_else(|| {
            format!("uses ${{{name}}}, which is not set. Set it, or write ${{{name}:-DEFAULT}}")
        }),
    }
}

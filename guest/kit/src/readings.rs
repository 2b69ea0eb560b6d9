//! What a caller may mean by a glob: a list of several, or names that have brackets in them.

/// The globs in `pattern`. If it reads as a list, a file that has the whole of it as its name counts too.
pub fn items(pattern: &str) -> Vec<String> {
    let mut items = as_list(pattern).unwrap_or_default();
    if !pattern.is_empty() && (items.is_empty() || !pattern.contains('!')) {
        items.push(pattern);
    }
    // Windows' separator, where it cannot be an escape.
    let has_separator = |item: &&&str| {
        item.split('\\')
            .skip(1)
            .any(|rest| rest.starts_with(|next: char| next.is_alphanumeric() || next == '*'))
    };
    let with_slashes: Vec<_> =
        items.iter().filter(has_separator).map(|item| item.replace('\\', "/")).collect();
    items.into_iter().map(String::from).chain(with_slashes).collect()
}

/// The glob as it is, and as it is if `[id]` or `{{name}}` in it are plain names.
pub fn of(glob: &str) -> Vec<String> {
    let encloses =
        |open: char, close: char| glob.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
    let mut readings = vec![glob.to_owned()];
    if glob.contains('\\') {
        return readings;
    }
    if encloses('[', ']') {
        readings.push(escape(glob, "[]"));
    }
    if encloses('{', '}') {
        readings.push(escape(glob, "[]{}"));
    }
    readings
}

/// The items, if `pattern` reads as a list. The commoner a separator is in names, the more each item
/// must look like a whole glob.
fn as_list(pattern: &str) -> Option<Vec<&str>> {
    let split_into = |separators: &[char], is_item: fn(&str) -> bool| {
        let items = split(pattern, separators);
        let is_list = items.len() > 1 && items.iter().all(|item| is_item(item)) && !is_pointless(&items);
        is_list.then_some(items)
    };
    split_into(&[',', '\n', ';', '|', ' '], |item| item.contains('*') && ends_a_name(item))
        .or_else(|| split_into(&[',', '\n', ';', '|'], |item| item.contains('*')))
        .or_else(|| split_into(&[',', '\n'], |item| item.contains(['*', '.']) || item.ends_with('/')))
}

fn ends_a_name(item: &str) -> bool {
    let has_extension = item.rsplit_once('.').is_some_and(|(_, extension)| !extension.starts_with('*'));
    has_extension || item.starts_with('!') || item.ends_with("/**")
}

/// Nobody lists a glob for everything beside another, as `*, final*` would, except to leave files out.
fn is_pointless(items: &[&str]) -> bool {
    let is_everything = |item: &str| item.chars().all(|character| "*/".contains(character));
    let wanted: Vec<_> = items.iter().filter(|item| !item.starts_with('!')).collect();
    let leaves_all_out = items.iter().filter_map(|item| item.strip_prefix('!')).any(is_everything);
    leaves_all_out || (wanted.len() > 1 && wanted.iter().any(|item| is_everything(item)))
}

/// Splits at the separators that are in no braces or brackets.
fn split<'a>(pattern: &'a str, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0_i32;
    let is_separator = |character: char| {
        depth += i32::from("{[".contains(character)) - i32::from("}]".contains(character));
        depth == 0 && separators.contains(&character)
    };
    pattern.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect()
}

fn escape(glob: &str, special: &str) -> String {
    let mut escaped = String::new();
    for character in glob.chars() {
        if special.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

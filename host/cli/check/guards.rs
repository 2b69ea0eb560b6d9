//! The built-in guards, and what they cover in the granted folders.

use rootbound::internal::{
    BACKUP_ENDINGS, IGNORE_FILES, NOT_SECRETS, RUN_UNASKED, SECRETS, SECRETS_UNLESS_SOURCE,
};

const MAX_LISTED: usize = 20;
const WIDTH: usize = 100;

pub fn describe(as_json: bool) -> Vec<String> {
    let lists = [
        ("secrets, hidden:", SECRETS),
        ("also, unless they are source code:", SECRETS_UNLESS_SOURCE),
        ("also with the endings:", BACKUP_ENDINGS),
        ("but not:", NOT_SECRETS),
        ("files that run unasked, read-only:", RUN_UNASKED),
        ("ignore files, which hide what they list:", IGNORE_FILES),
    ];
    let mut lines = Vec::new();
    for (title, patterns) in lists {
        let mut line = title.to_owned();
        for pattern in patterns {
            if !as_json && line.len() + pattern.len() >= WIDTH {
                lines.push(std::mem::replace(&mut line, " ".into()));
            }
            line += &format!(" {pattern}");
        }
        lines.push(line);
    }
    lines
}

/// The first of `lines`, and how many more there are.
pub fn shortened(lines: &[String]) -> Vec<String> {
    let more = lines.len().checked_sub(MAX_LISTED).filter(|more| *more > 0);
    lines.iter().take(MAX_LISTED).cloned().chain(more.map(|more| format!("and {more} more"))).collect()
}

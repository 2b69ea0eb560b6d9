//! The words for a change to many files, which stay few however many there are.

const MAX_LISTED: usize = 40;

pub fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

/// A line for each of the first `files`, and one for the rest.
pub fn listed<T>(files: &[T], describe: impl Fn(&T) -> String) -> String {
    let mut text: String = files.iter().take(MAX_LISTED).map(|file| describe(file) + "\n").collect();
    if let Some(more @ 1..) = files.len().checked_sub(MAX_LISTED) {
        text += &format!("({})\n", counted(more as u64, "more file", "more files"));
    }
    text
}

//! A short view of a line that may be megabytes long.

/// The most of a line that a result shows, in bytes.
const WIDTH: usize = 500;
/// How much of that comes before the place of interest.
const LEAD: usize = 150;

/// `line` without its line end, or the part around `focus` with `…` where it was cut.
pub fn window(line: &[u8], focus: usize) -> String {
    let line = line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line));
    let boundary = |at: usize| {
        let starts_character = |at: &usize| line.get(*at).is_none_or(|byte| byte & 0xC0 != 0x80);
        (at.saturating_sub(3)..=at).rev().find(starts_character).unwrap_or(at)
    };
    let start = focus.saturating_sub(LEAD).min(line.len().saturating_sub(WIDTH));
    let (start, end) = (boundary(start), boundary(line.len().min(start + WIDTH)));
    let dots = |cut| if cut { "…" } else { "" };
    let text =
        [dots(start > 0), &String::from_utf8_lossy(&line[start..end]), dots(end < line.len())].concat();
    // To some readers a lone CR starts a new line, which could then pose as a result.
    if text.contains('\r') { text.replace('\r', "␍") } else { text }
}

#[cfg(test)]
mod tests {
    use super::window;

    #[test]
    fn a_long_line_shows_the_place_and_splits_no_character() {
        let line = format!("{0}needle{0}\r\n", "€".repeat(1000));
        let shown = window(line.as_bytes(), 3000);
        assert!(shown.starts_with("…€") && shown.contains("needle") && shown.ends_with("€…"), "{shown}");
        assert!(shown.len() < 520 && !shown.contains('\u{FFFD}'));
        assert_eq!(window(b"short\r\n", 4), "short");
    }
}

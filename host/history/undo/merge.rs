//! Takes one change out of a text that has been changed again since: a three-way merge by lines.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use gix_imara_diff::{Algorithm, Diff, Hunk, InternedInput};

use crate::history::api::Overlap;

/// Comparing two unrelated texts of this many lines takes seconds.
const MAX_MERGED: usize = 500_000;
/// A conflict shows so many overlaps, each with so many lines of a side.
const MAX_OVERLAPS: usize = 3;
const MAX_LINES: usize = 8;
const MAX_LINE: usize = 200;

/// How a text is stored. What a text gives no sign of is `None`.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    /// With whether there is a byte order mark.
    encoding: Option<(&'static Encoding, bool)>,
    line_end: Option<&'static str>,
}

const MIXED: &str = "";

/// Returns `now` without the change from `before` to `after`. There are no overlaps in the error if these are no texts.
pub fn take_back(before: &[u8], after: &[u8], now: &[u8]) -> Result<Vec<u8>, Vec<Overlap>> {
    let [Some(before), Some(after), Some(now)] = [before, after, now].map(decode) else {
        return Err(Vec::new());
    };
    let forms = [before.1, after.1, now.1];
    let line_end = merged(forms.map(|form| form.line_end))
        .filter(|_| forms.iter().all(|form| form.line_end != Some(MIXED)));
    let [before, after, now] = [before, after, now].map(|(text, form)| match line_end.and(form.line_end) {
        Some(own) => text.replace(own, "\n"),
        None => text,
    });
    let [before, after, now] =
        [&before, &after, &now].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if before.len().max(after.len()).max(now.len()) > MAX_MERGED {
        return Err(Vec::new());
    }
    let text = merge_lines(&after, [&now, &before])?;
    let text = line_end.map_or(text.clone(), |line_end| text.replace('\n', line_end));
    encode(&text, merged(forms.map(|form| form.encoding))).ok_or_else(Vec::new)
}

/// Returns `now` without the lines that were `added` at `start`, if they are still there. To a merge, lines that were
/// appended after them would be an overlap.
pub fn take_back_append(added: &[u8], start: usize, now: &[u8]) -> Option<Vec<u8>> {
    let rest =
        now.get(start..)?.strip_prefix(added).filter(|rest| rest.is_empty() || added.ends_with(b"\n"))?;
    Some([&now[..start], rest].concat())
}

/// Applies the changes that each of two `sides` has made to `base`. As in git, changes that touch are an overlap, unless
/// they come to the same.
fn merge_lines(base: &[&str], sides: [&[&str]; 2]) -> Result<String, Vec<Overlap>> {
    let mut hunks: Vec<_> =
        (0..2).flat_map(|side| diff(base, sides[side]).into_iter().map(move |hunk| (side, hunk))).collect();
    hunks.sort_by_key(|(_, hunk)| hunk.before.start);
    let mut hunks = hunks.into_iter().peekable();
    let (mut text, mut overlaps, mut done) = (String::new(), Vec::new(), 0);
    // How many more lines each side has than the base, up to where the merge has come.
    let mut shifts = [0_isize; 2];
    while let Some(start) = hunks.peek().map(|(_, hunk)| hunk.before.start as usize) {
        let (mut end, mut has_changed, starts) =
            (start, [false; 2], shifts.map(|shift| start.wrapping_add_signed(shift)));
        while let Some((side, hunk)) = hunks.next_if(|(_, hunk)| hunk.before.start as usize <= end) {
            end = end.max(hunk.before.end as usize);
            (has_changed[side], shifts[side]) = (true, hunk.after.end as isize - hunk.before.end as isize);
        }
        let [now, undone] =
            [0, 1].map(|side| &sides[side][starts[side]..end.wrapping_add_signed(shifts[side])]);
        if has_changed == [true; 2] && now != undone && overlaps.len() < MAX_OVERLAPS {
            overlaps.push(Overlap { line: starts[0] as u64 + 1, now: excerpt(now), undone: excerpt(undone) });
        }
        text.extend(base[done..start].iter().chain(if has_changed[0] { now } else { undone }).copied());
        done = end;
    }
    if overlaps.is_empty() { Ok(text + &base[done..].concat()) } else { Err(overlaps) }
}

/// Among repeated lines, this library places a change where git does.
fn diff(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().collect()
}

/// The file keeps its present form, unless the call that is taken back gave it that.
fn merged<T: Copy + PartialEq>([before, after, now]: [Option<T>; 3]) -> Option<T> {
    if now == after { before.or(now) } else { now.or(before) }.or(after)
}

fn decode(bytes: &[u8]) -> Option<(String, Form)> {
    // Any bytes can be read as Windows-1252 and written back, so that stands for every legacy encoding.
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..])?;
    let [pairs, feeds, returns] = ["\r\n", "\n", "\r"].map(|end| text.matches(end).count());
    let line_end = match (feeds, returns) {
        (0, 0) => None,
        (_, 0) => Some("\n"),
        (0, _) => Some("\r"),
        _ if pairs == feeds && pairs == returns => Some("\r\n"),
        _ => Some(MIXED),
    };
    let form = Form { encoding: (!bytes.is_ascii()).then_some((encoding, mark > 0)), line_end };
    (!text.contains('\0')).then(|| (text.into(), form))
}

fn encode(text: &str, encoding: Option<(&'static Encoding, bool)>) -> Option<Vec<u8>> {
    let (encoding, has_mark) = encoding.unwrap_or((UTF_8, false));
    let text = if has_mark { &format!("\u{FEFF}{text}") } else { text };
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Some(text.encode_utf16().flat_map(to_bytes).collect());
    }
    let (bytes, _, has_replacements) = encoding.encode(text);
    (!has_replacements).then(|| bytes.into())
}

fn excerpt(lines: &[&str]) -> Vec<String> {
    let cut = |(number, line): (usize, &str)| match line.trim_end_matches(['\n', '\r']) {
        _ if number == MAX_LINES => "…".into(),
        line if line.len() > MAX_LINE => format!("{}…", &line[..line.floor_char_boundary(MAX_LINE)]),
        line => line.into(),
    };
    lines.iter().copied().take(MAX_LINES + 1).enumerate().map(cut).collect()
}

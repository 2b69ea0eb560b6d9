//! A diff for the page. Every file is named, and as many are read as fit one answer; the page asks for others as they
//! come into view.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rootbound::{Diff, FileDiff, PathChange, internal};
use serde::Deserialize;
use serde_json::{Value, json};

use super::hunks::Hunks;
use super::text::{self, Text};

/// An answer reads no further file once it has this many bytes of content, or has been reading this long.
const BUDGET_BYTES: usize = 4 << 20;
const BUDGET_TIME: Duration = Duration::from_millis(400);

/// The bytes and lines of one file's diff that are sent unasked, and that a browser can draw at all.
const USUAL: (usize, usize) = (200 << 10, 1500);
const MOST: (usize, usize) = (4 << 20, 30_000);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    /// Only these files, by their latest names.
    paths: Option<HashSet<String>>,
    #[serde(default)]
    is_large: bool,
    /// Whether all unchanged lines come too.
    #[serde(default)]
    is_whole: bool,
}

pub fn describe(mut diff: Diff, wanted: &Wanted) -> Value {
    diff.only_versions();
    let is_asked =
        |change: &PathChange| wanted.paths.as_ref().is_none_or(|paths| paths.contains(name(change)));
    let (mut files, mut bytes, mut first_read) = (Vec::new(), 0, None::<Instant>);
    // A file that others changed between the calls has several parts, which are read all or none.
    let mut read = HashSet::new();
    loop {
        let has_room = bytes < BUDGET_BYTES && first_read.is_none_or(|first| first.elapsed() < BUDGET_TIME);
        let Some(file) = diff.next_reading(|change| {
            if has_room && is_asked(change) {
                first_read.get_or_insert_with(Instant::now);
                read.insert(name(change).to_owned());
            }
            read.contains(name(change))
        }) else {
            break;
        };
        if !is_asked(&file.change) {
            continue;
        }
        let mut json = internal::change_as_json(&file.change);
        if read.contains(name(&file.change)) {
            json["content"] = content(&file, wanted, &mut bytes);
            json["modes"] = json!(file.modes);
        }
        files.push(json);
    }
    Value::from_iter([("files", Value::from(files)), ("warnings", diff.warnings().into())])
}

fn name(change: &PathChange) -> &str {
    change.to.as_ref().unwrap_or(&change.path)
}

/// Adds about the size of its answer to `bytes`.
fn content(file: &FileDiff, wanted: &Wanted, bytes: &mut usize) -> Value {
    if !file.is_complete {
        return json!({"kind": "missing"});
    }
    let versions = file.versions.each_ref().map(Option::as_deref);
    if versions[0].unwrap_or_default() == versions[1].unwrap_or_default() {
        return json!({"kind": "same"});
    }
    let texts = versions.map(|version| version.map(Text::decode));
    if texts.iter().flatten().any(Option::is_none) {
        // A side that is text must be readable, even if the other is not.
        let side = |(version, text): (Option<&[u8]>, &Option<Option<Text>>)| {
            let version = version?;
            let image = text::image_type(version).filter(|_| matches!(text, Some(None)));
            let image = image.map(|kind| format!("data:{kind};base64,{}", STANDARD.encode(version)));
            *bytes += image.as_ref().map_or(0, String::len);
            Some(json!({"size": version.len(), "image": image, "isText": matches!(text, Some(Some(_)))}))
        };
        let sides: Vec<_> = versions.into_iter().zip(&texts).map(side).collect();
        let has_text = texts.iter().flatten().any(Option::is_some);
        let text = has_text.then(|| lines(texts.map(Option::flatten), file, wanted, bytes));
        return json!({"kind": "binary", "sides": sides, "text": text});
    }
    lines(texts.map(Option::flatten), file, wanted, bytes)
}

fn lines(mut texts: [Option<Text>; 2], file: &FileDiff, wanted: &Wanted, bytes: &mut usize) -> Value {
    let has_crlf = text::strip_shared_returns(&mut texts);
    let [old, new] = texts.each_ref().map(|text| text.as_ref().map_or("", |text| &text.content));
    let hunks = Hunks::new(old, new, wanted.is_whole);
    let (size, count) = hunks.size();
    let fits = |(most_bytes, most_lines)| size <= most_bytes && count <= most_lines;
    let is_sent = fits(if wanted.is_large { MOST } else { USUAL });
    let mut json = json!({
        "kind": "text",
        "added": hunks.added,
        "removed": hunks.removed,
        "oldLines": hunks.old_lines(),
        "canShow": fits(MOST),
        "isDocument": file.is_document,
        "hasCrlf": has_crlf,
        "encodings": texts.each_ref().map(|text| text.as_ref().map(|text| &text.encoding)),
    });
    if is_sent {
        *bytes += size;
        json["hunks"] = hunks.to_json();
    }
    json
}

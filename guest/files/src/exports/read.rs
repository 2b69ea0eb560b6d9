use rootbound_kit::{Code, Room, decode_token, encode_token, remarks};

use super::{Error, Files, Pairs, answer};
use crate::find::{self, Documents, Flow, Globs, Hit, Outcome, Report, Scope};
use crate::fs::{self, Contents};
use crate::read::{self, Range, Reading};
use crate::text::{Codec, Format};
use crate::wit::exports::rootbound::files::read::{
    Chunk, Details, Entry, Guest, Kind, Line, Location, Metadata, PackedChunk, PageEnd, Query, Root,
    TextDetails, TextRange,
};

/// How many entries, paths or lines one call returns.
const PAGE: usize = 1000;

impl Guest for Files {
    fn roots(settings: Pairs) -> Vec<Root> {
        answer(&settings, |_, roots| Ok(roots.all().iter().map(root).collect())).unwrap_or_default()
    }

    fn locate(settings: Pairs, path: String) -> Result<Location, Error> {
        answer(&settings, |_, roots| {
            roots.locate(&path).map(|place| Location { root: root(place.root), path: place.shown() })
        })
    }

    fn stat(settings: Pairs, path: String) -> Result<Metadata, Error> {
        let stat = answer(&settings, |_, roots| roots.locate(&path)?.stat())?;
        let modified = stat.data_modification_timestamp;
        let modified =
            modified.and_then(|at| at.seconds.checked_mul(1_000_000_000)?.checked_add(at.nanoseconds.into()));
        Ok(Metadata { kind: kind(fs::Kind::of(&stat)), size: stat.size, modified })
    }

    fn inspect(settings: Pairs, path: String) -> Result<Details, Error> {
        let details = answer(&settings, |_, roots| read::inspect(&roots.locate(&path)?.open_file()?))?;
        let text = match details.format {
            Format::Binary(_) => None,
            Format::Text(text) => Some(TextDetails {
                lines: details.lines,
                encoding: text.codec.name().into(),
                guessed: text.guessed,
                line_ends: details.line_ends.into(),
            }),
        };
        Ok(Details { hash: details.hash, text })
    }

    fn read_bytes(settings: Pairs, path: String, offset: u64, length: u64) -> Result<Chunk, Error> {
        answer(&settings, |settings, roots| {
            let length = length.min(settings.max_bytes as u64) as usize;
            let mut bytes = roots.locate(&path)?.open_file()?.read(offset, length + 1)?;
            let end = bytes.len() <= length;
            bytes.truncate(length);
            Ok(Chunk { bytes, end })
        })
    }

    fn read_packed(settings: Pairs, path: String, offset: u64, length: u64) -> Result<PackedChunk, Error> {
        let Chunk { mut bytes, end } = Self::read_bytes(settings, path, offset, length)?;
        let length = bytes.len();
        bytes.resize(length.next_multiple_of(size_of::<u64>()), 0);
        let words = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        Ok(PackedChunk { words, length: length as u32, end })
    }

    fn read_text(
        settings: Pairs,
        path: String,
        range: TextRange,
        resume: Option<String>,
    ) -> Result<(String, PageEnd), Error> {
        let TextRange { start_line, max_lines, tail, encoding } = range;

        answer(&settings, |settings, roots| {
            let encoding = Codec::named(encoding.as_deref())?;
            let range = Range { start_line, max_lines, tail, line_numbers: false, encoding };
            range.check()?;
            let file = roots.locate(&path)?.open_file()?;
            match read::read(&file, &range, Room::of_bytes(settings.max_bytes), position(resume)?)? {
                Reading::Binary(binary) => {
                    Err(file.error(Code::NOT_TEXT, &binary.refusal(&file, file.stat()?.size)))
                }
                Reading::Text(page) => {
                    let resume = page.next.map(|(_, position)| encode_token(&position));
                    Ok((page.text, PageEnd { resume, note: page.note }))
                }
            }
        })
    }

    fn list_dir(
        settings: Pairs,
        path: String,
        depth: u32,
        include_ignored: bool,
        resume: Option<String>,
    ) -> Result<(Vec<Entry>, PageEnd), Error> {
        answer(&settings, |_, roots| {
            let (mut entries, scope) = (Vec::new(), Scope::new(depth.max(1).into(), include_ignored));
            let outcome = find::list(roots, &path, scope, position(resume)?.as_ref(), &mut |entry| {
                add(&mut entries, Entry { name: entry.name.into(), kind: kind(entry.kind), size: entry.size })
            })?;
            Ok((entries, page_end(&outcome, None)))
        })
    }

    fn glob(
        settings: Pairs,
        path: String,
        pattern: String,
        include_ignored: bool,
        resume: Option<String>,
    ) -> Result<(Vec<String>, PageEnd), Error> {
        answer(&settings, |_, roots| {
            let (mut paths, resume) = (Vec::new(), position(resume)?);
            let mut sink = |path: &str| add(&mut paths, path.to_owned());
            let globs = Globs { path: &path, patterns: &[&pattern], include_ignored };
            let outcome = find::glob(roots, &globs, resume.as_ref(), &mut sink)?;
            Ok((paths, page_end(&outcome, None)))
        })
    }

    fn grep(
        settings: Pairs,
        path: String,
        query: Query,
        resume: Option<String>,
    ) -> Result<(Vec<Line>, PageEnd), Error> {
        let glob = query.glob.as_deref().filter(|glob| !glob.is_empty());
        let query = find::Query {
            path: &path,
            pattern: &query.pattern,
            globs: glob.as_slice(),
            literal: query.literal,
            ignore_case: query.ignore_case,
            multiline: query.multiline,
            context: query.context.into(),
            include_ignored: query.include_ignored,
            encoding: None,
            report: Report::Lines,
            documents: Documents::Unavailable,
        };
        answer(&settings, |_, roots| {
            let mut lines = Vec::new();
            let (outcome, guess) =
                find::grep(roots, &query, position(resume)?.as_ref(), &mut |hit| match hit {
                    Hit::Line { path, number, text, is_match } => {
                        add(&mut lines, Line { path: path.into(), number, text, is_match })
                    }
                    Hit::File { .. } => Flow::Go,
                })?;
            Ok((lines, page_end(&outcome, guess)))
        })
    }
}

fn root(root: &fs::Root) -> Root {
    Root { name: root.name.clone(), writable: root.writable() }
}

fn kind(kind: fs::Kind) -> Kind {
    match kind {
        fs::Kind::File => Kind::File,
        fs::Kind::Directory => Kind::Directory,
        fs::Kind::Link => Kind::Link,
        fs::Kind::Other => Kind::Other,
    }
}

fn position<P: serde::de::DeserializeOwned>(resume: Option<String>) -> rootbound_kit::Result<Option<P>> {
    resume.as_deref().map(decode_token).transpose()
}

fn add<T>(page: &mut Vec<T>, item: T) -> Flow {
    if page.len() == PAGE {
        return Flow::Stop;
    }
    page.push(item);
    Flow::Go
}

fn page_end(outcome: &Outcome, remark: Option<String>) -> PageEnd {
    PageEnd {
        resume: outcome.next.as_ref().map(encode_token),
        note: remarks([remark, outcome.skipped.note()]),
    }
}

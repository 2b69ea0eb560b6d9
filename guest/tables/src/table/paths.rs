//! The files that a table's name stands for.

use rootbound_kit::{Code, Error, Result, excerpt};

use crate::tree::{Tree, gather};

const MAX_FILES: usize = 10_000;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Default)]
pub struct Paths<'a> {
    pub paths: Vec<String>,
    /// What follows `#`: a sheet, or a key in JSON.
    pub part: Option<&'a str>,
    pub is_glob: bool,
    pub notes: Vec<String>,
}

/// A file that has the very name wins, whatever signs are in it.
pub fn find<'a>(tree: &dyn Tree, name: &'a str) -> Result<Paths<'a>> {
    let splits = name.match_indices('#').take(8).map(|(at, _)| (&name[..at], Some(&name[at + 1..])));
    let splits: Vec<_> = [(name, None)].into_iter().chain(splits).collect();
    if let Some((path, part)) = splits.iter().find(|(path, _)| tree.stat(path).is_ok()) {
        return Ok(Paths { paths: vec![(*path).into()], part: *part, ..Paths::default() });
    }
    let names_a_file = |(path, part): &&(&str, Option<&str>)| {
        part.is_some() && path.rsplit('/').next().is_some_and(|name| name.contains(['.', '*']))
    };
    let (pattern, part) = *splits.iter().find(names_a_file).unwrap_or(&splits[0]);
    let Some(wildcard) = pattern.find(WILDCARDS) else {
        return Ok(Paths { paths: vec![pattern.into()], part, ..Paths::default() });
    };
    let (folder, rest) = pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
    // Without a slash, the pattern would match at any depth.
    let (folder, rest) = (if folder.is_empty() { "." } else { folder }, format!("./{rest}"));
    let Some((paths, notes)) = gather(MAX_FILES, |resume| tree.glob(folder, &rest, resume))? else {
        let message = format!("{} matches over 10,000 files. Narrow it.", excerpt(pattern));
        return Err(Error::new(Code::TOO_LARGE, message));
    };
    if paths.is_empty() {
        let message = format!(
            "no file matches {}. `**/` matches folders at any depth. {}",
            excerpt(pattern),
            notes.join(" ")
        );
        return Err(Error::new(Code::NOT_FOUND, message.trim_end()));
    }
    Ok(Paths { paths, part, is_glob: true, notes })
}

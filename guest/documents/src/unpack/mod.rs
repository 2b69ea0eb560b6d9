//! The `unpack` tool: the files of an archive, written all or none.
//!
//! Everything is expanded and checked first. One write then makes it all, so the grant's rules, guards and quota
//! hold as for any other.

mod filter;
mod source;
mod summary;
#[cfg(test)]
mod tests;
mod tree;

use std::io::Read;

use rootbound_kit::unread::Unread;
use rootbound_kit::{
    Call, Code, Effect, Error, OneOrMore, Page, Record, Result, Tool, arguments, excerpt, remarks,
};

use self::filter::Filter;
use self::source::Pieces;
use self::tree::Tree;
use crate::Env;
use crate::archive::{Archive, Format};
use crate::files::{Files, Location, NewFile, Old};
use crate::read::problem::{Outcome, Problem};

arguments! {
    struct Arguments<'a> {
        path: &'a str,
        destination: &'a str,
        glob: Option<OneOrMore<'a>>,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "unpack",
    description: "Extract a ZIP, tar, tar.gz or gz file into a folder, replacing nothing. Use glob for only some files.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: false, idempotent: false },
    run,
};

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, destination, glob } = call.arguments();
    let files = &*env.files;
    let filter = Filter::new(&glob.map(|globs| globs.0).unwrap_or_default())?;
    let mut source = Pieces::open(files, path)?;
    // The destination is judged as the caller spelt it, and before any work is done.
    files.write(vec![NewFile { path: destination.into(), content: None, old: Old::Nothing }], true)?;
    let folder = files.locate(destination)?;

    let tree = collect(&mut source, path, &filter);
    source.finish()?;
    let tree = tree.map_err(|problem| refusal(&problem, path))?;
    let (summary, omissions) = (summary::of(&tree, &folder.path), summary::omissions(&tree));
    let note = files.write(new_files(files, &folder, tree)?, false).map_err(unwritten)?;
    Ok(Page::new(summary).with_note(remarks([omissions, note])))
}

/// Adds the way out to a refusal of the write.
fn unwritten(error: Error) -> Error {
    let message = if let Some((cause, _)) = error.message.rsplit_once(" already exists.") {
        let advice = "Choose another `destination`, or leave the file out with `glob`.";
        format!("{cause} already exists. Nothing was unpacked. {advice}")
    } else if error.code == Code::DENIED || error.code == Code::READ_ONLY {
        format!("{} Nothing was unpacked; `glob` can leave the entry out.", error.message)
    } else {
        return error;
    };
    Error::new(error.code, message)
}

fn collect(source: &mut Pieces<'_>, path: &str, filter: &Filter) -> Outcome<Tree> {
    let unread = Unread::of_start(source.head());
    let mut archive = match Archive::open(source) {
        Err(Problem::Unknown) => {
            return Err(unread
                .filter(|unread| unread.save_as == "ZIP")
                .map_or(Problem::Unknown, Problem::from));
        }
        archive => archive?,
    };
    let format = archive.format;
    let mut tree = Tree::new(format != Format::Zip);
    archive.walk(0, &mut |entry, content: &mut dyn Read| {
        let name = if format == Format::Gz { &name_within_gz(path) } else { &entry.name };
        tree.add(name, entry, filter, content)
    })?;
    if !tree.has_match && !filter.is_empty() {
        let predicate = "has no file that `glob` matches. Use read_document to list it.";
        return Err(Problem::Refused(Code::NO_MATCH, predicate.into()));
    }
    tree.check_folders()?;
    Ok(tree)
}

/// As with `gunzip`, the name in the file's header does not count.
fn name_within_gz(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    match name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) {
        Some((stem, ending)) if ending.eq_ignore_ascii_case("gz") => stem.into(),
        Some((stem, ending)) if ending.eq_ignore_ascii_case("svgz") => format!("{stem}.svg"),
        _ => name.into(),
    }
}

fn refusal(problem: &Problem, path: &str) -> Error {
    let mut error = problem.about(path);
    error.message = match problem {
        Problem::Unknown => format!("{} is not a ZIP, tar, tar.gz or gz file.", excerpt(path)),
        _ => format!("Nothing was unpacked, because {}", error.message),
    };
    error
}

fn new_files(files: &dyn Files, folder: &Location, tree: Tree) -> Result<Vec<NewFile>> {
    // After `./`, a name is taken as it is written, and not as a slip for another.
    let start = match &*folder.path {
        path if path == "." || path.starts_with('/') => path.into(),
        path => format!("./{path}"),
    };
    let has_mounts = files.roots().len() > 1;
    let mut new_files = Vec::new();
    for (name, content) in tree.into_leaves() {
        let path = format!("{start}/{name}");
        if has_mounts && files.locate(&path)?.root.name != folder.root.name {
            let cause = format!("the entry {} would land in another mount", excerpt(&name));
            let message = format!("Nothing was unpacked, because {cause}. Choose another `destination`.");
            return Err(Error::new(Code::OUTSIDE_ROOT, message));
        }
        new_files.push(NewFile { path, content, old: Old::Nothing });
    }
    if new_files.is_empty() {
        new_files.push(NewFile { path: start, content: None, old: Old::Nothing });
    }
    Ok(new_files)
}

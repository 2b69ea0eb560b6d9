//! An Office file's archive, and the parts that an edit has changed in it.

use std::collections::BTreeMap;
use std::io::{BufWriter, Cursor, Write};
use std::ops::Range;

use rootbound_kit::{Code, Error};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::tree::{MALFORMED, Node, Tree};
use super::{Failure, Outcome, limits, markup, refuse};
use crate::read::compound;
use crate::read::content::Content;
use crate::read::package::{Package, Relationships, resolve};
use crate::read::problem::Problem;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Docx,
    Pptx,
    Xlsx,
}

pub struct Archive<'a> {
    pub format: Format,
    /// The name of the main part.
    pub main: String,
    pub package: Package<'a>,
    file: &'a Content<'a>,
    /// By the index of the entry: an archive that holds just its new version, or none to remove it.
    changed: BTreeMap<usize, Option<Vec<u8>>>,
}

/// Compresses a new version of a part while it is made, so that a large sheet is held only once.
pub struct Patch<'a> {
    source: &'a str,
    /// How much of the source has been dealt with.
    done: usize,
    /// The first replacement starts it.
    writer: Option<BufWriter<ZipWriter<Cursor<Vec<u8>>>>>,
}

impl<'a> Archive<'a> {
    pub fn open(file: &'a Content<'a>) -> Outcome<Self> {
        let head = file.up_to(0, compound::SIGNATURE.len())?;
        if *head == *compound::SIGNATURE && matches!(compound::workbook(file), Err(Problem::Encrypted)) {
            return Err(Problem::Encrypted.into());
        }
        if !head.starts_with(b"PK\x03\x04") {
            return Err(Problem::Unknown.into());
        }
        let mut package = Package::open(file)?;
        package.require_readable()?;
        let parts = package.relationships("")?;
        let main = parts.first("officeDocument").filter(|main| !main.ends_with(".bin"));
        let main = main.ok_or(Problem::Unknown)?.to_owned();
        let format = match &*package.root_name(&main)? {
            "document" => Format::Docx,
            "presentation" => Format::Pptx,
            "workbook" => Format::Xlsx,
            _ => return Err(Problem::Unknown.into()),
        };
        if let Some(origin) = parts.first("origin")
            && package.relationships(origin)?.first("signature").is_some()
        {
            return refuse(
                "it is digitally signed, and an edit would void the signature. Ask for an unsigned copy.",
            );
        }
        Ok(Self { format, main, package, file, changed: BTreeMap::new() })
    }

    /// The part as it was before the edit.
    pub fn read(&mut self, part: &str) -> Outcome<String> {
        let index = self.package.index(part)?;
        limits::PART.check(self.package.entry(index)?.size.try_into().unwrap_or(usize::MAX))?;
        Ok(self.package.read(part)?)
    }

    /// The parts of one kind that `related` names and the archive has.
    pub fn present(&self, related: &Relationships, kind: &str) -> Vec<String> {
        let mut parts: Vec<_> =
            related.all(kind).filter(|part| self.package.has(part)).map(String::from).collect();
        parts.sort();
        parts.dedup();
        parts
    }

    /// Whether any part is in a folder with this name.
    pub fn has_folder(&mut self, name: &str) -> bool {
        let is_in_it = |path: &str| path.split('/').rev().skip(1).any(|folder| folder == name);
        (0..self.package.entry_count())
            .any(|index| self.package.entry(index).is_ok_and(|entry| is_in_it(&entry.name)))
    }

    pub fn put(&mut self, part: &str, mut patch: Patch<'_>) -> Outcome<()> {
        if patch.writer.is_some() {
            patch.replace(patch.source.len()..patch.source.len(), "")?;
        }
        let Some(writer) = patch.writer else { return Ok(()) };
        let mut packed = writer.into_inner().map_err(unpacked)?.finish().map_err(unpacked)?.into_inner();
        packed.shrink_to_fit();
        self.changed.insert(self.package.index(part)?, Some(packed));
        Ok(())
    }

    /// Removes a part that the main one refers to, with its relationship and its content type.
    pub fn remove(&mut self, part: &str) -> Outcome<()> {
        let index = self.package.index(part)?;
        self.changed.insert(index, None);
        let main = self.main.clone();
        let (folder, name) = main.rsplit_once('/').unwrap_or(("", &main));
        let relationships = resolve(folder, &format!("_rels/{name}.rels"));
        for (list, key) in [(&*relationships, "Target"), ("[Content_Types].xml", "PartName")] {
            let source = self.read(list)?;
            let (tree, mut patch) = (Tree::parse(&source)?, Patch::new(&source));
            let names_it = |item: &Node<'_>| {
                item.attribute(key)
                    .is_some_and(|name| self.package.index(&resolve(folder, &name)) == Ok(index))
            };
            for item in tree.root(&source).children().filter(names_it) {
                patch.replace(item.range(), "")?;
            }
            self.put(list, patch)?;
        }
        Ok(())
    }

    /// The new file, if any part has changed.
    pub fn finish(self) -> Outcome<Option<Vec<u8>>> {
        (!self.changed.is_empty()).then(|| self.pack().map_err(unpacked)).transpose()
    }

    fn pack(&self) -> ZipResult<Vec<u8>> {
        let mut old = ZipArchive::new(self.file.reader())?;
        // Growing by doubling would hold the file three times over.
        let mut size = self.file.len() + old.len() * 64;
        for (index, packed) in &self.changed {
            let replaced = old.by_index_raw(*index)?.compressed_size() as usize;
            size = size.saturating_sub(replaced) + packed.as_ref().map_or(0, Vec::len);
        }
        let mut new = ZipWriter::new(Cursor::new(Vec::with_capacity(size)));
        new.set_raw_comment(old.comment().into())?;
        // Entries can share their bytes, and each copy would count.
        let mut room = self.file.len() as u64;
        for index in 0..old.len() {
            let entry = old.by_index_raw(index)?;
            room = room
                .checked_sub(entry.compressed_size())
                .ok_or(std::io::Error::other("its entries overlap"))?;
            match self.changed.get(&index) {
                None => new.raw_copy_file(entry)?,
                Some(None) => {}
                Some(Some(packed)) => {
                    new.raw_copy_file_rename(
                        ZipArchive::new(Cursor::new(packed))?.by_index_raw(0)?,
                        entry.name(),
                    )?;
                }
            }
        }
        Ok(new.finish()?.into_inner())
    }
}

impl<'a> Patch<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, done: 0, writer: None }
    }

    /// Replacements must come in the order of the source.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> Outcome<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
                archive.start_file("part", SimpleFileOptions::default()).map_err(unpacked)?;
                if let Some((length, declaration)) = declaration_for_utf_8(self.source) {
                    archive.write_all(declaration.as_bytes()).map_err(unpacked)?;
                    self.done = length;
                }
                self.writer.insert(BufWriter::new(archive))
            }
        };
        for text in [self.source.get(self.done..range.start).ok_or(MALFORMED)?, new] {
            writer.write_all(text.as_bytes()).map_err(unpacked)?;
        }
        self.done = range.end;
        Ok(())
    }

    pub fn insert(&mut self, at: usize, new: &str) -> Outcome<()> {
        self.replace(at..at, new)
    }
}

/// The length of a declaration that names another encoding, and its replacement.
fn declaration_for_utf_8(source: &str) -> Option<(usize, String)> {
    let declaration = source.split_inclusive('>').next().filter(|first| first.starts_with("<?xml "))?;
    let is_other = !markup::attribute(declaration, "encoding")?.eq_ignore_ascii_case("UTF-8");
    is_other.then(|| (declaration.len(), markup::with(declaration, "encoding", "UTF-8")))
}

/// Refuses a file in which `setting` holds the password that changing it takes.
pub fn check_write_protection(setting: Option<Node<'_>>) -> Outcome<()> {
    let names = ["hash", "hashValue", "hashData", "password", "reservationPassword"];
    if setting.is_some_and(|setting| names.iter().any(|name| setting.attribute(name).is_some())) {
        return refuse("it is write-protected with a password. Ask for a copy without the protection.");
    }
    Ok(())
}

fn unpacked(error: impl std::fmt::Display) -> Failure {
    Error::new(Code::IO, format!("its archive could not be written: {error}")).into()
}

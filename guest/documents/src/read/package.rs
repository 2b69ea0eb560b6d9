//! The ZIP archive of a DOCX or XLSX file, and the relationships between its parts.
//!
//! Part names are only ever keys into the archive. An external target is text and is not followed.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use memchr::memmem;
use zip::ZipArchive;
use zip::result::ZipError;

use super::limits::{self, Limit};
use super::problem::{Outcome, Problem};
use super::xml::Xml;

const BROKEN: Problem = Problem::Damaged("its archive is broken or cut short");
pub const MISSING: Problem = Problem::Damaged("a part of it is missing");

pub struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// Every read counts, because many relationships can name one part.
    expansion: Limit,
}

/// By their ids.
#[derive(Default)]
pub struct Relationships(BTreeMap<String, Relationship>);

struct Relationship {
    /// The last word of its type, such as `styles`.
    kind: String,
    /// A part's name, or for a hyperlink its URL.
    target: String,
}

impl<'a> Package<'a> {
    pub fn open(bytes: &'a [u8]) -> Outcome<Self> {
        // Opening loads every entry and tries every directory, so both are counted before.
        let records = |signature| memmem::find_iter(bytes, signature).count();
        limits::ARCHIVE_ENTRIES.check(records(b"PK\x01\x02") + records(b"PK\x05\x06"))?;
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|_| BROKEN)?;
        let mut declared = limits::ARCHIVE;
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index).map_err(|_| BROKEN)?;
            if entry.encrypted() {
                return Err(Problem::Encrypted);
            }
            declared.spend(entry.size().try_into().unwrap_or(usize::MAX))?;
        }
        Ok(Self { archive, expansion: limits::ARCHIVE })
    }

    pub fn read(&mut self, part: &str) -> Outcome<String> {
        self.read_within(part, limits::ARCHIVE)
    }

    pub fn read_definitions(&mut self, part: &str) -> Outcome<String> {
        self.read_within(part, limits::DEFINITIONS)
    }

    fn read_within(&mut self, part: &str, limit: Limit) -> Outcome<String> {
        let mut entry = self.archive.by_name(part).map_err(|error| match error {
            ZipError::FileNotFound => MISSING,
            _ => BROKEN,
        })?;
        let size = entry.size() as usize;
        limit.check(size)?;
        self.expansion.spend(size)?;
        // An entry can hold more than it declares. The read after its end verifies the checksum.
        let mut bytes = vec![0; size];
        if entry.read_exact(&mut bytes).is_err() || !matches!(entry.read(&mut [0]), Ok(0)) {
            return Err(BROKEN);
        }
        String::from_utf8(bytes).map_err(|_| Problem::Damaged("its XML is not UTF-8"))
    }

    /// The relationships of `part`, or with `""` those of the package.
    pub fn relationships(&mut self, part: &str) -> Outcome<Relationships> {
        let (folder, name) = part.rsplit_once('/').unwrap_or(("", part));
        let source = match self.read_definitions(&resolve(folder, &format!("_rels/{name}.rels"))) {
            Err(MISSING) => return Ok(Relationships::default()),
            source => source?,
        };
        let (mut xml, root) = Xml::open(&source)?;
        let (mut found, mut room) = (BTreeMap::new(), limits::DEFINITIONS);
        while let Some(element) = xml.child(&root)? {
            let [id, kind, target] =
                ["Id", "Type", "Target"].map(|name| element.attribute(name).unwrap_or_default());
            let kind = kind.rsplit('/').next().unwrap_or_default().to_owned();
            let target = if kind == "hyperlink" { target.into() } else { resolve(folder, &target) };
            room.spend(target.len())?;
            found.insert(id.into(), Relationship { kind, target });
        }
        Ok(Relationships(found))
    }
}

impl Relationships {
    pub fn target(&self, id: &str) -> Option<&str> {
        Some(&self.0.get(id)?.target)
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.0.values().filter(move |found| found.kind == kind).map(|found| &*found.target)
    }

    pub fn first(&self, kind: &str) -> Option<&str> {
        self.all(kind).next()
    }
}

fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with('/') { "" } else { folder };
    let mut names = Vec::new();
    for name in folder.split('/').chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}

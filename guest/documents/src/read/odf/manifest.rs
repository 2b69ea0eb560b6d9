//! The list of a package's parts.

use std::collections::BTreeMap;

use super::CONTENT;
use crate::read::package::Package;
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::Xml;

pub const MANIFEST: &str = "META-INF/manifest.xml";

#[derive(Clone, Copy)]
pub enum Object {
    Chart,
    Formula,
}

#[derive(Default)]
pub struct Manifest {
    pub is_encrypted: bool,
    /// By the name of its folder.
    pub objects: BTreeMap<String, Object>,
}

impl Manifest {
    /// The text can be read without a manifest, so a missing or damaged one counts as empty.
    pub fn read(package: &mut Package<'_>) -> Outcome<Self> {
        match package.read_definitions(MANIFEST).and_then(|source| Self::parse(&source)) {
            Err(Problem::Damaged(_)) => Ok(Self::default()),
            outcome => outcome,
        }
    }

    fn parse(source: &str) -> Outcome<Self> {
        let mut manifest = Self::default();
        let (mut xml, root) = Xml::open(source)?;
        while let Some(entry) = xml.child(&root)? {
            let path = entry.attribute("full-path").unwrap_or_default();
            if path == CONTENT {
                manifest.is_encrypted = xml.child_if(&entry, "encryption-data")?.is_some();
            }
            let object = match entry.attribute("media-type").unwrap_or_default().rsplit('.').next() {
                Some("chart") => Object::Chart,
                Some("formula") => Object::Formula,
                _ => continue,
            };
            manifest.objects.insert(path.trim_end_matches('/').into(), object);
        }
        Ok(manifest)
    }
}

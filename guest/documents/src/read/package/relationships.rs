//! The relationships between the parts of a DOCX, XLSX or PPTX file. An external target is text and is not
//! followed.

use std::collections::BTreeMap;

use super::{MISSING, Package};
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::Xml;

/// By their ids.
#[derive(Default)]
pub struct Relationships(BTreeMap<String, Relationship>);

struct Relationship {
    /// The last word of its type, such as `styles`.
    kind: String,
    /// A part's name, or for a hyperlink its URL.
    target: String,
}

impl Package<'_> {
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

/// The name of the part that `target` stands for, seen from `folder`.
pub fn resolve(folder: &str, target: &str) -> String {
    let folder = if target.starts_with(['/', '\\']) { "" } else { folder };
    let mut names = Vec::new();
    for name in folder.split('/').chain(target.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}

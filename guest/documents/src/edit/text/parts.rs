//! The parts of a document or presentation that hold its text.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::flow::{Flow, Role};
use super::fold::Folded;
use super::properties::Ids;
use super::walk;
use crate::edit::archive::{Archive, Format, Patch, check_write_protection};
use crate::edit::tree::{Node, Tree};
use crate::edit::{Outcome, limits, markup, refuse};
use crate::read::limits::Limit;
use crate::read::package::MISSING;

const STORIES: [&str; 5] = ["footnotes", "endnotes", "comments", "header", "footer"];

pub struct Document {
    pub parts: Vec<Part>,
    pub is_word: bool,
    /// Whether Track Changes is switched on in it.
    pub tracks_changes: bool,
    pub ids: Ids,
    /// The role that each paragraph style gives, by its id.
    styles: BTreeMap<String, Role>,
    /// What is left for XML, for elements, for text, and for parsing again.
    room: [Limit; 4],
}

pub struct Part {
    name: String,
    /// As results name it, such as `slide 3`.
    pub label: String,
    pub source: String,
    tree: Tree,
    pub flow: Flow,
    /// The text for an exact search, and for a loose one.
    folded: [OnceCell<Folded>; 2],
    is_changed: bool,
}

impl Document {
    pub fn open(archive: &mut Archive<'_>) -> Outcome<Self> {
        let mut document = Self {
            parts: Vec::new(),
            is_word: archive.format == Format::Docx,
            tracks_changes: false,
            ids: Ids::default(),
            styles: BTreeMap::new(),
            room: [limits::TEXT_PARTS, limits::ELEMENTS, limits::TEXT, limits::PARSED],
        };
        let listed = if document.is_word { document.stories(archive)? } else { slides(archive)? };
        let mut seen = BTreeSet::new();
        for (name, label) in listed {
            if seen.insert(archive.package.index(&name)?) {
                let source = archive.read(&name)?;
                let part = document.parse(name, label, source)?;
                document.ids.reserve(part.root());
                document.parts.push(part);
            }
        }
        Ok(document)
    }

    pub fn update(&mut self, index: usize, source: String) -> Outcome<()> {
        let old = self.parts.remove(index);
        for (room, size) in self.room.iter_mut().zip([old.source.len(), old.tree.size(), old.flow.text.len()])
        {
            room.most += size;
        }
        let (name, label) = (old.name.clone(), old.label.clone());
        drop(old);
        let part = self.parse(name, label, source)?;
        self.parts.insert(index, Part { is_changed: true, ..part });
        Ok(())
    }

    pub fn save(self, archive: &mut Archive<'_>) -> Outcome<()> {
        for part in self.parts.into_iter().filter(|part| part.is_changed) {
            let mut patch = Patch::new(&part.source);
            patch.insert(part.source.len(), "")?;
            archive.put(&part.name, patch)?;
        }
        Ok(())
    }

    fn parse(&mut self, name: String, label: String, source: String) -> Outcome<Part> {
        let [xml, elements, text, parsed] = &mut self.room;
        xml.spend(source.len())?;
        parsed.spend(source.len())?;
        let tree = Tree::parse(&source)?;
        elements.spend(tree.size())?;
        let flow = walk::lay_out(tree.root(&source), self.is_word.then_some(&self.styles))?;
        text.spend(flow.text.len())?;
        Ok(Part { name, label, source, tree, flow, folded: Default::default(), is_changed: false })
    }

    /// Reads a DOCX file's settings and styles, and returns the name and label of each part with text.
    fn stories(&mut self, archive: &mut Archive<'_>) -> Outcome<Vec<(String, String)>> {
        let related = archive.package.relationships(&archive.main)?;
        for part in archive.present(&related, "settings") {
            let source = archive.package.read_definitions(&part)?;
            let tree = Tree::parse(&source)?;
            let setting = |name| tree.root(&source).child(name);
            check_write_protection(setting("writeProtection"))?;
            if setting("documentProtection")
                .is_some_and(|it| it.flag("enforcement", false) && !it.has("edit", "none"))
            {
                return refuse("it is protected (Restrict Editing). Ask for a copy without the protection.");
            }
            self.tracks_changes |= setting("trackRevisions").is_some_and(|it| it.flag("val", true));
        }
        for part in archive.present(&related, "styles") {
            let source = archive.package.read_definitions(&part)?;
            let tree = Tree::parse(&source)?;
            let styles = tree.root(&source).children();
            self.styles.extend(
                styles.filter_map(|style| Some((style.attribute("styleId")?.into(), role_of(style)?))),
            );
        }
        let mut listed = vec![(archive.main.clone(), "body".into())];
        for kind in STORIES {
            listed.extend(archive.present(&related, kind).into_iter().map(|part| (part, kind.into())));
        }
        Ok(listed)
    }
}

impl Part {
    pub fn root(&self) -> Node<'_> {
        self.tree.root(&self.source)
    }

    pub fn folded(&self, is_loose: bool) -> &Folded {
        self.folded[usize::from(is_loose)].get_or_init(|| Folded::new(&self.flow.text, is_loose))
    }

    /// Names the paragraph that holds the offset `at`.
    pub fn place(&self, at: usize) -> String {
        format!("{}, paragraph {}", self.label, self.flow.piece(at).paragraph + 1)
    }
}

fn role_of(style: Node<'_>) -> Option<Role> {
    let name = style.child("name").and_then(|name| name.attribute("val")).unwrap_or_default().to_lowercase();
    match name.strip_prefix("heading ").and_then(|level| level.parse().ok()) {
        Some(level) => Some(Role::Heading(level)),
        None if name == "title" || name == "subtitle" => Some(Role::Heading(0)),
        None => Role::set_by(style.child("pPr")?),
    }
}

fn slides(archive: &mut Archive<'_>) -> Outcome<Vec<(String, String)>> {
    let related = archive.package.relationships(&archive.main)?;
    let source = archive.package.read_definitions(&archive.main)?;
    let tree = Tree::parse(&source)?;
    check_write_protection(tree.root(&source).child("modifyVerifier"))?;
    let mut listed = Vec::new();
    for (number, slide) in
        (1..).zip(tree.root(&source).child("sldIdLst").into_iter().flat_map(Node::children))
    {
        let id = markup::attributes(slide.tag()).find(|found| found.key.ends_with(":id"));
        let part = id.and_then(|id| related.target(id.value)).ok_or(MISSING)?;
        listed.push((part.into(), format!("slide {number}")));
        let related = archive.package.relationships(part)?;
        for (kind, label) in [("notesSlide", "notes"), ("comments", "comments")] {
            let parts = archive.present(&related, kind).into_iter();
            listed.extend(parts.map(|part| (part, format!("{label} of slide {number}"))));
        }
        crate::read::limits::ARCHIVE_ENTRIES.check(listed.len())?;
    }
    Ok(listed)
}

//! What a workbook says of itself: its sheets, names and tables.

use std::collections::{BTreeMap, BTreeSet};

use rootbound_kit::excerpt;

use super::address::Area;
use crate::edit::archive::{Archive, Patch, check_write_protection};
use crate::edit::tree::{MALFORMED, Node, Tree};
use crate::edit::{Outcome, Report, limits, markup, refuse};
use crate::read::limits::{DEFINITIONS, Limit, SHEETS};
use crate::read::package::MISSING;
use crate::read::problem::Problem;
use crate::read::sheets::{Epoch, unescape};

/// The children of a workbook that can come just before `calcPr`.
const BEFORE_CALCULATION: [&str; 4] = ["sheets", "functionGroups", "externalReferences", "definedNames"];

#[derive(Default)]
pub struct Book {
    pub sheets: Vec<Sheet>,
    /// The index of each sheet by its name in lower case.
    indexes: BTreeMap<String, usize>,
    /// In lower case.
    names: BTreeSet<String>,
    pub epoch: Epoch,
    pub has_macros: bool,
    pub strings: Option<String>,
    pub styles: Option<String>,
    pub chain: Option<String>,
}

#[derive(Default)]
pub struct Sheet {
    pub name: String,
    /// A module of macros has none.
    pub part: Option<String>,
    is_hidden: bool,
    is_worksheet: bool,
    pub tables: Vec<Table>,
    pub pivots: Vec<Area>,
}

pub struct Table {
    pub name: String,
    pub area: Area,
    pub has_header: bool,
    pub has_totals: bool,
    /// In lower case.
    pub columns: BTreeSet<String>,
}

impl Book {
    pub fn open(archive: &mut Archive<'_>) -> Outcome<Self> {
        let related = archive.package.relationships(&archive.main)?;
        let [strings, styles, chain, macros] = ["sharedStrings", "styles", "calcChain", "vbaProject"]
            .map(|kind| archive.present(&related, kind).pop());
        let mut book = Self { strings, styles, chain, has_macros: macros.is_some(), ..Self::default() };
        let source = archive.package.read_definitions(&archive.main)?;
        let tree = Tree::parse(&source)?;
        let root = tree.root(&source);
        check_write_protection(root.child("fileSharing"))?;
        if root.child("workbookProtection").is_some_and(|it| it.flag("lockRevision", false)) {
            return refuse(
                "it is protected so that every change is tracked. Ask for a copy without the protection.",
            );
        }
        if root.child("workbookPr").is_some_and(|it| it.flag("date1904", false)) {
            book.epoch = Epoch::Year1904;
        }
        let list = |name| root.child(name).into_iter().flat_map(Node::children);
        book.names =
            list("definedNames").filter_map(|name| Some(name.attribute("name")?.to_lowercase())).collect();
        let worksheets: BTreeSet<_> = related.all("worksheet").collect();
        let (mut seen, mut room) = (BTreeSet::new(), DEFINITIONS);
        for node in list("sheets") {
            let name = unescape(&node.attribute("name").unwrap_or_default());
            let mut sheet = Sheet {
                name,
                is_hidden: node.attribute("state").is_some_and(|it| it != "visible"),
                ..Sheet::default()
            };
            if let Some(id) = node.attribute("id").filter(|id| !id.is_empty()) {
                let part = related.target(&id).ok_or(MISSING)?;
                if !seen.insert(archive.package.index(part)?) {
                    return Err(Problem::Damaged("two of its sheets are one part").into());
                }
                (sheet.part, sheet.is_worksheet) = (Some(part.into()), worksheets.contains(part));
                sheet.read_tables(archive, part, &mut room)?;
            }
            book.indexes.insert(sheet.name.to_lowercase(), book.sheets.len());
            book.sheets.push(sheet);
            SHEETS.check(book.sheets.len())?;
        }
        Ok(book)
    }

    pub fn index(&self, name: &str) -> Option<usize> {
        self.indexes.get(&name.to_lowercase()).copied()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.names.contains(&name.to_lowercase())
    }

    pub fn table(&self, name: &str) -> Option<&Table> {
        let name = name.to_lowercase();
        self.sheets.iter().flat_map(|sheet| &sheet.tables).find(|table| table.name.to_lowercase() == name)
    }

    /// The sheet with this name or number, or else the first that shows cells.
    pub fn choose(&self, label: Option<&str>) -> Outcome<usize> {
        let by_number = |label: &str| {
            label.trim().parse::<usize>().ok()?.checked_sub(1).filter(|it| *it < self.sheets.len())
        };
        let found = match label {
            Some(label) => self.index(label).or_else(|| by_number(label)),
            None => self.sheets.iter().position(|sheet| sheet.is_worksheet && !sheet.is_hidden),
        };
        match found {
            Some(index) if self.sheets[index].is_worksheet => Ok(index),
            Some(index) => refuse(format!(
                "{} is a sheet for a chart or macros. {}",
                excerpt(&self.sheets[index].name),
                self.listed()
            )),
            None => refuse(format!(
                "it has no sheet {}. {}",
                label.map_or("to edit".into(), excerpt),
                self.listed()
            )),
        }
    }

    pub fn listed(&self) -> String {
        let mut names =
            self.sheets.iter().filter(|sheet| sheet.is_worksheet).map(|sheet| excerpt(&sheet.name));
        let shown: Vec<_> = names.by_ref().take(limits::SHOWN).collect();
        format!(
            "Its worksheets are: {}{}.",
            shown.join(", "),
            if names.next().is_some() { " and more" } else { "" }
        )
    }

    /// Makes a spreadsheet program compute every formula when it opens the file.
    pub fn ask_to_recalculate(&self, archive: &mut Archive<'_>, report: &mut Report) -> Outcome<()> {
        let main = archive.main.clone();
        let source = archive.read(&main)?;
        let (tree, mut patch) = (Tree::parse(&source)?, Patch::new(&source));
        let root = tree.root(&source);
        // Libraries that store 0 for every result write `1` here, so a reader then distrusts each 0. With `true` it need not.
        let asking = |settings: Node<'_>| match settings.flag("fullCalcOnLoad", false) {
            true => settings.tag().into(),
            false => markup::with(settings.tag(), "fullCalcOnLoad", "true"),
        };
        match root.child("calcPr") {
            // LibreOffice computes nothing in such a workbook, and shows 0 for a formula without a result.
            Some(settings) if settings.has("calcMode", "manual") => {
                patch.replace(settings.tag_range(), &markup::without(&asking(settings), &["calcMode"]))?;
                report.remark("Calculation was set to manual, and is now automatic, so that totals are right on opening.");
            }
            Some(settings) if settings.flag("fullCalcOnLoad", false) => {}
            Some(settings) => patch.replace(settings.tag_range(), &asking(settings))?,
            None => {
                let before = root
                    .children()
                    .filter(|it| BEFORE_CALCULATION.contains(&it.name()))
                    .last()
                    .ok_or(MALFORMED)?;
                patch.insert(
                    before.range().end,
                    &format!(r#"<{}calcPr fullCalcOnLoad="true"/>"#, root.prefix()),
                )?;
            }
        }
        archive.put(&main, patch)
    }
}

impl Sheet {
    fn read_tables(&mut self, archive: &mut Archive<'_>, part: &str, room: &mut Limit) -> Outcome<()> {
        let related = archive.package.relationships(part)?;
        let area = |node: Node<'_>| Area::parse(&node.attribute("ref")?);
        for part in archive.present(&related, "table") {
            let source = archive.package.read_definitions(&part)?;
            room.spend(source.len())?;
            let tree = Tree::parse(&source)?;
            let table = tree.root(&source);
            let columns = table.child("tableColumns").into_iter().flat_map(Node::children);
            self.tables.extend(area(table).map(|area| Table {
                name: table.attribute("displayName").or(table.attribute("name")).unwrap_or_default().into(),
                area,
                has_header: table.number("headerRowCount") != Some(0),
                has_totals: table.number("totalsRowCount").unwrap_or(0) > 0,
                columns:
                    columns.filter_map(|it| Some(unescape(&it.attribute("name")?).to_lowercase())).collect(),
            }));
        }
        for part in archive.present(&related, "pivotTable") {
            let source = archive.package.read_definitions(&part)?;
            self.pivots.extend(Tree::parse(&source)?.root(&source).child("location").and_then(area));
        }
        Ok(())
    }
}

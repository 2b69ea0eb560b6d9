//! Finds the sheets by a scan, so that reading one does not parse the others.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::read::limits;
use crate::read::problem::{Outcome, Problem};
use crate::read::sheets::model::Tab;
use crate::read::sheets::scan;
use crate::read::xml::Xml;

const CUT_SHORT: Problem = Problem::Damaged("its sheets are cut short");

pub struct Tables {
    content: String,
    pub tabs: Vec<Tab>,
    extents: Vec<Range<usize>>,
}

impl Tables {
    pub fn find(content: String) -> Outcome<Self> {
        let hidden_styles = hidden_styles(&content)?;
        let extents = extents(&content)?;
        let mut tabs = Vec::new();
        for extent in &extents {
            let (_, table) = Xml::open(&content[extent.clone()])?;
            tabs.push(Tab {
                name: table.attribute("name").unwrap_or_default().into(),
                is_hidden: table.attribute("style-name").is_some_and(|style| hidden_styles.contains(&*style)),
            });
        }
        Ok(Self { content, tabs, extents })
    }

    /// Where a sheet starts in the content, and its XML.
    pub fn get(&self, sheet: usize) -> Outcome<(usize, &str)> {
        let extent = self.extents.get(sheet).ok_or(Problem::BadCursor)?;
        Ok((extent.start, &self.content[extent.clone()]))
    }
}

/// Each extent ends where the tag after its table starts.
fn extents(content: &str) -> Outcome<Vec<Range<usize>>> {
    let (mut extents, mut start, mut open_tables) = (Vec::new(), 0, 0_usize);
    let mut tags = scan::tags(content, 0).peekable();
    while let Some(tag) = tags.next() {
        match tag.name {
            // The tables within links are copies of other programs' data.
            b"dde-links" if open_tables == 0 => return Ok(extents),
            b"body" if open_tables == 0 && tag.is_end => return Ok(extents),
            b"table" => {}
            _ => continue,
        }
        let end = tags.peek().ok_or(CUT_SHORT)?.offset;
        if tag.is_end {
            open_tables = open_tables.checked_sub(1).ok_or(CUT_SHORT)?;
        } else {
            if open_tables == 0 {
                start = tag.offset;
            }
            let is_empty = content[tag.offset..end].trim_end().ends_with("/>");
            open_tables += usize::from(!is_empty);
        }
        if open_tables == 0 {
            extents.push(start..end);
            limits::SHEETS.check(extents.len())?;
        }
    }
    Err(CUT_SHORT)
}

/// The names of the styles that hide a sheet.
fn hidden_styles(content: &str) -> Outcome<BTreeSet<String>> {
    let (mut hidden, mut style_start) = (BTreeSet::new(), None);
    for tag in scan::tags(content, 0).take_while(|tag| tag.name != b"body").filter(|tag| !tag.is_end) {
        if tag.name == b"style" {
            style_start = Some(tag.offset);
        } else if tag.name == b"table-properties"
            && let Some(start) = style_start.take()
            && !Xml::open(&content[tag.offset..])?.1.flag("display", true)
        {
            let (_, style) = Xml::open(&content[start..])?;
            hidden.extend(style.attribute("name").map(String::from));
            limits::SHEETS.check(hidden.len())?;
        }
    }
    Ok(hidden)
}

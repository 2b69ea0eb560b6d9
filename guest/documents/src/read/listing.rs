//! An archive that is no document, as the list of its entries. Nothing in it is expanded.

use super::conversion::Conversion;
use super::package::Package;
use super::problem::Outcome;

pub fn convert(package: &Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let entries = package.entries();
    let first = conversion.resumed()?;
    if first.is_none() {
        let noun = if entries.len() == 1 { "entry" } else { "entries" };
        conversion.output.block(&format!("A ZIP archive of {} {noun}.", entries.len()))?;
        if !entries.is_empty() {
            conversion.output.table(&["Name", "Bytes"], 2)?;
        }
    }
    for (index, entry) in entries.iter().enumerate().skip(first.unwrap_or(0)) {
        conversion.bookmark(|| index)?;
        let size = if entry.name.ends_with('/') { String::new() } else { entry.size.to_string() };
        let remark = if entry.is_encrypted { " (encrypted)" } else { "" };
        conversion.output.row(&[&entry.name, &format!("{size}{remark}")])?;
    }
    Ok(())
}

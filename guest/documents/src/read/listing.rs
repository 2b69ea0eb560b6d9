//! An archive that is no document, as the list of its entries. Nothing in it is expanded.

use super::conversion::Conversion;
use super::package::Package;
use super::problem::Outcome;

pub fn convert(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let count = package.entry_count();
    let first = conversion.resumed()?;
    if first.is_none() {
        let noun = if count == 1 { "entry" } else { "entries" };
        conversion.output.block(&format!("A ZIP archive of {count} {noun}."))?;
        if count > 0 {
            conversion.output.table(&["Name", "Bytes"], 2)?;
        }
    }
    for index in first.unwrap_or(0)..count {
        conversion.bookmark(|| index)?;
        let entry = package.entry(index)?;
        let size = if entry.name.ends_with('/') { String::new() } else { entry.size.to_string() };
        let remark = if entry.is_encrypted { " (encrypted)" } else { "" };
        conversion.output.row(&[&entry.name, &format!("{size}{remark}")])?;
    }
    Ok(())
}

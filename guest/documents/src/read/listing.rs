//! An archive that is no document, as the list of its entries.

use super::content::Content;
use super::conversion::Conversion;
use super::problem::Outcome;
use crate::archive::{Archive, Entry, Format, Kind};

pub fn convert(file: &Content<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let mut reader = file.reader();
    let mut archive = Archive::open(&mut reader)?;
    let first = conversion.resumed()?;
    if first.is_none() {
        let (mut count, mut size) = (0, 0);
        archive.walk(0, &mut |entry, _| {
            (count, size) = (count + 1, entry.size);
            Ok(())
        })?;
        let kind = match archive.format {
            Format::Zip => "ZIP",
            Format::Tar => "tar",
            Format::TarGz => "tar.gz",
            Format::Gz => {
                let sentence =
                    format!("A gz file that holds one file of {size} bytes. Use unpack to get it.");
                return conversion.output.block(&sentence);
            }
        };
        let noun = if count == 1 { "entry" } else { "entries" };
        conversion.output.block(&format!("A {kind} archive of {count} {noun}."))?;
        if count > 0 {
            conversion.output.table(&["Name", "Bytes"], 2)?;
        }
        // A list has no headings, for which the first page would go on to its end.
        conversion.overview(String::new());
    }
    let mut index = first.unwrap_or(0);
    archive.walk(index, &mut |entry, _| {
        conversion.bookmark(|| index)?;
        index += 1;
        conversion.output.row(&[&entry.name, &size_or_kind(entry)])
    })
}

fn size_or_kind(entry: &Entry) -> String {
    match &entry.kind {
        Kind::File => entry.size.to_string(),
        Kind::Encrypted => format!("{} (encrypted)", entry.size),
        Kind::Unsupported(how) => format!("{} ({how})", entry.size),
        Kind::Folder => String::new(),
        Kind::Link(Some(target)) => format!("(link to {target})"),
        Kind::Link(None) => "(link)".into(),
        Kind::Device => "(device or pipe)".into(),
    }
}

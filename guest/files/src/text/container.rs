//! The directory of the container of the old Office formats, which alone tells DOC, PPT, MSG and XLS apart.

use crate::fs::Contents;

/// Offsets in the header.
const SECTOR_SHIFT: u64 = 30;
const DIRECTORY: u64 = 48;
const MORE_TABLE_SECTORS: u64 = 68;
const TABLE_SECTORS: u64 = 76;
const TABLE_SECTORS_IN_HEADER: u64 = 109;

/// Offsets in an entry of the directory.
const NAME_END: usize = 64;
const SIBLINGS: [u64; 2] = [68, 72];
const CHILD: u64 = 76;
const ENTRY: u64 = 128;

/// This number and those above it name no sector or entry.
const NONE: u64 = 0xFFFF_FFFA;
/// A damaged container can have loops.
const MAX_STEPS: usize = 2000;

/// There are none if the container is damaged, or its directory very long.
pub fn outermost_names(file: &(impl Contents + ?Sized)) -> Option<Vec<String>> {
    let number = |offset| Some(u64::from(u32::from_le_bytes(*file.read(offset, 4).ok()?.first_chunk()?)));
    let size: u64 = 1 << Some(number(SECTOR_SHIFT)? & 0xFFFF).filter(|shift| matches!(shift, 9 | 12))?;
    let in_sector = |sector: u64, index: u64| number((sector + 1) * size + index * 4);
    let per_sector = size / 4;

    // The header lists the table's first sectors. Each further list ends with the place of the next.
    let next = |sector: u64| {
        let index = sector / per_sector;
        let table = match index.checked_sub(TABLE_SECTORS_IN_HEADER) {
            None => number(TABLE_SECTORS + index * 4)?,
            Some(later) => {
                let hops = Some(later / (per_sector - 1)).filter(|hops| *hops < MAX_STEPS as u64)?;
                let first = number(MORE_TABLE_SECTORS)?;
                let list = (0..hops).try_fold(first, |list, _| in_sector(list, per_sector - 1))?;
                in_sector(list, later % (per_sector - 1))?
            }
        };
        in_sector(table, sector % per_sector).filter(|next| *next < NONE)
    };
    let directory: Vec<_> =
        std::iter::successors(number(DIRECTORY), |sector| next(*sector)).take(MAX_STEPS).collect();
    let entry = |index: u64| {
        let sector = directory.get(usize::try_from(index * ENTRY / size).ok()?)?;
        Some((sector + 1) * size + index * ENTRY % size)
    };

    let (mut names, mut pending) = (Vec::new(), vec![number(entry(0)? + CHILD)?]);
    while let Some(index) = pending.pop() {
        if index >= NONE {
            continue;
        }
        let start = entry(index).filter(|_| names.len() < MAX_STEPS)?;
        let name = file.read(start, NAME_END).ok()?;
        let units = name.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
        names.push(String::from_utf16_lossy(&units.take_while(|unit| *unit != 0).collect::<Vec<_>>()));
        for sibling in SIBLINGS {
            pending.push(number(start + sibling)?);
        }
    }
    Some(names)
}

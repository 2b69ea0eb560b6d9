//! How much an edit may take. Together with the file and its new version, these fit an instance of 256 MiB.

use crate::read::limits::Limit;

pub const PART: Limit = Limit { most: 64 << 20, what: "a sheet or other part of it is over 64 MiB" };
/// The elements that are held as trees at one time.
pub const ELEMENTS: Limit = Limit { most: 1_000_000, what: "its XML has over 1,000,000 elements" };
/// All parts with text are held together, before and after each edit.
pub const TEXT_PARTS: Limit = Limit { most: 24 << 20, what: "its text takes over 24 MiB of XML" };
pub const TEXT: Limit = Limit { most: 8 << 20, what: "its text is over 8 MiB" };
pub const EDITS: Limit = Limit { most: 1000, what: "one call takes at most 1,000 edits" };
pub const OLD_TEXT: Limit = Limit { most: 64 << 10, what: "`old_text` is over 64 KiB. Split the edit" };
pub const MATCHES: Limit = Limit { most: 50_000, what: "an edit changes over 50,000 places" };
/// Each edit parses the parts that it changes again.
pub const PARSED: Limit =
    Limit { most: 512 << 20, what: "the edits go through over 512 MiB of XML. Send fewer at a time" };
pub const CELLS: Limit = Limit { most: 10_000, what: "one call sets at most 10,000 cells" };
/// Tables, the widths of array formulas, and other things that each cell is checked against.
pub const CELL_CHECKS: Limit =
    Limit { most: 50_000_000, what: "it has too many merged cells, tables or array formulas" };
/// The formulas that are written out when the cell that they were filled from changes.
pub const FILLED: Limit = Limit { most: 32 << 20, what: "its filled formulas take over 32 MiB" };

/// How many changes, places and remarks a result shows.
pub const SHOWN: usize = 20;
pub const REMARKS: usize = 10;

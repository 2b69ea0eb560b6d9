//! The container of the Office formats before 2007, and of encrypted newer files.

use std::io::{Cursor, Read};

use cfb::CompoundFile;

use super::limits;
use super::problem::{Outcome, Problem};

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const BROKEN: Problem = Problem::Damaged("its container is broken or cut short");
const SECTOR: usize = 4096;

/// The records of an XLS file. Any other content is named in the problem.
pub fn workbook(bytes: &[u8]) -> Outcome<Vec<u8>> {
    // Some writers leave out the unused end of the last sector.
    let mut padded = bytes.to_vec();
    padded.resize(bytes.len().next_multiple_of(SECTOR), 0);
    let mut file = CompoundFile::open(Cursor::new(padded)).map_err(|_| BROKEN)?;
    if let Some(name) = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name)) {
        let mut records = Vec::new();
        let stream = file.open_stream(name).map_err(|_| BROKEN)?;
        stream.take(limits::FILE as u64).read_to_end(&mut records).map_err(|_| BROKEN)?;
        return Ok(records);
    }
    Err(if file.is_stream("EncryptedPackage") {
        Problem::Encrypted
    } else if file.is_stream("WordDocument") {
        Problem::Unread { format: "an old Word document (DOC)", save_as: "DOCX" }
    } else if file.is_stream("PowerPoint Document") {
        Problem::Unread { format: "an old PowerPoint presentation (PPT)", save_as: "PPTX" }
    } else {
        Problem::Unknown
    })
}
